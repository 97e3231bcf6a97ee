/* Steps from the program's own ranges. */
#include <string.h>

#include "analysis/graph/step_marks.h"

typedef struct {
    gw_graph *graph;
    const gw_input *input;
    uint64_t family;
} marking;

/* Ranges whose names differ only in a closing number, as `step 7` and `step 8` do. */
typedef struct {
    uint64_t key;
    const char *name;
    int64_t instances; /* those in which an interval was issued */
    int64_t intervals;
    int64_t first, last, open;
} family;

static uint64_t family_of(const char *name)
{
    return gw_hash_bytes(name, gw_range_stem_length(name));
}

/* Steps are told by the GPU's intervals where there are any: the host may run ahead of those. */
static bool paces(const gw_lane *lane, const gw_interval *interval)
{
    return interval->complete &&
           (interval->library == GW_LIBRARY_NCCL || lane->totals.nccl_operations == 0);
}

static bool names_a_step(const char *name)
{
    return strcasestr(name, "step") || strcasestr(name, "iter") || strcasestr(name, "batch");
}

/* A family marks steps if most intervals are issued inside it, and if it is named like a step or
 * leaves little time between its ranges. */
static bool marks_steps(const family *f, size_t intervals)
{
    return f->instances >= GW_FEWEST_STEPS && f->intervals * 2 >= (int64_t)intervals &&
           (names_a_step(f->name) || f->open * 5 >= (f->last - f->first) * 4);
}

static bool is_better(const family *a, const family *b)
{
    if (names_a_step(a->name) != names_a_step(b->name))
        return names_a_step(a->name);
    return a->intervals != b->intervals ? a->intervals > b->intervals : a->instances > b->instances;
}

static gw_status choose_family(marking *m, size_t rank)
{
    const gw_lane *lane = &m->graph->lanes[rank];
    gw_numbers posted = {0};
    GW_EACH_INTERVAL (interval, m->graph, lane)
        if (paces(lane, interval))
            gw_push(&posted, interval->posted);
    gw_sort_numbers(posted.items, posted.count);

    GW_VEC(family) families = {0};
    gw_map index = {0};
    gw_cursor *cursor = gw_input_cursor(m->input, GW_RANGES, rank, GW_RANGE_SPAN);
    for (const gw_range_row *range; (range = gw_cursor_next(cursor));) {
        const char *name = gw_input_text(m->input, range->name);
        size_t inside = gw_count_below(posted.items, posted.count, range->end);
        size_t before = gw_count_below(posted.items, posted.count, range->start);
        if (!name || range->start == GW_NULL || inside <= before)
            continue;
        size_t at = gw_map_number(&index, family_of(name));
        if (at >= families.count)
            gw_push(&families, {family_of(name), name, .first = range->start, .last = GW_NULL});
        family *f = &families.items[at];
        if (range->start < f->last)
            continue;
        f->instances++;
        f->intervals += (int64_t)(inside - before);
        f->open += range->end - range->start;
        f->last = range->end;
    }

    const family *best = NULL;
    GW_EACH (f, &families)
        if (marks_steps(f, posted.count) && (!best || is_better(f, best)))
            best = f;
    if (best) {
        m->family = best->key;
        m->graph->step_name = gw_format("%.*s", (int)gw_range_stem_length(best->name), best->name);
    }
    free(families.items);
    free(posted.items);
    gw_map_free(&index);
    return gw_cursor_close(cursor);
}

static gw_status mark_rank(void *context, size_t rank)
{
    const marking *m = context;
    gw_stretches instances = {0};
    gw_cursor *cursor = gw_input_cursor(m->input, GW_RANGES, rank, GW_RANGE_SPAN);
    for (const gw_range_row *range; (range = gw_cursor_next(cursor));) {
        const char *name = gw_input_text(m->input, range->name);
        bool nested = instances.count && range->start < instances.items[instances.count - 1].end;
        if (name && range->end > range->start && !nested && family_of(name) == m->family)
            gw_push(&instances, {range->start, range->end});
    }

    const gw_lane *lane = &m->graph->lanes[rank];
    struct {
        gw_interval *last;
        bool ragged; /* some rank's window does not cover it */
    } *steps = gw_allocate(instances.count, sizeof *steps);
    GW_EACH_INTERVAL (interval, m->graph, lane) {
        size_t at = gw_stretches_find(&instances, interval->posted);
        if (at >= instances.count || instances.items[at].start > interval->posted)
            continue;
        steps[at].ragged |= interval->partial && !interval->complete;
        if (paces(lane, interval))
            steps[at].last = interval;
    }
    for (size_t i = 0; i < instances.count; i++)
        if (steps[i].last && !steps[i].ragged)
            steps[i].last->closes_step = true;
    free(steps);
    free(instances.items);
    return gw_cursor_close(cursor);
}

gw_status gw_mark_steps_by_ranges(gw_graph *graph, const gw_input *input)
{
    size_t rank = 0;
    while (rank < graph->rank_count && graph->lanes[rank].interval_count == 0)
        rank++;
    marking m = {graph, input, 0};
    gw_status status = rank < graph->rank_count ? choose_family(&m, rank) : GW_OK;
    return status == GW_OK && graph->step_name ? gw_input_each_rank(input, mark_rank, &m) : status;
}

gw_status gw_graph_find_origin(gw_graph *graph, const gw_input *input, size_t rank)
{
    static const char name[] = "ProfilerStep#";
    gw_lane *lane = &graph->lanes[rank];
    lane->origin = GW_NULL;
    if (gw_input_process(input, rank)->origin != GW_ORIGIN_PYTORCH)
        return GW_OK;
    int64_t count = 0, first = GW_NULL, last = GW_NULL;
    gw_cursor *cursor = gw_input_cursor(input, GW_RANGES, rank, GW_RANGE_SPAN);
    for (const gw_range_row *range; count <= 2 && (range = gw_cursor_next(cursor));) {
        const char *text = gw_input_text(input, range->name);
        if (!text || strncmp(text, name, sizeof name - 1) != 0 ||
            !gw_input_includes(input, range->start, range->end))
            continue;
        /* Steps of separate windows have an unrecorded time between them. */
        count += count && range->start - last > last - first ? 2 : 1;
        first = gw_known_or(first, range->start);
        last = range->end;
    }
    if (count <= 2 && lane->interval_count && first <= graph->intervals[lane->first_interval].start)
        lane->origin = first;
    return gw_cursor_close(cursor);
}
