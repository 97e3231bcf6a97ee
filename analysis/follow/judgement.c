#include "analysis/follow/judgement.h"

#include <string.h>

#include "analysis/baseline/ledger.h"
#include "merge/merge.h"

/* Counts the steady steps, and gives the time from the first to the last. */
static gw_stretch find_steady_time(gw_judgement *j)
{
    gw_stretch steady = {GW_NULL, GW_NULL};
    for (size_t i = 0; i < gw_result_count(&j->results, GW_R_STEPS); i++) {
        const gw_step_result *step = gw_result_row(&j->results, GW_R_STEPS, i);
        if (step->steady != 1)
            continue;
        j->steps += step->count;
        steady.start = gw_known_or(steady.start, step->start);
        steady.end = step->start + step->count * step->duration_ns;
    }
    return steady;
}

/* The calls that `progress` counted in that time; NaN without such rows. Both ends are the ends of
 * steps, so it does not matter where in a step the calls come. */
static gw_status count_calls(gw_run *run, int64_t rank, gw_stretch time, double *calls)
{
    const int64_t ends[] = {time.start, time.end};
    double counts[] = {NAN, NAN};
    gw_progress_row before = {.time = GW_NULL};
    gw_cursor *cursor =
        gw_cursor_open(run, GW_PROGRESS, gw_run_rank_rows(run, GW_PROGRESS, rank), GW_ALL_COLUMNS);
    for (const gw_progress_row *row; (row = gw_cursor_next(cursor)); before = *row)
        for (size_t i = 0; i < GW_COUNT_OF(ends) && before.time != GW_NULL; i++)
            if (row->process == before.process && before.time < ends[i] && ends[i] <= row->time)
                counts[i] = (double)before.calls +
                            ((double)row->calls - (double)before.calls) *
                                gw_ratio(ends[i] - before.time, row->time - before.time);
    *calls = counts[1] - counts[0];
    return gw_cursor_close(cursor);
}

/* The recorded time for each operation, or without any for each kernel. */
static double time_for_an_event(const gw_results *results)
{
    int64_t operations = 0, kernels = 0, time = 0;
    for (size_t i = 0; i < gw_result_count(results, GW_R_OPERATION_KINDS); i++)
        operations +=
            ((gw_operation_kind_result *)gw_result_row(results, GW_R_OPERATION_KINDS, i))->count;
    for (size_t i = 0; i < gw_result_count(results, GW_R_RANKS); i++)
        kernels +=
            gw_known_or(((gw_rank_result *)gw_result_row(results, GW_R_RANKS, i))->kernels, 0);
    for (size_t i = 0; i < gw_result_count(results, GW_R_LEDGER); i++) {
        const gw_ledger_result *row = gw_result_row(results, GW_R_LEDGER, i);
        time += i == GW_NOT_RECORDED ? 0 : gw_known_or(row->time_ns, 0);
    }
    return gw_ratio(time, operations ? operations : kernels);
}

static gw_status measure(gw_judgement *j, gw_run *run, int64_t rank)
{
    const gw_job_result *job = gw_result_row(&j->results, GW_R_JOB, 0);
    gw_stretch steady = find_steady_time(j);
    j->tempo.step = gw_ratio(job->step_ns, 1);
    if (gw_run_rows(run, GW_PROGRESS).count == 0) {
        j->tempo.event = time_for_an_event(&j->results);
        return GW_OK;
    }
    double calls = NAN;
    gw_status status = j->steps ? count_calls(run, rank, steady, &calls) : GW_OK;
    j->tempo.event = calls > 0 ? (double)(steady.end - steady.start) / calls : NAN;
    return status;
}

/* --step-at may name what a stretch lacks, as during start-up. */
static gw_status analyse(gw_judgement *j, gw_run *run, const gw_selection *selection, int64_t rank)
{
    gw_status status = gw_analysis_results(run, selection, &j->results);
    if (status != GW_USAGE)
        return status == GW_OK ? measure(j, run, rank) : status;
    j->refusal = gw_copy_text(gw_error_message());
    gw_results_free(&j->results);
    gw_results_init(&j->results);
    return GW_OK;
}

gw_status gw_judge(gw_traces clips, gw_stretch time, const gw_selection *selection, int64_t rank,
                   gw_judgement **judgement)
{
    gw_run *run = NULL;
    gw_excerpt shared;
    if (gw_merge_clips(clips, &run, &shared) != GW_OK)
        return GW_FAILED;
    gw_judgement *j = gw_allocate(1, sizeof *j);
    *j = (gw_judgement){.time = time, .tempo = GW_NO_TEMPO};
    gw_results_init(&j->results);
    gw_hold(judgement, j);

    gw_selection part = *selection;
    part.is_latest = true;
    part.from = shared.to ? shared.from : GW_NULL;
    part.to = shared.to ? shared.to : GW_NULL;
    gw_status status = !shared.to || shared.from < shared.to ? analyse(j, run, &part, rank) : GW_OK;
    gw_run_close(run);
    return status;
}

void gw_hold(gw_judgement **holder, gw_judgement *judgement)
{
    gw_judgement *held = *holder;
    *holder = judgement;
    if (judgement)
        judgement->holders++;
    if (!held || --held->holders > 0)
        return;
    gw_results_free(&held->results);
    free(held->refusal);
    free(held);
}

bool gw_verdict_is(const gw_judgement *judgement, gw_verdict kind)
{
    const char *name = gw_verdict_of(judgement)->kind;
    return name && strcmp(name, gw_verdict_names[kind]) == 0;
}

bool gw_pattern_is(const gw_judgement *judgement, const char *pattern)
{
    const char *name = gw_verdict_of(judgement)->pattern;
    return name && strcmp(name, pattern) == 0;
}
