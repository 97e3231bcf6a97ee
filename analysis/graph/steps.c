/* Numbers the steps alike on all ranks, and sets start-up apart. */
#include "analysis/graph/step_marks.h"
#include "base/search.h"

static void clear_marks(gw_graph *graph)
{
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            interval->closes_step = false;
}

static bool has_traffic(const gw_graph *graph, const gw_lane *lane)
{
    GW_EACH_INTERVAL (interval, graph, lane)
        if (interval->complete && gw_interval_is_traffic(graph, interval))
            return true;
    return false;
}

/* The number of marked steps on which the ranks agree, give or take the edges. If they do not, the
 * marks are cleared and it is 0. */
static size_t agreed_count(gw_graph *graph)
{
    int64_t fewest = INT64_MAX, most = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        gw_lane *lane = &graph->lanes[rank];
        int64_t count = 0;
        GW_EACH_INTERVAL (interval, graph, lane)
            count += interval->closes_step;
        lane->stepping = has_traffic(graph, lane);
        if (lane->stepping) {
            fewest = gw_min(fewest, count);
            most = gw_max(most, count);
        }
    }
    if (most > 0 && fewest >= GW_FEWEST_STEPS && most <= fewest + fewest / 10 + 1)
        return (size_t)fewest;
    clear_marks(graph);
    return 0;
}

/* Start-up ends with a rank's first NCCL operation, or else with its first of any kind, and the one
 * step after it with its last. */
static size_t mark_one_step(gw_graph *graph)
{
    size_t count = 0;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        gw_lane *lane = &graph->lanes[rank];
        gw_interval *first = NULL, *first_nccl = NULL, *last = NULL;
        GW_EACH_INTERVAL (interval, graph, lane) {
            if (!interval->matched)
                continue;
            first = first ? first : interval;
            if (!first_nccl && interval->library == GW_LIBRARY_NCCL)
                first_nccl = interval;
            last = interval;
        }
        first = first_nccl ? first_nccl : first;
        lane->stepping = first && last && first != last;
        if (lane->stepping) {
            first->closes_step = last->closes_step = true;
            count = 2;
        }
    }
    return count;
}

/* A profile of one or two steps from the middle of a run has no start-up to leave out. It is one
 * step, from the ranks' origins, provided that they all recorded the same operations. */
static bool mark_from_origins(gw_graph *graph)
{
    for (const gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
        const gw_interval *first = &graph->intervals[lane->first_interval];
        if (lane->origin == GW_NULL || lane->interval_count == 0 || !first->complete ||
            !first[lane->interval_count - 1].complete)
            return false;
    }
    for (gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
        graph->intervals[lane->first_interval + lane->interval_count - 1].closes_step = true;
        lane->stepping = true;
    }
    return true;
}

static gw_status mark_steps(gw_graph *graph, const gw_input *input, size_t *count)
{
    graph->from_origins = mark_from_origins(graph);
    *count = 2;
    if (graph->from_origins)
        return GW_OK;
    gw_status status = gw_mark_steps_by_ranges(graph, input);
    graph->step_source = GW_STEPS_RANGES;
    if (status != GW_OK || (*count = agreed_count(graph)))
        return status;
    free(graph->step_name);
    graph->step_name = NULL;

    for (int collectives = 1; collectives >= 0; collectives--) {
        bool repeats = gw_mark_steps_by_pattern(graph, input, collectives);
        graph->step_source = repeats ? GW_STEPS_PATTERN : GW_STEPS_COLLECTIVES;
        if ((*count = agreed_count(graph)))
            return GW_OK;
    }
    graph->step_source = GW_STEPS_NONE;
    *count = mark_one_step(graph);
    return GW_OK;
}

/* What follows the last step gets the number of steps as its own. */
static void number_lane(gw_graph *graph, gw_lane *lane)
{
    size_t count = graph->steps.count, step = lane->stepping ? graph->from_origins : count;
    if (graph->from_origins)
        graph->steps.items[0].end = gw_max(graph->steps.items[0].end, lane->origin);
    GW_EACH (node, &lane->nodes) {
        node->step = (unsigned)step;
        if (node->type != GW_NODE_ENTER && node->type != GW_NODE_READY)
            continue;
        gw_interval *interval = &graph->intervals[node->item];
        interval->step = (int32_t)step;
        interval->closes_step &= step < count;
        if (interval->closes_step) {
            graph->steps.items[step].end = gw_max(graph->steps.items[step].end, interval->end);
            step++;
        }
        if (interval->selected && (size_t)interval->step < count)
            graph->steps.items[interval->step].steady = true;
    }
}

/* A step ends at an operation, so the second still holds the first use of whatever follows that. It
 * is start-up if it is longer than nearly all others. One that the program marked must also add 2%
 * to the rest, and those of an import are warm. */
static int64_t limit_of_second(const gw_graph *graph, const gw_input *input,
                               const gw_numbers *sorted, int64_t usual)
{
    int64_t long_one = gw_quantile(sorted->items, sorted->count - 1, 0.95);
    int64_t limit = long_one + long_one / 10;
    if (graph->step_source == GW_STEPS_RANGES) {
        if (gw_input_process(input, 0)->origin != GW_ORIGIN_GPUWRAP)
            return 2 * usual;
        limit = gw_max(limit, usual + usual / 50 * (int64_t)sorted->count);
    }
    return gw_min(limit, 2 * usual);
}

/* The first step is start-up, and so are a few more for as long as they take twice the usual time.
 */
static void set_startup_apart(gw_graph *graph, const gw_input *input)
{
    gw_step *steps = graph->steps.items;
    size_t count = graph->steps.count;
    gw_numbers durations = {0};
    for (size_t step = 1; step < count; step++)
        if (!steps[step].disturbed)
            gw_push(&durations, steps[step].end - steps[step - 1].end);

    steps[0].steady = false;
    if (graph->step_source >= GW_STEPS_PATTERN && durations.count > 1) {
        int64_t usual = gw_median(durations.items, durations.count);
        int64_t limit = limit_of_second(graph, input, &durations, usual);
        size_t most = (size_t)gw_max(1, (int64_t)(count + 3) / 8);
        for (size_t step = 1; step <= most && steps[step].end - steps[step - 1].end > limit;
             step++) {
            steps[step].steady = false;
            limit = 2 * usual;
        }
    }
    free(durations.items);
}

static size_t step_at(const gw_graph *graph, int64_t time)
{
    return GW_SKIP_WHILE(i, 0, graph->steps.count, graph->steps.items[i].end <= time);
}

static void drop_steps_between(gw_graph *graph, int64_t from, int64_t to)
{
    for (size_t step = step_at(graph, from);
         step < graph->steps.count && (step == 0 || graph->steps.items[step - 1].end < to);
         step++) {
        graph->steps.items[step].disturbed = true;
        graph->steps.items[step].steady = false;
    }
}

/* Whether a process's pauses are still under 1% of their step with this one, as are those between
 * ranges that follow at once on each other. `totals` keeps the sums by process and step. */
static bool is_slight(const gw_graph *graph, gw_map *totals, int64_t process, gw_stretch pause)
{
    size_t step = (size_t)gw_max(1, (int64_t)step_at(graph, pause.start));
    if (step >= graph->steps.count)
        return false;
    int64_t total =
        gw_add_to_sum(totals, gw_hash_mix((uint64_t)process, step), pause.end - pause.start);
    return total < (graph->steps.items[step].end - graph->steps.items[step - 1].end) / 100;
}

/* A step in which some rank's recording paused says nothing of that rank's work. */
static gw_status drop_paused_steps(gw_graph *graph, const gw_input *input)
{
    gw_cursor *cursor =
        gw_cursor_open(input->run, GW_WINDOWS, gw_run_rows(input->run, GW_WINDOWS), GW_ALL_COLUMNS);
    gw_map paused = {0}, totals = {0};
    for (const gw_window_row *window; (window = gw_cursor_next(cursor));) {
        int64_t since = gw_map_get(&paused, (uint64_t)window->process);
        if (window->open == 0 && since == GW_NULL && window->time != GW_NULL) {
            gw_map_set(&paused, (uint64_t)window->process, window->time);
        } else if (window->open == 1 && since != GW_NULL) {
            if (!is_slight(graph, &totals, window->process, (gw_stretch){since, window->time}))
                drop_steps_between(graph, since, window->time);
            gw_map_remove(&paused, (uint64_t)window->process);
        }
    }
    gw_map_free(&paused);
    gw_map_free(&totals);
    return gw_cursor_close(cursor);
}

/* Nor does one in which --metrics held a rank up. */
static gw_status drop_replayed_steps(gw_graph *graph, const gw_input *input)
{
    gw_cursor *cursor =
        gw_cursor_open(input->run, GW_REPLAYS, gw_run_rows(input->run, GW_REPLAYS), GW_ALL_COLUMNS);
    for (const gw_replay_row *replay; (replay = gw_cursor_next(cursor));)
        drop_steps_between(graph, replay->start, replay->end);
    return gw_cursor_close(cursor);
}

gw_status gw_graph_find_steps(gw_graph *graph, const gw_input *input)
{
    size_t count = 0;
    gw_status status = mark_steps(graph, input, &count);
    if (status != GW_OK || count == 0)
        return status;

    for (size_t step = 0; step < count; step++)
        gw_push(&graph->steps, {.end = GW_NULL});
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        number_lane(graph, &graph->lanes[rank]);
    for (size_t step = 1; step < count; step++)
        graph->steps.items[step].end =
            gw_max(graph->steps.items[step].end, graph->steps.items[step - 1].end);
    status = drop_paused_steps(graph, input);
    if (status == GW_OK)
        status = drop_replayed_steps(graph, input);
    set_startup_apart(graph, input);

    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            interval->steady =
                interval->selected && gw_step_is_steady(graph, (size_t)interval->step);
    return status;
}

gw_stretches gw_graph_steady_time(const gw_graph *graph)
{
    gw_stretches steady = {0};
    GW_EACH (step, &graph->steps)
        if (step->steady)
            gw_stretches_add(&steady, step[-1].end, step->end);
    return steady;
}
