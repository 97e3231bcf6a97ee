#include "analysis/history.h"

#include "analysis/load/progress.h"
#include "analysis/onsets.h"

enum {
    FINER_COUNT = 4, /* collectives are rare if calls move on so many times as often */
};

/* Collectives are the same on all ranks. Calls tell more where collectives are rare, or become so.
 */
static gw_status follow_progress(const gw_input *input, gw_history *history)
{
    gw_job_progress collectives, calls;
    gw_status status = gw_load_progress(input, &collectives, &calls);
    if (status == GW_OK) {
        gw_pace_history found[] = {gw_find_pace_history(&collectives.spans),
                                   gw_find_pace_history(&calls.spans)};
        bool by_calls = calls.spans.count > FINER_COUNT * collectives.spans.count
                            ? !gw_shows_more(&found[0], &found[1])
                            : gw_shows_more(&found[1], &found[0]);
        const gw_windows *windows = by_calls ? &calls.windows : &collectives.windows;
        gw_pace_history_free(&found[!by_calls]);
        history->pace = found[by_calls];
        gw_extend_pace_history(&history->pace, windows);
        history->groups = gw_weigh_windows(windows, &history->pace,
                                           input->devices.count ? gw_policy.window_cost_with_gpus
                                                                : gw_policy.window_cost);
    }
    gw_job_progress_free(&collectives);
    gw_job_progress_free(&calls);
    return status;
}

gw_status gw_plan_run(gw_subject *subject, const gw_input *selected)
{
    gw_history *history = subject->history;
    gw_status status = selected->is_latest ? GW_OK : follow_progress(selected, history);
    gw_stretches parts = {0};
    GW_EACH (group, &history->groups)
        gw_push(&parts, group->time);
    if (status == GW_OK)
        status = gw_plan_segments(selected, &parts, &subject->segments);
    free(parts.items);
    return status;
}

static void list_steps(const gw_summary *summary, gw_spans *spans)
{
    GW_EACH_SUM (steps, summary, step)
        if (steps->sum.judged && !steps->sum.is_stretch &&
            (spans->count == 0 || steps->sum.start >= spans->items[spans->count - 1].end))
            gw_spans_add(spans, (gw_span){steps->sum.start, steps->sum.start + steps->sum.time,
                                          steps->sum.time, steps->sum.count});
}

static gw_status follow_records(const gw_input *input, const gw_summary *summary,
                                gw_history *history)
{
    gw_run_figures figures = gw_summary_figures(summary);
    gw_spans spans = {0};
    gw_status status = GW_OK;
    history->source =
        gw_ratio(figures.step_time, figures.judged_time) >= gw_policy.most_of_the_run ||
                input->range
            ? GW_BY_STEPS
            : GW_BY_OPERATIONS;
    if (history->source == GW_BY_STEPS) {
        list_steps(summary, &spans);
    } else {
        gw_input selected =
            gw_input_narrow(input, (gw_segment){0}, (gw_stretch){INT64_MIN, INT64_MAX});
        status = gw_load_operation_spans(&selected, gw_choose_typical_rank(input), &spans);
    }
    gw_pace_history_free(&history->pace);
    history->pace = gw_find_pace_history(&spans);
    free(spans.items);
    return status;
}

gw_status gw_find_slowdowns(const gw_subject *subject, const gw_summary *summary,
                            const gw_analysis *held)
{
    gw_history *history = subject->history;
    if (subject->input.is_latest)
        return GW_OK;
    if (history->pace.periods.count == 0 &&
        follow_records(&subject->input, summary, history) != GW_OK)
        return GW_FAILED;
    return subject->input.aligned ? gw_examine_onsets(subject, summary, held) : GW_OK;
}

void gw_history_free(gw_history *history)
{
    GW_EACH (slowdown, &history->slowdowns)
        gw_slowdown_free(slowdown);
    free(history->slowdowns.items);
    free(history->groups.items);
    gw_pace_history_free(&history->pace);
}
