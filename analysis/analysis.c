/* Runs the stages in their order: load, steps, baseline, replay, diagnose, report. */
#include "analysis/analysis.h"

#include "analysis/report/measurement_text.h"
#include "analysis/report/tables/tables.h"

static gw_traffic sort_traffic(const gw_analysis *a)
{
    bool *shown = gw_allocate(a->model.ranks.count, sizeof *shown);
    for (size_t rank = 0; rank < a->model.ranks.count; rank++)
        shown[rank] = gw_input_shows(&a->input, rank);
    gw_traffic traffic = gw_sort_traffic(&a->model, &a->steps, shown);
    free(shown);
    return traffic;
}

static gw_status diagnose(gw_analysis *a)
{
    a->steps = gw_find_steps(&a->model, &a->marks);
    a->ledger = gw_make_ledger(&a->model, &a->steps, a->input.pauses);
    a->peers = gw_find_peers(&a->model, &a->steps, &a->ledger);
    a->traffic = sort_traffic(a);
    gw_schedule schedule = gw_make_schedule(&a->model, &a->steps);
    gw_status status = gw_diagnose(&(gw_evidence){&a->model,
                                                  &a->steps,
                                                  &a->ledger,
                                                  &a->peers,
                                                  &a->traffic,
                                                  &schedule,
                                                  {gw_load_profiles, &a->input}},
                                   &a->diagnosis);
    free(schedule.events.items);
    return status;
}

static gw_status find_hang(gw_analysis *a)
{
    /* A part of the run does not show how it ends. */
    bool whole = a->input.from <= a->input.start && a->input.to > a->input.end;
    if (!gw_suspect_hang(&a->model, &a->steps, &a->hang) || !whole)
        return GW_OK;
    if (gw_load_standings(&a->input, &a->hang) != GW_OK ||
        gw_take_attendance(&a->input, &a->hang) != GW_OK)
        return GW_FAILED;
    gw_follow_chains(&a->hang);
    return GW_OK;
}

static gw_status analyse(gw_run *run, const gw_selection *selection, gw_results *results)
{
    gw_analysis a = {.results = results};
    gw_status status = gw_input_load(&a.input, run, selection);
    if (status == GW_OK)
        status = gw_load_marks(&a.input, &a.marks);
    if (status == GW_OK)
        status = gw_load_model(&a.input, &a.marks, &a.model);
    if (status == GW_OK)
        status = diagnose(&a);
    if (status == GW_OK)
        status = find_hang(&a);
    if (status == GW_OK)
        status = gw_tabulate(&a);
    gw_hang_free(&a.hang);
    gw_diagnosis_free(&a.diagnosis);
    gw_traffic_free(&a.traffic);
    gw_peers_free(&a.peers);
    gw_ledger_free(&a.ledger);
    gw_steps_free(&a.steps);
    gw_model_free(&a.model);
    gw_marks_free(&a.marks);
    gw_input_free(&a.input);
    return status;
}

gw_status gw_analysis_results(gw_run *run, const gw_selection *selection, gw_results *results)
{
    if (selection->from == GW_NULL && selection->to == GW_NULL && !selection->range &&
        !selection->ranks && !selection->step_at && !selection->collective_kernels) {
        gw_status status = gw_results_load(results, run);
        const gw_job_result *job = gw_result_row(results, GW_R_JOB, 0);
        if (status != GW_OK || job->analysis_version == GW_ANALYSIS_VERSION)
            return status;
        gw_results_free(results);
        gw_results_init(results);
    }
    return analyse(run, selection, results);
}

gw_status gw_analysis_store(gw_run *run, char **verdict)
{
    gw_results results;
    gw_results_init(&results);
    gw_status status = analyse(run, &GW_WHOLE_RUN, &results);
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
