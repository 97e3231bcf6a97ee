/* Reads each rank, joins them into one model and finishes that. */
#include "analysis/load/load.h"

#include <malloc.h>

#include "analysis/load/collective_kernels.h"
#include "analysis/load/infer.h"
#include "analysis/load/progress.h"
#include "analysis/load/reading.h"
#include "analysis/policy.h"

enum {
    TRIMS = 8,
    MATCHES_IN_A_PAGE = 16,
    /* Heartbeats are read from this many periods around a segment, for their usual pace. */
    HEARTBEATS_AROUND = 16,
};

/* A profile of one or two steps has no operation before them to count from. */
static gw_status find_origin(const gw_reading *reading)
{
    const gw_input *input = reading->input;
    if (gw_input_process(input, reading->index)->origin == GW_ORIGIN_GPUWRAP ||
        !gw_segment_is_whole(input->segment))
        return GW_OK;
    int64_t count = 0, first = GW_NULL, last = GW_NULL;
    gw_cursor *cursor = gw_input_cursor(input, GW_RANGES, reading->index, GW_RANGE_SPAN);
    for (const gw_range_row *range;
         count < gw_policy.fewest_steps && (range = gw_cursor_next(cursor));) {
        if (!gw_range_has_name(gw_input_text(input, range->name), "ProfilerStep") ||
            !gw_input_includes(input, range->start, range->end))
            continue;
        /* Steps of separate windows have an unrecorded time between them. */
        count += count && range->start - last > last - first ? 2 : 1;
        first = gw_known_or(first, range->start);
        last = range->end;
    }
    if (count < gw_policy.fewest_steps &&
        (reading->intervals.count == 0 || first <= reading->intervals.items->start))
        reading->rank->origin = first;
    return gw_cursor_close(cursor);
}

/* A segment may be shorter than a heartbeat's period, so the counters are estimated at its edges.
 */
static void add_heartbeat(const gw_reading *reading, gw_counters beat)
{
    gw_segment segment = reading->input->segment;
    __typeof__(reading->rank->heartbeats) *beats = &reading->rank->heartbeats;
    const int64_t edges[] = {segment.owned.start, segment.owned.end};
    for (size_t i = 0; i < GW_COUNT_OF(edges) && beats->count && !gw_segment_is_whole(segment);
         i++) {
        gw_counters between = beats->items[beats->count - 1];
        int64_t from = between.of[GW_COUNTER_ELAPSED], to = beat.of[GW_COUNTER_ELAPSED];
        if (edges[i] <= from || edges[i] >= to)
            continue;
        for (gw_counter c = 0; c < GW_COUNTER_COUNT; c++)
            between.of[c] +=
                gw_scale(beat.of[c] - between.of[c], gw_ratio(edges[i] - from, to - from));
        gw_push(beats, between);
    }
    gw_push(beats, beat);
}

static gw_status read_heartbeats_of(const gw_reading *reading, gw_stretch time)
{
    gw_input input = *reading->input;
    input.is_narrow |= time.start > input.from || time.end < input.to;
    input.from = time.start;
    input.to = time.end;
    gw_cursor *cursor = gw_input_cursor(&input, GW_HEARTBEATS, reading->index, GW_ALL_COLUMNS);
    for (const gw_heartbeat_row *row; (row = gw_cursor_next(cursor));)
        if (row->process == input.ranks.items[reading->index].process && row->cpu != GW_NULL &&
            row->time > -GW_LATEST_STAMP && row->time < GW_LATEST_STAMP)
            add_heartbeat(reading, gw_counters_of(row));
    return gw_cursor_close(cursor);
}

/* Between the windows of a watched run there may be hours of them, which bear on no task. */
static gw_status read_heartbeats(const gw_reading *reading)
{
    const gw_input *input = reading->input;
    int64_t around = (int64_t)HEARTBEATS_AROUND * GW_HEARTBEAT_INTERVAL;
    gw_stretch time = {input->from - around, input->to + around};
    GW_EACH (pause, &input->pauses[reading->index]) {
        gw_stretch skipped = {pause->start + around, gw_min(pause->end, input->end) - around};
        if (!gw_is_watched(input) || skipped.end <= gw_max(skipped.start, time.start) ||
            skipped.start >= time.end)
            continue;
        if (skipped.start > time.start &&
            read_heartbeats_of(reading, (gw_stretch){time.start, skipped.start}) != GW_OK)
            return GW_FAILED;
        time.start = skipped.end;
    }
    return time.start < time.end ? read_heartbeats_of(reading, time) : GW_OK;
}

static gw_status read_rank(void *context, size_t rank)
{
    gw_reading *reading = (gw_reading *)context + rank;
    bool read = gw_read_operations(reading) == GW_OK && find_origin(reading) == GW_OK &&
                read_heartbeats(reading) == GW_OK && gw_read_events(reading) == GW_OK;
    free(reading->loops.items);
    return read ? GW_OK : GW_FAILED;
}

/* Numbers the run file's matches from 0. Neighbours stay so, which spares most look-ups and keeps
 * the replays' memory in order; a number may go unused. */
static void number_matches(gw_reading *reading, gw_map *pages)
{
    int64_t page = GW_NULL, number = 0;
    for (size_t i = 0; i < reading->matches.count; i++) {
        int64_t match = reading->matches.items[i];
        if (match < 0)
            continue;
        if (match / MATCHES_IN_A_PAGE != page)
            number = (int64_t)gw_map_number(pages, (uint64_t)(page = match / MATCHES_IN_A_PAGE));
        reading->parts.items[i].match =
            (int32_t)(number * MATCHES_IN_A_PAGE + match % MATCHES_IN_A_PAGE);
    }
}

static void append_rank(gw_model *model, gw_reading *reading)
{
    gw_rank *rank = reading->rank;
    int32_t first_part = (int32_t)model->parts.count;
    rank->first_task = (int32_t)model->tasks.count;
    rank->task_count = (int32_t)reading->tasks.count;
    rank->first_interval = (int32_t)model->intervals.count;
    rank->interval_count = (int32_t)reading->intervals.count;
    GW_EACH (task, &reading->tasks) {
        task->item += task->kind == GW_TASK_COMMUNICATION ? rank->first_interval
                      : task->kind == GW_TASK_POST        ? first_part
                                                          : 0;
        task->first_edge += (int32_t)model->edges.count;
        gw_push(&model->tasks, *task);
    }
    GW_EACH (edge, &reading->edges)
        gw_push(&model->edges, *edge + rank->first_task);
    GW_EACH (interval, &reading->intervals) {
        interval->task += rank->first_task;
        interval->first_part += first_part;
        gw_push(&model->intervals, *interval);
    }
    GW_EACH (part, &reading->parts) {
        part->interval += rank->first_interval;
        part->post += part->post == GW_NONE ? 0 : rank->first_task;
        gw_push(&model->parts, *part);
    }
}

static gw_status too_large(void)
{
    return gw_fail("more than %d operations of this run are at one time, the most that can be "
                   "analysed; the traces are kept, so merge those of fewer ranks",
                   GW_MAX_OPERATIONS);
}

static gw_status join_ranks(gw_model *model, gw_reading *readings, gw_status status)
{
    size_t tasks = 0, intervals = 0, parts = 0;
    for (size_t rank = 0; rank < model->ranks.count; rank++) {
        tasks += readings[rank].tasks.count;
        intervals += readings[rank].intervals.count;
        parts += readings[rank].parts.count;
    }
    if (status == GW_OK && (parts > GW_MAX_OPERATIONS || tasks > (size_t)GW_MAX_OPERATIONS * 2))
        status = too_large();
    if (status == GW_OK) {
        gw_reserve(&model->tasks, tasks);
        gw_reserve(&model->intervals, intervals);
        gw_reserve(&model->parts, parts);
        gw_reserve(&model->edges, 0);
    }
    gw_map pages = {0};
    for (gw_reading *reading = readings; reading < readings + model->ranks.count; reading++) {
        if (status == GW_OK) {
            number_matches(reading, &pages);
            append_rank(model, reading);
        }
        free(reading->matches.items);
        free(reading->tasks.items);
        free(reading->edges.items);
        free(reading->intervals.items);
        free(reading->parts.items);
        /* The heap would keep what the ranks free, while a large model takes as much again. */
        if ((int64_t)tasks > 2 * gw_policy.small_segment &&
            (size_t)(reading - readings + 1) % (model->ranks.count / TRIMS + 1) == 0)
            malloc_trim(0);
    }
    gw_map_free(&pages);
    return status;
}

static void describe_ranks(const gw_input *input, gw_model *model)
{
    gw_rank *clocks = gw_allocate(input->clocks.count, sizeof *clocks);
    GW_EACH (knot, &input->knots) {
        gw_rank *clock = (uint64_t)knot->clock < input->clocks.count ? &clocks[knot->clock] : NULL;
        if (clock && knot > input->knots.items && knot[-1].clock == knot->clock)
            clock->knot_count++;
        else if (clock)
            *clock = (gw_rank){.knots = knot, .knot_count = 1};
    }
    GW_EACH (process, &input->processes)
        model->size = gw_max(model->size, process->size);
    GW_EACH (row, &input->ranks) {
        const gw_process_row *process = &input->processes.items[row->process];
        int64_t last_seen = gw_known_or(process->last_seen, 0);
        model->size = gw_max(model->size, row->rank + 1);
        gw_push(&model->ranks, {.program = process->program,
                                .alive = {gw_known_or(process->started, last_seen), last_seen},
                                .host = row->host,
                                .origin = GW_NULL,
                                .clock = row->clock,
                                .knots = clocks[row->clock].knots,
                                .knot_count = clocks[row->clock].knot_count});
    }
    free(clocks);
}

static void list_members(const gw_input *input, gw_model *model)
{
    model->members = gw_allocate(model->communicator_count, sizeof *model->members);
    gw_map listed = {0};
    GW_EACH (member, &input->members) {
        int32_t rank = gw_input_find_member(input, member);
        if (rank == GW_NONE || (uint64_t)member->communicator >= model->communicator_count)
            continue;
        gw_numbers *ranks = &model->members[member->communicator];
        if (gw_set_add(&listed, (uint64_t)member->communicator << 32 | (uint32_t)rank))
            gw_push(ranks, rank);
    }
    gw_map_free(&listed);
    for (size_t id = 0; input->shares && id < model->communicator_count; id++)
        gw_sort_numbers(model->members[id].items, model->members[id].count);
}

/* Without operations, steps end at tasks of work, which therefore must not span a mark. */
static gw_numbers list_breaks(const gw_input *input, const gw_marks *marks)
{
    gw_numbers breaks = {0};
    if (gw_run_rank_rows(input->run, GW_OPERATIONS, gw_input_number(input, marks->rank)).count >=
        gw_policy.fewest_steps * 2)
        return breaks;
    GW_EACH (time, marks->asked_name ? &marks->asked : &marks->optimizer)
        gw_push(&breaks, *time);
    GW_EACH (family, &marks->ranges)
        GW_EACH (range, &family->instances)
            if (family->named_like_a_step)
                gw_push(&breaks, range->end);
    gw_sort_numbers(breaks.items, breaks.count);
    return breaks;
}

static gw_status read_ranks(const gw_input *input, const gw_marks *marks, const gw_map *kernels,
                            gw_model *model)
{
    *model = (gw_model){
        .communicators = input->communicators.items,
        .communicator_count = input->communicators.count,
        .span = {gw_max(input->start, input->from), gw_min(input->end, input->to)},
        .segment = input->segment,
        .aligned = input->aligned,
        .imported = gw_input_process(input, 0)->origin != GW_ORIGIN_GPUWRAP,
    };
    describe_ranks(input, model);
    list_members(input, model);
    gw_numbers breaks = list_breaks(input, marks);
    gw_reading *readings = gw_allocate(input->ranks.count, sizeof *readings);
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        readings[rank] = (gw_reading){.input = input,
                                      .index = rank,
                                      .rank = &model->ranks.items[rank],
                                      .collective_kernels = kernels,
                                      .breaks = rank == marks->rank ? &breaks : NULL,
                                      .main_thread = GW_NULL};
    gw_status status = join_ranks(model, readings, gw_input_each_rank(input, read_rank, readings));
    free(readings);
    free(breaks.items);
    return status;
}

gw_status gw_load_model(const gw_input *input, const gw_names *names, const gw_marks *marks,
                        gw_model *model)
{
    gw_map kernels = {0};
    for (size_t i = 0; i < names->collectives.capacity; i++)
        if (names->collectives.slots[i].value != GW_NULL)
            gw_map_set(&kernels, names->collectives.slots[i].key,
                       names->collectives.slots[i].value);
    gw_status status = read_ranks(input, marks, &kernels, model);
    if (status == GW_OK)
        status = gw_discover_collective_kernels(input, model, &kernels);
    if (status == GW_OK && kernels.count > names->collectives.count) {
        gw_model_free(model);
        status = read_ranks(input, marks, &kernels, model);
    }
    gw_map_free(&kernels);
    if (status != GW_OK)
        return status;
    if (model->aligned)
        gw_match_own_kernels(model);
    gw_index_matches(model);
    if (model->aligned) {
        gw_fit_whole_replays(model);
        gw_find_waits(model);
        gw_find_one_sided_waits(input, model);
    }
    gw_trim_waiting_loops(model);
    gw_find_stalls(model);
    gw_infer_edges(model);
    return GW_OK;
}
