#include "analysis/analysis.h"

#include "analysis/history.h"
#include "analysis/load/paths.h"
#include "analysis/long_run.h"
#include "analysis/report/measurement_text.h"
#include "analysis/summary/survey.h"
#include "team/team.h"

static gw_status sum_up_and_tabulate(const gw_subject *subject, gw_analysis *a)
{
    const gw_stretches *judged = &a->steps.judged;
    gw_stretch inner = a->model.span;
    if (judged->count)
        inner = (gw_stretch){judged->items->start, judged->items[judged->count - 1].end};
    gw_numbers bins = gw_make_bins(a->model.span, inner, a->model.ranks.count, &a->steps);
    gw_summary summary = gw_summary_empty();
    gw_evidence e = gw_evidence_of(a);
    gw_survey(&summary, &e, &a->diagnosis, &bins);
    gw_survey_hiccups(&summary, &e, &a->diagnosis);
    gw_status status = a->diagnosis.judged ? gw_survey_critical_path(&summary, &e, 1) : GW_OK;
    if (status == GW_OK)
        status = gw_survey_mpi_calls(&summary, &a->part, &a->model);
    gw_summary_sort(&summary);
    a->summary = &summary;
    a->bins = &bins;
    a->whole = &a->diagnosis;
    if (status == GW_OK)
        status = gw_find_slowdowns(subject, &summary, a);
    GW_EACH (group, &subject->history->groups)
        subject->history->represented += group->stands_for;
    gw_judge_history(subject->history, &a->diagnosis);
    if (status == GW_OK)
        status = gw_examine_ending(a, &summary, &a->hang);
    if (status == GW_OK)
        status = gw_tabulate_segment(a);
    if (status == GW_OK)
        status = gw_tabulate(a);
    gw_hang_free(&a->hang);
    gw_summary_free(&summary);
    free(bins.items);
    return status;
}

static gw_status analyse_in_one_piece(gw_subject *subject)
{
    gw_analysis a;
    gw_status status = gw_examine(subject, 0, &a);
    if (status == GW_OK && gw_traced_replays_mislead(a.steps.unjudged)) {
        subject->input.judges_all_replays = true;
        gw_analysis_free(&a);
        status = gw_examine(subject, 0, &a);
    }
    if (status == GW_OK)
        status = gw_examine_causes(&a, NULL, NULL);
    if (status == GW_OK)
        status = sum_up_and_tabulate(subject, &a);
    gw_analysis_free(&a);
    return status;
}

static gw_status analyse(gw_run *run, const gw_selection *selection, gw_results *results)
{
    gw_history history = {0};
    gw_subject subject = {.history = &history, .results = results};
    gw_status status = gw_input_load_by_gpu(&subject.input, run, selection);
    if (status == GW_OK)
        status = gw_load_call_tree(&subject.input);
    gw_input selected =
        gw_input_narrow(&subject.input, (gw_segment){0}, (gw_stretch){INT64_MIN, INT64_MAX});
    if (status == GW_OK)
        status = gw_find_names(&selected, &subject.names);
    if (status == GW_OK)
        status = gw_plan_run(&subject, &selected);
    status = gw_team_agree(status);
    if (status == GW_OK)
        status = gw_examine_links(&subject);
    if (status == GW_OK && subject.segments.all.count > 1)
        status = gw_analyse_long_run(&subject);
    else if (status == GW_OK && gw_team_leads())
        status = analyse_in_one_piece(&subject);
    free(subject.segments.all.items);
    gw_history_free(&history);
    gw_links_free(&subject.links);
    gw_names_free(&subject.names);
    gw_input_free(&subject.input);
    return status;
}

gw_status gw_analysis_results(gw_run *run, const gw_selection *selection, gw_results *results)
{
    if (selection->from == GW_NULL && selection->to == GW_NULL && !selection->range &&
        !selection->ranks && !selection->step_at && !selection->collective_kernels &&
        !selection->is_latest) {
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
    if (status == GW_OK && gw_team_leads())
        status = gw_results_store(&results, run);
    if (status == GW_OK && gw_team_leads()) {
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
