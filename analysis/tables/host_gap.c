/* Explains gaps on a culprit's host: what was open then, and what the process's counters show. */
#include <string.h>

#include "analysis/tables/cause.h"

/* Reading or writing at least this many bytes for each second of gap is I/O, also where the page
 * cache makes it look like computing. */
static const double IO_BYTES_PER_SECOND = 20e6;

typedef struct {
    uint64_t key;
    int64_t name, covered, duration;
} opening;

typedef struct {
    GW_VEC(opening) all;
    gw_map index;
} openings;

static void add_opening(const gw_input *input, openings *found, const gw_stretches *gaps,
                        int64_t name, int64_t start, int64_t end)
{
    const char *text = gw_input_text(input, name);
    int64_t covered =
        text && start != GW_NULL && end > start ? gw_stretches_overlap(gaps, start, end) : 0;
    if (covered <= 0)
        return;
    uint64_t key = gw_hash_bytes(text, gw_range_stem_length(text));
    size_t at = gw_map_number(&found->index, key);
    if (at >= found->all.count)
        gw_push(&found->all, {key, .name = name});
    found->all.items[at].covered += covered;
    found->all.items[at].duration += end - start;
}

static gw_status find_openings(const gw_input *input, const gw_conduct *conduct, openings *found)
{
    gw_cursor *ranges = gw_input_cursor(input, GW_RANGES, conduct->rank, GW_RANGE_SPAN);
    for (const gw_range_row *row; (row = gw_cursor_next(ranges));)
        add_opening(input, found, &conduct->gaps, row->name, row->start, row->end);
    gw_cursor *calls =
        gw_input_cursor(input, GW_CUDA_CALLS, conduct->rank,
                        GW_WITH(gw_cuda_call_row, start) | GW_WITH(gw_cuda_call_row, end) |
                            GW_WITH(gw_cuda_call_row, name));
    for (const gw_cuda_call_row *row; (row = gw_cursor_next(calls));)
        add_opening(input, found, &conduct->gaps, row->name, row->start, row->end);
    gw_status status = gw_cursor_close(ranges);
    return gw_cursor_close(calls) == GW_OK ? status : GW_FAILED;
}

static int64_t usual_cover(const openings *peers, size_t count, uint64_t key)
{
    int64_t *covered = gw_allocate(count, sizeof *covered);
    for (size_t i = 0; i < count; i++) {
        int64_t at = gw_map_get(&peers[i].index, key);
        covered[i] = at == GW_NULL ? 0 : peers[i].all.items[at].covered;
    }
    int64_t usual = gw_median(covered, count);
    free(covered);
    return usual;
}

/* The innermost range or call that holds half of the excess. The steps' own range says nothing. */
static gw_status name_gap(const gw_study *study, const gw_conduct *ranks, size_t count,
                          int64_t excess, char **name)
{
    openings *found = gw_allocate(count, sizeof *found);
    gw_status status = GW_OK;
    for (size_t i = 0; i < count && status == GW_OK; i++)
        status = find_openings(&study->input, &ranks[i], &found[i]);

    const char *step = study->graph.from_origins ? "ProfilerStep" : study->graph.step_name;
    const opening *best = NULL;
    GW_EACH (o, &found->all)
        if ((!step || o->key != gw_hash_bytes(step, strlen(step))) &&
            (o->covered - usual_cover(found + 1, count - 1, o->key)) * 2 >= excess &&
            (!best || o->duration < best->duration))
            best = o;
    if (best)
        *name = gw_study_text(study, best->name);
    for (size_t i = 0; i < count; i++) {
        free(found[i].all.items);
        gw_map_free(&found[i].index);
    }
    free(found);
    return status;
}

typedef enum {
    ELAPSED,
    CPU,
    RUN_QUEUE,
    IO_WAIT,
    IO_BYTES,
    COUNTER_COUNT
} counter;

/* Adds the share of the counters' growth between two heartbeats that falls within `during`. */
static void add_growth(const gw_heartbeat_row *a, const gw_heartbeat_row *b,
                       const gw_stretches *during, int64_t *sums)
{
    double share = gw_ratio(gw_stretches_overlap(during, a->time, b->time), b->time - a->time);
    if (!(share > 0) || a->cpu == GW_NULL || b->cpu == GW_NULL)
        return;
#define GROWTH(field) (a->field == GW_NULL || b->field == GW_NULL ? 0 : b->field - a->field)
    const int64_t growth[COUNTER_COUNT] = {GROWTH(time), GROWTH(cpu), GROWTH(run_queue),
                                           GROWTH(io_wait), GROWTH(read) + GROWTH(written)};
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        sums[i] += gw_scale(growth[i], share);
}

static gw_status sum_counters(const gw_input *input, size_t rank, const gw_stretches *during,
                              int64_t *sums)
{
    gw_heartbeat_row last = {.time = GW_NULL};
    gw_cursor *cursor = gw_input_cursor(input, GW_HEARTBEATS, rank, GW_ALL_COLUMNS);
    for (const gw_heartbeat_row *beat; (beat = gw_cursor_next(cursor));) {
        if (beat->process != input->ranks.items[rank].process)
            continue;
        if (last.time != GW_NULL)
            add_growth(&last, beat, during, sums);
        last = *beat;
    }
    return gw_cursor_close(cursor);
}

/* Heartbeats are far apart, so the counters are compared with the peers' over all steady steps. A
 * rank that waits in MPI or CUDA mostly spins; so a culprit computes in its gaps if it is hardly
 * ever off its core, or uses that much more CPU time than its peers. */
static const char *judge_counters(const int64_t *own, const int64_t *usual, int64_t excess)
{
    int64_t half = excess / 2;
    bool streams = gw_ratio(own[IO_BYTES] - usual[IO_BYTES], excess) * 1e9 >= IO_BYTES_PER_SECOND;
    int64_t asleep = own[ELAPSED] - own[CPU] - own[RUN_QUEUE];
    if (own[IO_WAIT] - usual[IO_WAIT] >= half || streams)
        return "io";
    if (own[RUN_QUEUE] - usual[RUN_QUEUE] >= half)
        return "starved";
    return asleep < half || own[CPU] - usual[CPU] >= half ? "computing" : "asleep";
}

gw_status gw_explain_host_gap(const gw_study *study, const gw_conduct *ranks, size_t count,
                              int64_t excess, gw_culprit_result *row)
{
    gw_status status = name_gap(study, ranks, count, excess, &row->name);
    gw_stretches steady = gw_graph_steady_time(&study->graph);
    int64_t(*sums)[COUNTER_COUNT] = gw_allocate(count, sizeof *sums);
    for (size_t i = 0; i < count && status == GW_OK; i++)
        status = sum_counters(&study->input, ranks[i].rank, &steady, sums[i]);

    int64_t usual[COUNTER_COUNT], *values = gw_allocate(count, sizeof *values);
    for (size_t c = 0; c < COUNTER_COUNT; c++) {
        for (size_t i = 1; i < count; i++)
            values[i - 1] = sums[i][c];
        usual[c] = gw_median(values, count - 1);
    }
    /* Where the culprits take turns, their counters add up alike. */
    bool comparable = study->judgement.verdict != GW_VERDICT_ROTATING;
    if (comparable && excess > 0 && sums[0][ELAPSED] * 2 >= study->judgement.observed.time)
        row->reason = gw_copy_text(judge_counters(sums[0], usual, excess));
    free(values);
    free(sums);
    free(steady.items);
    return status;
}
