#include "analysis/report/tables/tables.h"

/* Each rank's longest waits; the whole matrix would grow with the square of the ranks. */
enum {
    BLOCKERS_PER_RANK = 16
};

static int compare_waits(const void *left, const void *right)
{
    const gw_blocker_sum *a = left, *b = right;
    if (a->key.rank != b->key.rank)
        return gw_compare(a->key.rank, b->key.rank);
    return a->sum.wait != b->sum.wait ? gw_compare(b->sum.wait, a->sum.wait)
                                      : gw_compare(a->key.blocker, b->key.blocker);
}

gw_status gw_tabulate_waits_for(const gw_analysis *a)
{
    GW_VEC(gw_blocker_sum) all = {0};
    GW_EACH_SUM (row, a->summary, blocker)
        if (a->whole->judged)
            gw_push(&all, *row);
    gw_sort(all.items, all.count, sizeof *all.items, compare_waits);
    GW_EACH (row, &all)
        if (row - all.items < BLOCKERS_PER_RANK ||
            row[-BLOCKERS_PER_RANK].key.rank != row->key.rank)
            *(gw_waits_for_result *)gw_result_add(a->results, GW_R_WAITS_FOR) =
                (gw_waits_for_result){gw_input_number(&a->input, (size_t)row->key.rank),
                                      gw_input_number(&a->input, (size_t)row->key.blocker),
                                      row->sum.wait,
                                      gw_input_gpu_number(&a->input, (size_t)row->key.rank),
                                      gw_input_gpu_number(&a->input, (size_t)row->key.blocker)};
    free(all.items);
    gw_table_sort_down(&a->results->tables[GW_R_WAITS_FOR],
                       GW_COLUMN(gw_waits_for_result, wait_ns));
    return GW_OK;
}
