#include <string.h>

#include "analysis/folding.h"
#include "analysis/report/tables/tables.h"

static int compare_names(const void *left, const void *right, void *input)
{
    const gw_group *a = left, *b = right;
    int order = strcmp(gw_input_text(input, a->key), gw_input_text(input, b->key));
    return order ? order : gw_compare(a->ranks.items[0], b->ranks.items[0]);
}

static void add_row(const gw_analysis *a, int64_t name, int64_t value, const gw_numbers *ranks)
{
    *(gw_setting_result *)gw_result_add(a->results, GW_R_SETTINGS) = (gw_setting_result){
        .name = gw_cell_text(a, name),
        .value = gw_cell_text(a, value),
        .ranks = gw_result_ranks(ranks),
        .differs = ranks->count < (size_t)gw_run_rows(a->input.run, GW_RANKS).count,
    };
}

/* Adds the values of one name, and then the ranks that have none. */
static void add_setting(const gw_analysis *a, const gw_group *values, size_t count)
{
    gw_map has_one = {0};
    for (size_t i = 0; i < count; i++) {
        add_row(a, values[i].key, values[i].detail, &values[i].ranks);
        GW_EACH (rank, &values[i].ranks)
            gw_map_set(&has_one, (uint64_t)*rank, true);
    }
    gw_numbers unset = {0};
    GW_EACH (rank, &a->input.ranks)
        if (gw_set_add(&has_one, (uint64_t)rank->rank))
            gw_push(&unset, rank->rank);
    if (unset.count)
        add_row(a, values->key, GW_NULL, &unset);
    free(unset.items);
    gw_map_free(&has_one);
}

gw_status gw_tabulate_settings(const gw_analysis *a)
{
    gw_run *run = a->input.run;
    gw_folding folding = {0};
    gw_cursor *cursor =
        gw_cursor_open(run, GW_SETTINGS, gw_run_rows(run, GW_SETTINGS), GW_ALL_COLUMNS);
    for (const gw_setting_row *row; (row = gw_cursor_next(cursor));)
        if (gw_run_text(run, row->name) && row->rank != GW_NULL)
            gw_folding_add(&folding, row->name, row->value, row->rank);

    gw_group *groups = folding.groups.items;
    size_t count = folding.groups.count;
    if (count)
        qsort_r(groups, count, sizeof *groups, compare_names, (void *)&a->input);
    for (size_t first = 0, next = 1; next <= count; next++) {
        if (next == count || groups[next].key != groups[first].key) {
            add_setting(a, groups + first, next - first);
            first = next;
        }
    }
    gw_folding_free(&folding);
    return gw_cursor_close(cursor);
}
