#include "merge/matching.h"

#include "base/parallel.h"
#include "merge/clock/fit.h"
#include "merge/evidence.h"
#include "merge/progress.h"
#include "team/team.h"

enum {
    /* A bin should fit a core's cache. Past so many, bins grow up to their limit instead. */
    BIN_PARTS = 1 << 13,
    MANY_BINS = 1 << 11,
    MOST_BIN_PARTS = 1 << 18,
    /* Parts that are held back, since a later one may turn out to share their kernel. */
    HELD_PARTS = 64,
    LARGE_TEAM = 4,
};

struct gw_matching {
    gw_merge *merge;
    size_t bin_count;
    gw_bins *bins;
    int32_t *clocks;     /* of each process */
    int64_t *first_rows; /* of each process's rank, in /operations */
    gw_clock_evidence evidence;
    _Atomic size_t next_bin;
    _Atomic int64_t disagreements;
};

gw_matching *gw_matching_start(gw_merge *merge)
{
    gw_matching *made = gw_allocate(1, sizeof *made);
    made->merge = merge;
    made->clocks = gw_allocate(merge->processes.count, sizeof *made->clocks);
    int *members = gw_allocate(merge->traces.count, sizeof *members);
    int64_t parts = 0;
    GW_EACH (rank, &merge->ranks) {
        parts += rank->rows[GW_OPERATIONS];
        for (const gw_trace *trace = rank->traces; trace < rank->traces + rank->trace_count;
             trace++) {
            members[trace - merge->traces.items] = rank->member;
            made->clocks[trace->owner] = merge->processes.items[trace->owner].clock;
        }
    }
    merge->matches = gw_matches_new(&merge->traces, members);
    free(members);
    made->bin_count =
        (size_t)gw_max(gw_min(parts / BIN_PARTS, MANY_BINS), parts / MOST_BIN_PARTS) + 1;
    made->bins = gw_bins_new(made->bin_count, sizeof(gw_match_part));
    const gw_clock_input *reference = merge->clocks.items;
    made->evidence = gw_clock_evidence_start(made->clocks, merge->clocks.count, merge->ranks.count,
                                             parts, reference->last - reference->first);
    return made;
}

static void add_part(const gw_matching *matching, gw_bin_writer *writer, const gw_match_part *part)
{
    size_t bin = (gw_match_neighbourhood(&part->key) >> 32) * matching->bin_count >> 32;
    gw_bins_add(writer, bin, part, sizeof *part);
}

void gw_matching_add_rank(gw_matching *matching, gw_merge_rank *rank, gw_operations *operations,
                          void (*see)(void *context, const gw_operation_row *row), void *context)
{
    gw_bin_writer *writer = gw_bins_borrow_writer(matching->bins);
    operations->reader->fill_matches = gw_matches_fill_origins;
    bool has_clocks = matching->merge->clocks.count > 1;
    gw_match_part parts[HELD_PARTS + 1], *part = parts; /* a ring, whose next place is free */
    int64_t kernels[HELD_PARTS + 1], rows = 0, communicator = GW_NULL;
    size_t held = 0;
    for (const gw_operation_row *row; (row = gw_operations_next(operations)); rows++) {
        if (row->communicator != communicator && (communicator = row->communicator) != GW_NULL)
            see(context, row);
        if (!gw_match_describe(row, part) || row->match == GW_NULL)
            continue;
        part->row = rows;
        part->origin = row->match - rows; /* which changes seldom */
        if (has_clocks)
            gw_clock_evidence_describe(row, part);
        kernels[part - parts] = operations->kernel;
        for (size_t i = 0; operations->shares_kernel && i <= held; i++)
            if (kernels[i] == operations->kernel)
                gw_clock_evidence_part_ends(&parts[i]);
        part = part == parts + HELD_PARTS ? parts : part + 1;
        if (held == HELD_PARTS)
            add_part(matching, writer, part);
        else
            held++;
    }
    for (size_t i = 0; i <= held; i++)
        if (&parts[i] != part)
            add_part(matching, writer, &parts[i]);
    gw_bins_return_writer(writer);
    rank->rows[GW_OPERATIONS] = rows;
}

static void carry_counts(void *context, gw_parcel *parcel, int member)
{
    GW_EACH (rank, &((gw_merge *)context)->ranks)
        if (rank->member == member)
            gw_carry(parcel, &rank->rows[GW_OPERATIONS]);
}

static void number_rows(gw_matching *matching)
{
    gw_merge *merge = matching->merge;
    gw_team_pool(carry_counts, merge);
    matching->first_rows = gw_allocate(merge->processes.count, sizeof *matching->first_rows);
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks) {
        for (size_t i = 0; i < rank->trace_count; i++)
            matching->first_rows[rank->traces[i].owner] = rows;
        rows += rank->rows[GW_OPERATIONS];
    }
}

typedef struct {
    const int64_t *first_rows;
    gw_matcher matcher;
} loading;

static void take_piece(void *context, const uint8_t *at, const uint8_t *end)
{
    loading *own = context;
    __typeof__(own->matcher.parts) *parts = &own->matcher.parts;
    uint64_t previous[GW_DELTAS_MAX_WORDS] = {0};
    while (at < end) {
        parts->items =
            gw_vector_grow(parts->items, parts->count, &parts->capacity, sizeof *parts->items);
        gw_match_part *part = &parts->items[parts->count++];
        at = gw_deltas_get(at, previous, part, sizeof *part);
        part->origin += part->row;
        part->row += own->first_rows[part->process];
    }
}

/* A match is numbered by the row of its first part. */
static void keep_matches(gw_matching *matching, const gw_matcher *matcher, gw_bin_writer *writer)
{
    const gw_match_part *parts = matcher->parts.items;
    int64_t disagreements = 0;
    for (size_t i = 0; i < matcher->parts.count; i++) {
        const gw_match_group *group = &matcher->groups.items[matcher->links[i].group];
        if (!group->matched)
            continue;
        gw_matches_add(matching->merge->matches, writer, parts[i].origin, parts[group->first].row);
        disagreements += group->disagrees && group->first == i;
    }
    matching->disagreements += disagreements;
}

/* In a larger team the leader has enough else to do. */
static int owner_of(size_t bin)
{
    size_t first = gw_team_size() >= LARGE_TEAM;
    return (int)(first + bin % ((size_t)gw_team_size() - first));
}

static void match_bins(void *context, size_t core)
{
    (void)core;
    gw_matching *matching = context;
    loading own = {.first_rows = matching->first_rows};
    gw_bin_writer *writer = gw_matches_borrow_writer(matching->merge->matches);
    for (size_t bin; (bin = matching->next_bin++) < matching->bin_count; gw_progress_add(1)) {
        if (owner_of(bin) != gw_team_member())
            continue;
        own.matcher.parts.count = 0;
        gw_bins_read(matching->bins, bin, take_piece, &own);
        gw_matcher_group(&own.matcher);
        keep_matches(matching, &own.matcher, writer);
        if (matching->merge->clocks.count > 1)
            gw_clock_evidence_add(&matching->evidence, &own.matcher);
    }
    gw_bins_return_writer(writer);
    gw_matcher_free(&own.matcher);
}

static void carry_findings(void *context, gw_parcel *parcel, int member)
{
    (void)member;
    gw_matching *matching = context;
    int64_t disagreements = matching->disagreements;
    gw_carry(parcel, &disagreements);
    matching->disagreements += parcel->arrived ? disagreements : 0;
    gw_clock_evidence_carry(&matching->evidence, parcel);
}

static void fit_clocks(gw_merge *merge, gw_clock_evidence *evidence)
{
    gw_progress_step("aligning clocks", 0);
    gw_clock_problem problem = gw_clock_evidence_pose(evidence, merge->clocks.items);
    merge->models = gw_clock_fit(&problem);
    free((void *)problem.meetings);
    free((void *)problem.parties);
}

void gw_matching_finish(gw_matching *matching)
{
    gw_merge *merge = matching->merge;
    number_rows(matching);
    int *owners = gw_allocate(matching->bin_count, sizeof *owners);
    for (size_t bin = 0; bin < matching->bin_count; bin++)
        owners[bin] = owner_of(bin);
    gw_bins_hand_over(matching->bins, owners);
    free(owners);

    gw_progress_step("matching operations", (int64_t)matching->bin_count);
    gw_parallel_for((size_t)gw_min((int64_t)gw_parallel_cores(), (int64_t)matching->bin_count),
                    match_bins, matching);
    gw_bins_free(matching->bins);
    gw_matches_hand_over(merge->matches);
    gw_team_reduce(carry_findings, matching);
    merge->disagreements = matching->disagreements;
    if (gw_team_leads())
        fit_clocks(merge, &matching->evidence);
    gw_clock_evidence_free(&matching->evidence);
    free(matching->first_rows);
    free(matching->clocks);
    free(matching);
}
