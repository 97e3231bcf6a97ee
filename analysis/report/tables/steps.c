/* Each step, and the hiccups among them. */
#include "analysis/report/tables/tables.h"

static void list_hiccups(const gw_analysis *a)
{
    GW_EACH (step, &a->diagnosis.hiccups) {
        const gw_step_cost *cost = &a->diagnosis.steps[*step];
        *(gw_hiccup_result *)gw_result_add(a->results, GW_R_HICCUPS) =
            (gw_hiccup_result){*step, a->steps.all.items[*step - 1].end,
                               gw_input_number(&a->input, (size_t)cost->latest_rank),
                               gw_cell_resource(cost->resource), cost->most_late};
    }
}

gw_status gw_tabulate_steps(const gw_analysis *a)
{
    if (!a->diagnosis.judged)
        return GW_OK;
    int64_t start = a->model.span.start;
    GW_EACH (step, &a->steps.all) {
        gw_step_result *row = gw_result_add(a->results, GW_R_STEPS);
        row->step = step - a->steps.all.items;
        const gw_step_cost *cost = &a->diagnosis.steps[row->step];
        row->steady = step->judged;
        row->stretch = step->is_stretch;
        row->start = start;
        row->duration_ns = step->end - start;
        row->wait_ns = 0;
        if (row->steady)
            row->balanced_ns = cost->even_time;
        if (cost->slow && cost->latest_rank != GW_NONE)
            row->culprit = gw_input_number(&a->input, (size_t)cost->latest_rank);
        start = step->end;
    }
    GW_EACH (interval, &a->model.intervals) {
        size_t step = gw_step_of(&a->steps, interval);
        if (interval->selected && step < a->steps.all.count)
            ((gw_step_result *)gw_result_row(a->results, GW_R_STEPS, step))->wait_ns +=
                interval->counted;
    }
    list_hiccups(a);
    return GW_OK;
}
