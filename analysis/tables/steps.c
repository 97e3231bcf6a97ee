#include "analysis/tables/study.h"

gw_status gw_tabulate_steps(gw_study *study)
{
    const gw_graph *graph = &study->graph;
    if (!gw_study_is_judged(study))
        return GW_OK;

    int64_t start = gw_max(study->input.start, study->input.from);
    for (size_t step = 0; step < graph->steps.count; step++) {
        const gw_step_cost *cost = &study->judgement.steps[step];
        gw_step_result *row = gw_result_add(study->results, GW_R_STEPS);
        row->step = (int64_t)step;
        row->steady = graph->steps.items[step].steady;
        row->start = start;
        row->duration_ns = graph->steps.items[step].end - start;
        row->wait_ns = 0;
        if (row->steady)
            row->balanced_ns = cost->balanced_time;
        if (cost->slow && cost->worst_rank != GW_NONE)
            row->culprit = gw_input_number(&study->input, (size_t)cost->worst_rank);
        start = graph->steps.items[step].end;
    }
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            if (interval->selected && (size_t)interval->step < graph->steps.count) {
                gw_step_result *row =
                    gw_result_row(study->results, GW_R_STEPS, (size_t)interval->step);
                row->wait_ns += interval->counted;
            }
        }
    }
    return GW_OK;
}
