#include "merge/evidence.h"

#include "format/operation.h"

static const uint32_t UNUSED = UINT32_MAX;

static gw_clock_evidence_group *group_at(gw_clock_evidence *evidence, int64_t group)
{
    while (evidence->groups.count <= (size_t)group)
        gw_push(&evidence->groups, (gw_clock_evidence_group){0});
    return &evidence->groups.items[group];
}

static gw_clock_party party_of(const gw_operation_row *part, gw_order order, int32_t clock)
{
    gw_clock_party party = {.start = part->start, .end = part->end, .clock = clock};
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

void gw_clock_evidence_add(gw_clock_evidence *evidence, const gw_operation_row *part, int64_t group,
                           int32_t clock)
{
    gw_order order = gw_operation_order(part->kind, part->bytes);
    gw_clock_party party = party_of(part, order, clock);
    bool together = ends_with_others(part, order);
    if (!party.source && !party.sink && !together)
        return;
    if (evidence->parties.count >= UNUSED)
        gw_out_of_memory();
    gw_push(&evidence->parties, party);
    gw_push(&evidence->places, (uint32_t)group);

    gw_clock_evidence_group *own = group_at(evidence, group);
    if (own->parties++ == 0)
        own->clock = clock;
    own->spans_clocks |= clock != own->clock;
    own->is_guessed |= part->basis == GW_MATCH_STEP || part->basis == GW_MATCH_ASSUMED;
    evidence->anchored |= part->basis != GW_MATCH_ASSUMED;
    own->is_mpi = part->library == GW_LIBRARY_MPI;
    own->ends_apart |= !together;
}

void gw_clock_evidence_note_init(gw_clock_evidence *evidence, const gw_operation_row *part,
                                 int64_t group, gw_clock_input *clock)
{
    if (part->library != GW_LIBRARY_MPI || part->kind != GW_OP_SETUP || part->ordinal != 0 ||
        part->end == GW_NULL)
        return;
    if (!evidence->init)
        evidence->init = group + 1;
    if (evidence->init == group + 1 && !clock->set_out)
        clock->set_out = part->end;
}

void gw_clock_evidence_part_ends(gw_clock_evidence *evidence, int64_t group)
{
    group_at(evidence, group)->ends_apart = true;
}

/* Leaves in each group's `parties` where its first party belongs, or UNUSED. Returns their sum. */
static uint32_t lay_out_meetings(gw_clock_evidence *evidence, const gw_matcher *matcher)
{
    uint32_t total = 0;
    GW_EACH (group, &evidence->groups) {
        uint32_t count = group->parties;
        group->parties = UNUSED;
        bool agrees = gw_matcher_agrees(matcher, group - evidence->groups.items);
        if (!group->spans_clocks || !(agrees || group->is_guessed))
            continue;
        gw_push(&evidence->meetings,
                (gw_clock_meeting){.first = total,
                                   .count = count,
                                   .ends_together = agrees && !group->ends_apart,
                                   .mismatched = !agrees,
                                   .library = group->is_mpi ? GW_LIBRARY_MPI : GW_LIBRARY_NCCL});
        group->parties = total;
        total += count;
    }
    return total;
}

void gw_clock_evidence_finish(gw_clock_evidence *evidence, const gw_matcher *matcher)
{
    uint32_t total = lay_out_meetings(evidence, matcher);
    gw_clock_party *sorted = gw_reallocate(NULL, total, sizeof *sorted);
    for (size_t i = 0; i < evidence->parties.count; i++) {
        uint32_t *next = &evidence->groups.items[evidence->places.items[i]].parties;
        if (*next != UNUSED)
            sorted[(*next)++] = evidence->parties.items[i];
    }
    free(evidence->groups.items);
    free(evidence->places.items);
    free(evidence->parties.items);
    *evidence = (gw_clock_evidence){.parties = {sorted, total, total},
                                    .meetings = evidence->meetings,
                                    .anchored = evidence->anchored};
}

void gw_clock_evidence_free(gw_clock_evidence *evidence)
{
    free(evidence->groups.items);
    free(evidence->parties.items);
    free(evidence->places.items);
    free(evidence->meetings.items);
    *evidence = (gw_clock_evidence){0};
}
