/* Each step, and the hiccups among them. */
#include "analysis/report/tables/tables.h"

/* The number of each segment's first step; to be freed. */
static int64_t *number_steps(const gw_summary *summary)
{
    int64_t *firsts = gw_allocate(gw_sums_count(GW_SUMS(summary, segment)) + 1, sizeof *firsts);
    GW_EACH_SUM (segment, summary, segment)
        firsts[segment->key.index + 1] = firsts[segment->key.index] + segment->sum.steps;
    return firsts;
}

static void list_hiccups(const gw_analysis *a, const int64_t *firsts)
{
    GW_EACH_SUM (hiccup, a->summary, hiccup)
        if (hiccup->sum.time > a->whole->judged_time / GW_FINEST_HICCUP)
            *(gw_hiccup_result *)gw_result_add(a->results, GW_R_HICCUPS) =
                (gw_hiccup_result){firsts[hiccup->key.segment] + hiccup->key.step,
                                   hiccup->sum.start,
                                   gw_input_number(&a->input, (size_t)hiccup->sum.rank),
                                   gw_cell_resource((gw_resource)hiccup->sum.resource),
                                   hiccup->sum.time,
                                   gw_input_gpu_number(&a->input, (size_t)hiccup->sum.rank)};
    gw_table *table = &a->results->tables[GW_R_HICCUPS];
    gw_table_sort_down(table, GW_COLUMN(gw_hiccup_result, time_ns));
    gw_table_truncate(table, (size_t)gw_min((int64_t)table->row_count, GW_HICCUPS_LISTED));
}

gw_status gw_tabulate_steps(const gw_analysis *a)
{
    if (!a->whole->judged)
        return GW_OK;
    int64_t *firsts = number_steps(a->summary);
    GW_EACH_SUM (steps, a->summary, step) {
        gw_step_result *row = gw_result_add(a->results, GW_R_STEPS);
        row->step = firsts[steps->key.segment] + steps->key.first;
        row->count = steps->sum.count;
        row->steady = steps->sum.judged;
        row->stretch = steps->sum.is_stretch;
        row->start = steps->sum.start;
        row->duration_ns = steps->sum.time / row->count;
        row->wait_ns = steps->sum.wait / row->count;
        row->balanced_ns = steps->sum.even_time;
        if (steps->sum.culprit != GW_NULL) {
            row->culprit = gw_input_number(&a->input, (size_t)steps->sum.culprit);
            row->culprit_gpu = gw_input_gpu_number(&a->input, (size_t)steps->sum.culprit);
        }
    }
    list_hiccups(a, firsts);
    free(firsts);
    return GW_OK;
}
