#include "analysis/analysis.h"

#include "analysis/measurement_text.h"
#include "analysis/tables/study.h"

static gw_status read_rank(void *context, size_t rank)
{
    gw_study *study = context;
    bool read = gw_graph_find_origin(&study->graph, &study->input, rank) == GW_OK &&
                gw_graph_build_lane(&study->graph, &study->input, rank) == GW_OK &&
                gw_graph_find_host_work(&study->graph, &study->input, rank) == GW_OK;
    return read ? GW_OK : GW_FAILED;
}

static gw_status build_graph(gw_study *study)
{
    gw_graph *graph = &study->graph;
    if (gw_graph_load(graph, &study->input) != GW_OK)
        return GW_FAILED;
    gw_graph_index_matches(graph);
    if (study->input.aligned)
        gw_graph_find_waits(graph);
    if (gw_input_each_rank(&study->input, read_rank, study) != GW_OK ||
        gw_graph_find_steps(graph, &study->input) != GW_OK)
        return GW_FAILED;
    gw_graph_find_roles(graph);
    gw_graph_find_excess(graph);
    gw_graph_make_schedule(graph);
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        study->has_gpu |= graph->lanes[rank].totals.kernels > 0;
    return GW_OK;
}

static void judge(gw_study *study)
{
    const gw_input *input = &study->input;
    static const gw_clock_knot_row unbounded = {.below = GW_NULL, .above = GW_NULL};
    gw_clock_doubt *clocks = gw_allocate(input->clocks.count, sizeof *clocks);
    for (size_t clock = 0; clock < input->clocks.count; clock++)
        clocks[clock] = (gw_clock_doubt){(int64_t)clock, &unbounded, 1};
    GW_EACH (knot, &input->knots) {
        if (knot > input->knots.items && knot[-1].clock == knot->clock &&
            (uint64_t)knot->clock < input->clocks.count)
            clocks[knot->clock].knot_count++;
        else if ((uint64_t)knot->clock < input->clocks.count)
            clocks[knot->clock] = (gw_clock_doubt){knot->clock, knot, 1};
    }
    gw_clock_doubt *by_rank = gw_allocate(input->ranks.count, sizeof *by_rank);
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        by_rank[rank] = clocks[input->ranks.items[rank].clock];
    gw_judge(&study->graph, by_rank, &study->judgement);
    free(by_rank);
    free(clocks);
}

static gw_status tabulate(gw_study *study)
{
    static gw_status (*const makers[])(gw_study *) = {
        gw_tabulate_ranks,      gw_tabulate_job,           gw_tabulate_steps,
        gw_tabulate_kernels,    gw_tabulate_waits_for,     gw_tabulate_critical_path,
        gw_tabulate_settings,   gw_tabulate_metrics,       gw_tabulate_sensors,
        gw_tabulate_migrations, gw_tabulate_communicators, gw_tabulate_warnings,
        gw_tabulate_traffic,    gw_tabulate_hang,          gw_tabulate_culprits,
        gw_tabulate_verdict,    gw_tabulate_heat,          gw_tabulate_moments,
    };
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_COUNT_OF(makers) && status == GW_OK; i++)
        status = makers[i](study);
    return status;
}

gw_status gw_analyse(gw_run *run, const gw_selection *selection, gw_results *results)
{
    gw_study study = {.results = results};
    gw_status status = gw_input_load(&study.input, run, selection);
    if (status == GW_OK)
        status = build_graph(&study);
    if (status == GW_OK) {
        judge(&study);
        status = gw_find_hang(&study.hang, &study.input, &study.graph);
    }
    if (status == GW_OK)
        status = tabulate(&study);
    gw_hang_free(&study.hang);
    gw_judgement_free(&study.judgement);
    gw_graph_free(&study.graph);
    gw_input_free(&study.input);
    return status;
}

gw_status gw_analysis_store(gw_run *run, char **verdict)
{
    gw_results results;
    gw_results_init(&results);
    gw_status status = gw_analyse(run, &GW_WHOLE_RUN, &results);
    if (status == GW_OK)
        status = gw_results_store(&results, run);
    if (status == GW_OK) {
        const gw_verdict_result *row = gw_result_row(&results, GW_R_VERDICT, 0);
        gw_draft draft;
        gw_draft_open(&draft);
        gw_print_wrapped(draft.out, row->text, "", "  ", GW_PAGE_WIDTH);
        gw_print_measurements(draft.out, &results);
        *verdict = gw_draft_close(&draft);
    }
    gw_results_free(&results);
    return status;
}
