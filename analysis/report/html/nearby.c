#include "analysis/report/html/nearby.h"

#include "analysis/report/events.h"

static const gw_kind kinds[GW_EVENT_SOURCES] = {GW_RANGES, GW_MPI_CALLS, GW_CUDA_CALLS, GW_KERNELS,
                                                GW_COPIES};

/* From the start of the selected time. */
static gw_status rows_before(const gw_input *input, gw_kind kind, size_t rank, int64_t time,
                             gw_row_range *rows)
{
    return gw_run_rows_between(input->run, kind, gw_input_number(input, rank), input->from,
                               gw_max(input->from, time), rows);
}

gw_status gw_count_events(const gw_input *input, size_t rank, int64_t *count)
{
    *count = 0;
    for (size_t i = 0; i < GW_COUNT_OF(kinds); i++) {
        gw_row_range rows;
        if (rows_before(input, kinds[i], rank, input->to, &rows) != GW_OK)
            return GW_FAILED;
        *count += rows.count;
    }
    return GW_OK;
}

/* Counts rows [first, end) of `all`. Beyond the outermost, some are left out, unless `all` ends. */
static gw_status count_rows(gw_nearby *nearby, const gw_input *input, gw_kind kind,
                            gw_row_range all, gw_stretch rows)
{
    gw_cursor *cursor =
        gw_cursor_open(input->run, kind, (gw_row_range){rows.start, rows.end - rows.start},
                       GW_WITH(gw_range_row, start) | GW_WITH(gw_range_row, end));
    int64_t number = rows.start;
    for (const gw_range_row *row; (row = gw_cursor_next(cursor)); number++) {
        if (row->start <= -GW_LATEST_STAMP || row->end < row->start || row->end >= GW_LATEST_STAMP)
            continue;
        gw_reach_count(&nearby->around, row->start, row->end);
        if ((number == rows.start && number > all.first) ||
            (number + 1 == rows.end && rows.end < all.first + all.count))
            nearby->limit =
                gw_min(nearby->limit, gw_reach_needed(&nearby->around, row->start, row->start));
    }
    return gw_cursor_close(cursor);
}

static gw_status add_kind(gw_nearby *nearby, const gw_input *input, gw_kind kind, size_t rank,
                          int64_t most)
{
    gw_row_range all, before = {0};
    gw_status status = rows_before(input, kind, rank, input->to, &all);
    gw_stretches near = {0}; /* of row numbers */
    GW_EACH (instant, &nearby->around.instants) {
        if (status == GW_OK && all.count > most)
            status = rows_before(input, kind, rank, *instant, &before);
        if (status == GW_OK && all.count > 0)
            gw_stretches_add(&near, all.first + gw_max(0, before.count - most),
                             all.first + gw_min(all.count, before.count + most));
    }
    for (size_t i = 0; i < near.count && status == GW_OK; i++)
        status = count_rows(nearby, input, kind, all, near.items[i]);
    free(near.items);
    return status;
}

gw_status gw_nearby_add_rank(gw_nearby *nearby, const gw_input *input, size_t rank, int64_t most)
{
    gw_sort_numbers(nearby->around.instants.items, nearby->around.instants.count);
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_COUNT_OF(kinds) && status == GW_OK; i++)
        status = add_kind(nearby, input, kinds[i], rank, most);
    return status;
}
