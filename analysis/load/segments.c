/* A model's size is counted in operations, and other rows count as shares of one. A sample of rows,
 * each standing for the same size, shows how that is spread over time. */
#include "analysis/load/segments.h"

#include "analysis/load/progress.h"
#include "analysis/policy.h"

enum {
    SAMPLES_IN_A_SEGMENT = 512,
    MOST_SAMPLES = 1 << 22,
};

/* So many rows take the room of one operation. Kernels are mostly folded into tasks, and of CUDA's
 * calls only those that may wait become one. */
static const struct {
    gw_kind kind;
    int64_t rows;
} sizes[] = {{GW_OPERATIONS, 1}, {GW_CUDA_CALLS, 1}, {GW_DEPENDENCIES, 2}, {GW_HEARTBEATS, 8},
             {GW_KERNELS, 32},   {GW_COPIES, 32},    {GW_RANGES, 32}};

typedef GW_VEC(gw_row_range) row_ranges;

static gw_status list_rows(const gw_input *input, gw_kind kind, row_ranges *ranges, int64_t *count)
{
    if (!input->is_narrow)
        gw_push(ranges, gw_run_rows(input->run, kind));
    for (size_t rank = 0; input->is_narrow && rank < input->ranks.count; rank++) {
        int64_t number = gw_input_number(input, rank);
        if (rank > 0 && number == gw_input_number(input, rank - 1))
            continue;
        gw_row_range rows;
        if (gw_run_rows_between(input->run, kind, number, input->from, input->to, &rows) != GW_OK)
            return GW_FAILED;
        gw_push(ranges, rows);
    }
    GW_EACH (rows, ranges)
        *count += rows->count;
    return GW_OK;
}

static gw_status sample_row(const gw_input *input, gw_kind kind, int64_t number, gw_numbers *times)
{
    int column = gw_schema_time_column(kind);
    bool is_call = kind == GW_CUDA_CALLS;
    gw_cursor *cursor =
        gw_cursor_open(input->run, kind, (gw_row_range){number, 1},
                       UINT64_C(1) << column | (is_call ? GW_WITH(gw_cuda_call_row, kind) : 0));
    const int64_t *row = gw_cursor_next(cursor);
    int64_t call = row && is_call ? row[GW_COLUMN(gw_cuda_call_row, kind)] : GW_CALL_SYNC;
    if (row && (call == GW_CALL_SYNC || call == GW_CALL_COPY) &&
        gw_input_includes(input, row[column], row[column]))
        gw_push(times, row[column]);
    return gw_cursor_close(cursor);
}

/* One row of each `stride`, at a place that varies: ranks and steps repeat with periods of their
 * own. */
static gw_status sample_rows(const gw_input *input, gw_kind kind, const row_ranges *ranges,
                             int64_t stride, gw_numbers *times)
{
    int64_t passed = 0, taken = 0, next = 0;
    GW_EACH (rows, ranges) {
        for (; next < passed + rows->count;
             taken++, next = taken * stride +
                             (int64_t)(gw_hash_mix(kind, (uint64_t)taken) % (uint64_t)stride))
            if (sample_row(input, kind, rows->first + next - passed, times) != GW_OK)
                return GW_FAILED;
        passed += rows->count;
    }
    return GW_OK;
}

/* A wide run needs more room, so that each segment holds several steps. */
static int64_t segment_size(int64_t ranks)
{
    int64_t wanted = gw_max(gw_policy.small_segment, ranks * gw_policy.segment_for_a_rank);
    return gw_max(gw_min(wanted, gw_policy.large_segment), ranks * gw_policy.least_for_a_rank);
}

/* In samples, of which a segment has `samples`. */
static size_t margin_of(int64_t for_a_rank, int64_t ranks, size_t samples)
{
    double share = fmin(gw_policy.wide_margin, gw_ratio(for_a_rank * ranks, segment_size(ranks)));
    return (size_t)gw_max(1, gw_scale((int64_t)samples, fmax(gw_policy.narrow_margin, share)));
}

static void cut(const gw_numbers *times, size_t count, int64_t ranks, gw_segments *segments)
{
    size_t before = margin_of(gw_policy.margin_before, ranks, times->count / count);
    size_t after = margin_of(gw_policy.margin_after, ranks, times->count / count);
    gw_segment_place next = {.segment.owned.start = -GW_LATEST_STAMP,
                             .read.start = -GW_LATEST_STAMP};
    for (size_t i = 1; i < count; i++) {
        size_t at = i * times->count / count;
        if (times->items[at] == next.segment.owned.start)
            continue;
        next.segment.owned.end = times->items[at];
        next.read.end = times->items[at + after] + 1;
        next.segment.next_from = times->items[at - before];
        gw_push(&segments->all, next);
        next = (gw_segment_place){{segments->all.count, .owned.start = times->items[at]},
                                  .read.start = times->items[at - before]};
    }
    next.segment.owned.end = next.read.end = GW_LATEST_STAMP;
    gw_push(&segments->all, next);
    GW_EACH (place, &segments->all)
        place->segment.count = segments->all.count;
}

static gw_status plan_part(const gw_input *input, gw_segments *segments)
{
    row_ranges ranges[GW_COUNT_OF(sizes)] = {0};
    int64_t most = 0, size = segment_size((int64_t)input->ranks.count);
    int64_t in_one_piece = gw_max(gw_policy.in_one_piece, size);
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_COUNT_OF(sizes) && status == GW_OK; i++) {
        int64_t rows = 0;
        /* Those between the windows of a watched run are not read. */
        if (sizes[i].kind != GW_HEARTBEATS || !gw_is_watched(input))
            status = list_rows(input, sizes[i].kind, &ranges[i], &rows);
        most += rows / sizes[i].rows;
    }
    gw_numbers times = {0};
    int64_t stride = gw_max(1, gw_max(size / SAMPLES_IN_A_SEGMENT, most / MOST_SAMPLES));
    for (size_t i = 0; i < GW_COUNT_OF(sizes); i++) {
        if (status == GW_OK && most > in_one_piece)
            status = sample_rows(input, sizes[i].kind, &ranges[i], stride * sizes[i].rows, &times);
        free(ranges[i].items);
    }
    gw_sort_numbers(times.items, times.count);
    int64_t all = (int64_t)times.count * stride;
    *segments = (gw_segments){.at_once = (size_t)gw_max(1, gw_policy.large_segment / size)};
    if (times.count)
        segments->busy =
            (gw_stretch){times.items[times.count / SAMPLES_IN_A_SEGMENT / 8],
                         times.items[times.count - 1 - times.count / SAMPLES_IN_A_SEGMENT / 8]};
    cut(&times,
        all > in_one_piece ? (size_t)gw_min((all + size - 1) / size, (int64_t)times.count / 2) : 1,
        (int64_t)input->ranks.count, segments);
    free(times.items);
    return status;
}

static void append_part(gw_segments *all, const gw_segments *own, size_t part, gw_stretch time)
{
    GW_EACH (place, &own->all) {
        gw_segment_place next = {place->segment, place->read, part};
        if (gw_segment_is_first(place->segment))
            next.segment.owned.start = next.read.start = time.start;
        if (gw_segment_is_last(place->segment))
            next.segment.owned.end = next.segment.next_from = next.read.end = time.end;
        next.segment.index = all->all.count;
        gw_push(&all->all, next);
    }
    all->at_once = own->at_once;
}

/* Ranks open and close a window at slightly different times, so parts meet half-way. */
gw_status gw_plan_segments(const gw_input *input, const gw_stretches *parts, gw_segments *segments)
{
    if (parts->count <= 1)
        return plan_part(input, segments);
    *segments = (gw_segments){.busy = {parts->items->start, parts->items[parts->count - 1].end}};
    gw_status status = GW_OK;
    gw_stretch time = {.end = -GW_LATEST_STAMP};
    for (size_t i = 0; i < parts->count && status == GW_OK; i++) {
        const gw_stretch *part = &parts->items[i];
        time = (gw_stretch){time.end, i + 1 < parts->count
                                          ? part->end + (part[1].start - part->end) / 2
                                          : GW_LATEST_STAMP};
        gw_input narrow = gw_input_narrow(input, (gw_segment){0}, time);
        gw_segments own;
        status = plan_part(&narrow, &own);
        append_part(segments, &own, i, time);
        free(own.all.items);
    }
    GW_EACH (place, &segments->all)
        place->segment.count = segments->all.count;
    return status;
}
