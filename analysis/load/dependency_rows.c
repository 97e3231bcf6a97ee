#include "analysis/load/dependency_rows.h"

#include "analysis/policy.h"

static uint64_t key_of(int64_t process, int64_t correlation)
{
    return gw_hash_mix((uint64_t)process, (uint32_t)correlation);
}

static void add_row(gw_dependency_rows *rows, gw_reading *reading, const gw_dependency_row *row,
                    int64_t match)
{
    bool is_graph = row->kind == GW_DEPENDENCY_GRAPH;
    gw_dependency added = {
        .time = row->time,
        .point_time = is_graph ? row->time : gw_min(row->issued_by, row->time),
        .lane = row->kind == GW_DEPENDENCY_HOST
                    ? GW_NONE
                    : gw_number_stream(reading, row->process, row->device, row->stream),
        .match = match,
        .kind = (uint8_t)row->kind,
        .end = GW_NULL};
    added.point_lane =
        is_graph ? added.lane
                 : gw_number_stream(reading, row->process, row->on_device, row->on_stream);
    if (row->kind != GW_DEPENDENCY_STREAM)
        gw_map_set(&rows->of_call, key_of(row->process, row->correlation),
                   (int64_t)rows->all.count);
    gw_push(&rows->points, {added.point_time, rows->all.count});
    gw_push(&rows->all, added);
}

static int compare_points(const void *left, const void *right)
{
    const gw_dependency_point *a = left, *b = right;
    return a->time != b->time ? gw_compare(a->time, b->time)
                              : gw_compare((int64_t)a->row, (int64_t)b->row);
}

gw_status gw_dependency_rows_read(gw_dependency_rows *rows, gw_reading *reading)
{
    const gw_input *input = reading->input;
    /* Messages are numbered by their rows, after the matches of operations. */
    int64_t first_match = gw_run_rows(input->run, GW_OPERATIONS).count;
    gw_cursor *cursor =
        gw_input_whole_cursor(input, GW_DEPENDENCIES, reading->index, GW_ALL_COLUMNS);
    for (const gw_dependency_row *row; (row = gw_cursor_next(cursor));)
        if (gw_input_includes(input, row->time, row->time) && rows->all.count < GW_MAX_OPERATIONS &&
            gw_enum_name(&gw_dependency_kind_enum, row->kind))
            add_row(rows, reading, row, first_match + gw_cursor_row(cursor));
    gw_sort_mostly_sorted(rows->points.items, rows->points.count, sizeof *rows->points.items,
                          compare_points);
    return gw_cursor_close(cursor);
}

void gw_dependency_rows_free(gw_dependency_rows *rows)
{
    free(rows->all.items);
    free(rows->points.items);
    gw_map_free(&rows->of_call);
}

/* Correlations wrap, so the time must fit too. */
const gw_dependency *gw_dependency_of_call(const gw_dependency_rows *rows, gw_dependency_kind kind,
                                           int64_t process, int64_t correlation, gw_stretch during)
{
    int64_t number = gw_map_get(&rows->of_call, key_of(process, correlation));
    const gw_dependency *row = number == GW_NULL ? NULL : &rows->all.items[number];
    return row && row->kind == kind && row->time >= during.start &&
                   row->time <= during.end + gw_policy.host_pause
               ? row
               : NULL;
}
