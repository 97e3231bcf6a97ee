#include "analysis/load/progress.h"

#include <string.h>

#include "analysis/policy.h"

enum {
    ROWS_AT_AN_END = 64, /* among which a rank's other processes may have theirs */
};

/* Totals beyond this are nonsense, and many of them can be added up. */
static const int64_t largest_total = INT64_C(1) << 56;

static bool is_sound(int64_t total)
{
    return total >= 0 && total < largest_total;
}

static int64_t grown(int64_t first, int64_t last)
{
    return is_sound(first) && is_sound(last) && last >= first ? last - first : GW_NULL;
}

/* Copies the first or the last row of the rank's busiest process; all null if there is none. */
static gw_status read_end(const gw_input *input, gw_kind kind, size_t rank, gw_row_range rows,
                          bool last, void *copy, size_t size)
{
    _Static_assert(GW_COLUMN(gw_progress_row, process) == GW_COLUMN(gw_heartbeat_row, process),
                   "both tables begin alike");
    gw_row_clear(kind, copy);
    int64_t count = gw_min(rows.count, ROWS_AT_AN_END);
    gw_cursor *cursor = gw_cursor_open(
        input->run, kind, (gw_row_range){rows.first + (last ? rows.count - count : 0), count},
        GW_ALL_COLUMNS);
    for (const int64_t *row; (row = gw_cursor_next(cursor));) {
        if (row[GW_COLUMN(gw_progress_row, process)] != input->ranks.items[rank].process)
            continue;
        memcpy(copy, row, size);
        if (!last)
            break;
    }
    return gw_cursor_close(cursor);
}

/* `ends` is two rows of `size` each. */
static gw_status read_ends(const gw_input *input, gw_kind kind, size_t rank, gw_stretch during,
                           void *ends, size_t size)
{
    gw_row_range rows;
    if (gw_run_rows_between(input->run, kind, gw_input_number(input, rank), during.start,
                            during.end, &rows) != GW_OK ||
        read_end(input, kind, rank, rows, false, ends, size) != GW_OK)
        return GW_FAILED;
    return read_end(input, kind, rank, rows, true, (char *)ends + size, size);
}

gw_counters gw_counters_of(const gw_heartbeat_row *row)
{
    return (gw_counters){{row->time, row->cpu, gw_known_or(row->run_queue, 0),
                          gw_known_or(row->io_wait, 0),
                          gw_known_or(row->read, 0) + gw_known_or(row->written, 0)}};
}

gw_status gw_load_growth(const gw_input *input, size_t rank, gw_stretch during, gw_growth *growth)
{
    gw_heartbeat_row beats[2];
    gw_progress_row rows[2];
    *growth = (gw_growth){.in_mpi = GW_NULL};
    if (read_ends(input, GW_HEARTBEATS, rank, during, beats, sizeof *beats) != GW_OK ||
        read_ends(input, GW_PROGRESS, rank, during, rows, sizeof *rows) != GW_OK)
        return GW_FAILED;
    for (gw_counter c = 0;
         c < GW_COUNTER_COUNT && beats[0].cpu != GW_NULL && beats[1].cpu != GW_NULL; c++)
        growth->counters.of[c] =
            gw_max(0, gw_counters_of(&beats[1]).of[c] - gw_counters_of(&beats[0]).of[c]);
    if (rows[0].time == GW_NULL || rows[1].time <= rows[0].time)
        return GW_OK;
    growth->elapsed = rows[1].time - rows[0].time;
    growth->collectives = grown(rows[0].collectives, rows[1].collectives);
    growth->calls = grown(rows[0].calls, rows[1].calls);
    growth->in_mpi = grown(rows[0].in_mpi, rows[1].in_mpi);
    return GW_OK;
}

/* A wall clock is set now and then, so the nearest heartbeat tells it best. */
gw_status gw_load_wall_clock(const gw_input *input, size_t rank, int64_t time, int64_t *wall)
{
    gw_heartbeat_row beats[2];
    if (read_ends(input, GW_HEARTBEATS, rank, (gw_stretch){-GW_LATEST_STAMP, time + 1}, beats,
                  sizeof *beats) != GW_OK)
        return GW_FAILED;
    const gw_process_row *process = gw_input_process(input, rank);
    if (beats[1].wall > 0 && beats[1].time != GW_NULL)
        *wall = beats[1].wall + (time - beats[1].time);
    else if (process->wall > 0 && process->started != GW_NULL)
        *wall = process->wall + (time - process->started);
    else
        *wall = GW_NULL;
    return GW_OK;
}

/* A rank that makes as many calls as most do: not a master, and not one that was lost early. */
static gw_status choose_rank(const gw_input *input, size_t *chosen)
{
    gw_numbers calls = {0}, ordered = {0};
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < input->ranks.count && status == GW_OK; rank++) {
        gw_progress_row last = {0};
        status = read_end(input, GW_PROGRESS, rank,
                          gw_run_rank_rows(input->run, GW_PROGRESS, gw_input_number(input, rank)),
                          true, &last, sizeof last);
        gw_push(&calls, last.calls);
        if (last.calls > 0)
            gw_push(&ordered, last.calls);
    }
    int64_t usual = ordered.count ? gw_select(ordered.items, ordered.count, ordered.count / 2) : 0;
    for (size_t rank = calls.count; rank-- > 0;)
        *chosen = calls.items[rank] == usual ? rank : *chosen;
    free(calls.items);
    free(ordered.items);
    return status;
}

static gw_windows list_windows(const gw_input *input, size_t rank)
{
    gw_windows windows = {0};
    int64_t start = gw_max(input->start, input->from), end = gw_min(input->end, input->to);
    GW_EACH (pause, &input->pauses[rank]) {
        if (gw_min(pause->start, end) > start)
            gw_push(&windows, {.time = {start, gw_min(pause->start, end)}});
        start = gw_max(start, pause->end);
    }
    if (end > start)
        gw_push(&windows, {.time = {start, end}});
    return windows;
}

/* One of the two counts, as it is read. */
typedef struct {
    gw_job_progress *progress;
    int64_t time, count; /* when it was first seen at its present value */
    bool has_moved;      /* the wait for the first event is start-up */
    size_t window;       /* the first that has not ended by `time` */
} reading;

static void add_count(reading *r, int64_t time, int64_t count)
{
    if (!is_sound(count) || count <= r->count || (r->count != GW_NULL && time <= r->time))
        return;
    const gw_windows *windows = &r->progress->windows;
    gw_span span = {r->time, time, time - r->time, count - r->count};
    while (r->window < windows->count && windows->items[r->window].time.end <= span.start)
        r->window++;
    gw_window *window = r->window < windows->count ? &windows->items[r->window] : NULL;
    if (r->has_moved) {
        if (!window || window->time.start >= time)
            gw_spans_add(&r->progress->spans, span);
        else if (time <= window->time.end)
            gw_span_join(&window->progress, span);
    }
    r->has_moved = r->count != GW_NULL;
    r->time = time;
    r->count = count;
}

gw_status gw_load_progress(const gw_input *input, gw_job_progress *collectives,
                           gw_job_progress *calls)
{
    size_t rank = 0;
    *collectives = *calls = (gw_job_progress){0};
    if (!gw_is_watched(input) || input->range)
        return GW_OK;
    if (choose_rank(input, &rank) != GW_OK)
        return GW_FAILED;
    collectives->windows = list_windows(input, rank);
    calls->windows = list_windows(input, rank);
    reading of_collectives = {collectives, .count = GW_NULL}, of_calls = {calls, .count = GW_NULL};
    gw_cursor *cursor = gw_input_whole_cursor(input, GW_PROGRESS, rank, GW_ALL_COLUMNS);
    for (const gw_progress_row *row; (row = gw_cursor_next(cursor));) {
        if (row->process != input->ranks.items[rank].process || row->time < input->start ||
            row->time > input->end || !gw_input_includes(input, row->time, row->time))
            continue;
        add_count(&of_collectives, row->time, row->collectives);
        add_count(&of_calls, row->time, row->calls);
    }
    return gw_cursor_close(cursor);
}

void gw_job_progress_free(gw_job_progress *progress)
{
    free(progress->spans.items);
    free(progress->windows.items);
    *progress = (gw_job_progress){0};
}

gw_status gw_load_operation_spans(const gw_input *input, size_t rank, gw_spans *spans)
{
    int64_t last = GW_NULL;
    gw_span span = {0};
    gw_cursor *cursor =
        gw_input_cursor(input, GW_OPERATIONS, rank, GW_WITH(gw_operation_row, posted));
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        if (row->posted < gw_max(last, input->start) || row->posted > input->end ||
            !gw_input_includes(input, row->posted, row->posted))
            continue;
        if (last != GW_NULL && gw_stretches_overlap(&input->pauses[rank], last, row->posted) == 0)
            gw_span_join(&span, (gw_span){last, row->posted, row->posted - last, 1});
        else
            span = (gw_span){0};
        if (span.time >= gw_policy.shortest_block) {
            gw_spans_add(spans, span);
            span = (gw_span){0};
        }
        last = row->posted;
    }
    return gw_cursor_close(cursor);
}
