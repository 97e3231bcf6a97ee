#include "merge/evidence.h"

#include "format/operation.h"

/* The fit takes about 130 bytes for each party. Its error no longer falls beyond a few thousand. */
enum {
    FEW_PARTS = 1 << 18, /* a run with no more is not worth thinning */
    PARTIES_PER_RANK = 2048,
    LEAST_PARTIES = 1 << 16,
    MOST_PARTIES = 1 << 19,
    LEAST_PARTIES_PER_RANK = 32, /* in the widest runs, also beyond that */
};

/* A part's `evidence`. */
enum {
    SOURCE = 1 << 0,
    SINK = 1 << 1,
    PARTY = 1 << 2,
    ENDS_APART = 1 << 3,
    GUESSED = 1 << 4, /* paired by its order in an imported trace */
    ANCHORED = 1 << 5,
    MPI = 1 << 6,
    INIT = 1 << 7,
};

gw_clock_evidence gw_clock_evidence_start(const int32_t *clocks, size_t clock_count, size_t ranks,
                                          int64_t parts, int64_t length)
{
    int64_t budget = gw_min(gw_max((int64_t)ranks * PARTIES_PER_RANK, LEAST_PARTIES), MOST_PARTIES);
    budget = gw_max(budget, (int64_t)ranks * LEAST_PARTIES_PER_RANK);
    if (parts <= FEW_PARTS)
        budget = gw_max(budget, parts);
    int shift = 63 - __builtin_clzll((uint64_t)gw_max(length / budget, 1));
    return (gw_clock_evidence){.clocks = clocks,
                               .clock_count = clock_count,
                               .folds = parts > FEW_PARTS,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .sample = {.budget = (size_t)budget, .first_shift = shift},
                               .init_row = INT64_MAX};
}

static gw_clock_party party_of(const gw_operation_row *part, gw_order order)
{
    gw_clock_party party = {.start = part->start, .end = part->end};
    bool root_known = part->peer != GW_NULL && part->member != GW_NULL;
    bool is_root = part->peer == part->member;
    if (order == GW_ORDER_ALL) {
        party.source = party.sink = true;
    } else if (order == GW_ORDER_MESSAGE) {
        party.source = gw_operation_sends(part->kind);
        party.sink = !party.source;
    } else if (order != GW_ORDER_NONE && root_known) {
        party.source = is_root == (order == GW_ORDER_FROM_ROOT);
        party.sink = !party.source;
    }
    party.source &= party.start != GW_NULL;
    party.sink &= party.start != GW_NULL && party.end != GW_NULL;
    party.end = gw_known_or(party.end, party.start);
    if (party.sink && !party.source)
        party.start = gw_known_or(part->interval_start, party.start);
    return party;
}

/* NCCL's uneven all-to-all guarantees no order, but its kernels do end together. */
static bool ends_with_others(const gw_operation_row *part, gw_order order)
{
    bool all_with_all = order == GW_ORDER_ALL ||
                        (part->kind == GW_OP_ALLTOALLV && part->library == GW_LIBRARY_NCCL);
    return all_with_all && part->start != GW_NULL && part->end != GW_NULL &&
           part->start == part->interval_start;
}

void gw_clock_evidence_describe(const gw_operation_row *row, gw_match_part *part)
{
    if (row->estimated == 1)
        return;
    gw_order order = gw_operation_order(row->kind, row->bytes);
    gw_clock_party party = party_of(row, order);
    bool together = ends_with_others(row, order), is_mpi = row->library == GW_LIBRARY_MPI;
    bool is_guessed = row->basis == GW_MATCH_STEP || row->basis == GW_MATCH_ASSUMED;
    if (party.source || party.sink || together)
        part->evidence = PARTY | party.source * SOURCE | party.sink * SINK |
                         !together * ENDS_APART | is_guessed * GUESSED |
                         (row->basis != GW_MATCH_ASSUMED) * ANCHORED | is_mpi * MPI;
    if (is_mpi && row->kind == GW_OP_SETUP && row->ordinal == 0 && row->end != GW_NULL)
        part->evidence |= INIT;
    if (part->evidence) {
        part->end = party.end;
        part->length = party.end - gw_known_or(party.start, party.end);
    }
}

void gw_clock_evidence_part_ends(gw_match_part *part)
{
    part->evidence |= ENDS_APART;
}

static int compare_parts(const void *left, const void *right)
{
    return gw_compare((*(const gw_match_part *const *)left)->row,
                      (*(const gw_match_part *const *)right)->row);
}

/* Those of the group's parts that have the flag, in order. */
static gw_clock_party *parties_of(const gw_clock_evidence *evidence, const gw_matcher *matcher,
                                  const gw_match_group *group, unsigned flag, size_t *count)
{
    GW_VEC(const gw_match_part *) parts = {0};
    for (uint32_t i = group->head; i != GW_NO_PART; i = matcher->links[i].next)
        if (matcher->parts.items[i].evidence & flag)
            gw_push(&parts, &matcher->parts.items[i]);
    gw_sort((void *)parts.items, parts.count, sizeof(gw_match_part *), compare_parts);
    gw_clock_party *parties = gw_reallocate(NULL, parts.count, sizeof *parties);
    for (size_t i = 0; i < parts.count; i++) {
        const gw_match_part *part = parts.items[i];
        parties[i] =
            (gw_clock_party){part->end - part->length, part->end, evidence->clocks[part->process],
                             part->evidence & SOURCE, part->evidence & SINK};
    }
    *count = parts.count;
    free((void *)parts.items);
    return parties;
}

/* Leaves each clock its latest start and earliest end, which is most of what the fit would take. */
static void fold(gw_sampled_meeting *sampled, size_t count, size_t *places)
{
    gw_clock_party *parties = sampled->parties;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t *place = &places[parties[i].clock];
        if (*place >= kept || parties[*place].clock != parties[i].clock)
            parties[ *place = kept++] = parties[i];
        parties[*place].start = gw_max(parties[*place].start, parties[i].start);
        parties[*place].end = gw_min(parties[*place].end, parties[i].end);
    }
    sampled->parties = gw_reallocate(parties, kept, sizeof *parties);
}

/* A group that may matter to the fit. */
typedef struct {
    const gw_match_group *group;
    gw_sampled_meeting sampled; /* its `count` is 0 unless it is a meeting */
    int64_t init_row;
} summary;

/* `seen` has, for each clock, the last group with a party on it. */
static summary summarise(const gw_clock_evidence *evidence, const gw_matcher *matcher,
                         const gw_match_group *group, const gw_match_group **seen, bool *anchored)
{
    summary made = {.group = group, .init_row = INT64_MAX};
    const gw_match_part *first = NULL;
    int64_t lowest = INT64_MAX, highest = -1; /* clocks */
    size_t count = 0, clocks = 0;
    unsigned flags = 0;
    for (uint32_t i = group->head; i != GW_NO_PART; i = matcher->links[i].next) {
        const gw_match_part *part = &matcher->parts.items[i];
        flags |= part->evidence;
        if (part->evidence & INIT)
            made.init_row = gw_min(made.init_row, part->row);
        if (!(part->evidence & PARTY))
            continue;
        count++;
        first = first && first->row < part->row ? first : part;
        int32_t clock = evidence->clocks[part->process];
        lowest = gw_min(lowest, clock);
        highest = gw_max(highest, clock);
        clocks += seen[clock] != group;
        seen[clock] = group;
    }
    *anchored |= flags & ANCHORED;
    bool agrees = group->matched && !group->disagrees;
    if (!first || lowest == highest || !(agrees || flags & GUESSED))
        return made;
    bool together = agrees && !(flags & ENDS_APART);
    uint64_t link = gw_hash_mix((uint64_t)(lowest << 32 | highest),
                                (uint64_t)evidence->clocks[first->process] << 16 |
                                    (flags & ENDS_APART) | (first->evidence & (SOURCE | SINK)));
    made.sampled = (gw_sampled_meeting){
        .row = matcher->parts.items[group->first].row,
        .link = first->key.sender < 0 ? gw_hash_mix(link, (uint64_t)first->key.communicator) : link,
        .time = first->end,
        .meeting = {.count = together && evidence->folds ? clocks : count,
                    .ends_together = together,
                    .mismatched = !agrees,
                    .library = flags & MPI ? GW_LIBRARY_MPI : GW_LIBRARY_NCCL}};
    return made;
}

void gw_clock_evidence_add(gw_clock_evidence *evidence, const gw_matcher *matcher)
{
    GW_VEC(summary) summaries = {0};
    const gw_match_group **seen = gw_allocate(evidence->clock_count, sizeof(gw_match_group *));
    size_t *places = gw_allocate(evidence->clock_count, sizeof *places), count;
    bool anchored = false;
    GW_EACH (group, &matcher->groups) {
        summary made = summarise(evidence, matcher, group, seen, &anchored);
        if (made.sampled.meeting.count || made.init_row < INT64_MAX)
            gw_push(&summaries, made);
    }
    pthread_mutex_lock(&evidence->lock);
    evidence->anchored |= anchored;
    GW_EACH (each, &summaries) {
        gw_sampled_meeting *sampled = &each->sampled;
        if (sampled->meeting.count && gw_sample_wants(&evidence->sample, sampled)) {
            sampled->parties = parties_of(evidence, matcher, each->group, PARTY, &count);
            if (count > sampled->meeting.count)
                fold(sampled, count, places);
            gw_sample_add(&evidence->sample, sampled);
        }
        if (each->init_row < evidence->init_row) {
            evidence->init_row = each->init_row;
            free(evidence->init.items);
            evidence->init.items =
                parties_of(evidence, matcher, each->group, INIT, &evidence->init.count);
        }
    }
    pthread_mutex_unlock(&evidence->lock);
    free(summaries.items);
    free((void *)seen);
    free(places);
}

void gw_clock_evidence_carry(gw_clock_evidence *evidence, gw_parcel *parcel)
{
    gw_sample_carry(&evidence->sample, parcel);
    bool anchored = evidence->anchored;
    int64_t init_row = evidence->init_row;
    __typeof__(evidence->init) init = evidence->init;
    gw_carry(parcel, &anchored);
    gw_carry(parcel, &init_row);
    gw_carry_vector(parcel, &init);
    evidence->anchored |= anchored;
    if (init_row < evidence->init_row) {
        free(evidence->init.items);
        evidence->init = init;
        evidence->init_row = init_row;
    } else if (parcel->arrived) {
        free(init.items);
    }
}

gw_clock_problem gw_clock_evidence_pose(gw_clock_evidence *evidence, gw_clock_input *clocks)
{
    GW_EACH (party, &evidence->init)
        if (!clocks[party->clock].set_out)
            clocks[party->clock].set_out = party->end;
    gw_clock_problem problem = {.clocks = clocks,
                                .clock_count = evidence->clock_count,
                                .paired_by_order = !evidence->anchored};
    gw_sample_pose(&evidence->sample, &problem);
    return problem;
}

void gw_clock_evidence_free(gw_clock_evidence *evidence)
{
    gw_sample_free(&evidence->sample);
    free(evidence->init.items);
    *evidence = (gw_clock_evidence){0};
}
