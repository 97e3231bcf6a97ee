#include "analysis/follow/latest.h"

#include "analysis/policy.h"

enum {
    LOST_STEPS = 2,  /* at the two ends of a stretch */
    SEARCH_GAIN = 4, /* a search for longer steps takes a stretch at least so much longer */
    RENEWALS = 8,    /* a long stretch is judged so many times as it moves on */
};

typedef struct {
    gw_scope *scope;
    gw_live *live;
    const gw_selection *selection;
} judging;

static int64_t within_means(const gw_scope *scope, int64_t length)
{
    if (scope->rate * (double)length > scope->budget)
        length = (int64_t)(scope->budget / scope->rate);
    return gw_min(gw_max(length, gw_max(scope->least, scope->shortest)),
                  gw_policy.longest_followed);
}

int64_t gw_scope_length(const gw_scope *scope)
{
    return within_means(scope,
                        gw_max(gw_policy.follow_length, gw_policy.follow_steps * scope->step));
}

int64_t gw_scope_reach(const gw_scope *scope)
{
    return gw_max(2 * gw_scope_length(scope), within_means(scope, gw_policy.wide_length)) +
           gw_policy.quiet_standstill;
}

bool gw_is_well_founded(const gw_judgement *judgement)
{
    return judgement->steps >= gw_policy.fewest_followed;
}

static gw_status judge(const judging *j, int64_t from, gw_judgement **judgement)
{
    gw_stretch time = {from, j->live->last_work};
    return gw_judge(gw_live_clip(j->live, time.start, time.end), time, j->selection,
                    j->live->first->newest->trace.process.rank, judgement);
}

/* Of the latest rows, in kernels for each nanosecond. */
static double latest_rate(const gw_scope *scope, const gw_live *live)
{
    int64_t length = gw_max(gw_scope_length(scope), gw_policy.follow_length);
    return gw_live_weigh(live, live->last_work - length, live->last_work) / (double)length;
}

static void learn_step(gw_scope *scope, const gw_judgement *judgement)
{
    const gw_job_result *job = gw_result_row(&judgement->results, GW_R_JOB, 0);
    double step = fmax(judgement->tempo.step, scope->step_events * judgement->tempo.event);
    scope->step = step > 0 ? (int64_t)fmin(step, (double)gw_policy.longest_followed) : 0;
    int64_t unit = gw_max(scope->step, job->steady_ns / judgement->steps);
    scope->least = (gw_policy.fewest_followed + LOST_STEPS) * unit;
}

/* False if more time would not help, or would cost too much. */
static bool widen(const judging *j, gw_stretch time)
{
    const gw_live_process *first = j->live->first;
    double most =
        fmax(gw_policy.heaviest_followed, gw_policy.rank_weight * (double)j->live->processes.count);
    int64_t length = time.end - time.start;
    if (time.start < first->newest->trace.process.started + first->to_job ||
        length >= gw_policy.longest_followed ||
        2 * gw_live_weigh(j->live, time.start, time.end) > most)
        return false;
    j->scope->least = 2 * length;
    return gw_live_weigh(j->live, time.start - length, time.start) > 0;
}

static gw_status search_for_steps(const judging *j, const gw_judgement *latest)
{
    gw_scope *scope = j->scope;
    int64_t to = j->live->last_work, length = within_means(scope, gw_policy.wide_length);
    if (to < scope->next_search || length < SEARCH_GAIN * gw_policy.follow_length)
        return GW_OK;
    scope->next_search =
        to + gw_min(gw_max(to - scope->began, gw_policy.follow_length), gw_policy.wide_length);
    gw_judgement *wide = NULL;
    gw_status status = judge(j, to - length, &wide);
    if (status == GW_OK) {
        double events = wide->tempo.step / wide->tempo.event;
        bool is_longer = wide->tempo.step * (double)(gw_policy.fewest_steps + LOST_STEPS) >
                         (double)gw_policy.follow_length;
        scope->step_events = is_longer && events > 0 ? events : 0;
        learn_step(scope, latest);
    }
    gw_hold(&wide, NULL);
    return status;
}

static gw_status judge_recording(const judging *j, int64_t rather_from, gw_judgement **judgement)
{
    gw_scope *scope = j->scope;
    int64_t to = j->live->last_work, from = to - gw_scope_length(scope);
    bool is_short =
        rather_from > from && to - rather_from >= gw_max(scope->least, gw_policy.follow_interval);
    gw_status status = judge(j, is_short ? rather_from : from, judgement);
    if (status == GW_OK && is_short && !gw_is_well_founded(*judgement))
        status = judge(j, from, judgement);
    while (status == GW_OK && !gw_is_well_founded(*judgement) && widen(j, (*judgement)->time))
        status = judge(j, to - gw_scope_length(scope), judgement);
    if (status != GW_OK || !gw_is_well_founded(*judgement))
        return status;
    learn_step(scope, *judgement);
    return search_for_steps(j, *judgement);
}

/* A window of --watch is as long as the job's steps need, and is judged alone. */
static gw_status judge_window(const judging *j, gw_judgement **judgement)
{
    int64_t to = j->live->last_work, opened = j->live->opened;
    int64_t length = j->live->is_paused ? within_means(j->scope, gw_policy.longest_followed)
                                        : gw_scope_length(j->scope);
    gw_status status = judge(j, gw_max(opened, to - length), judgement);
    while (status == GW_OK && !gw_is_well_founded(*judgement) &&
           (*judgement)->time.start > opened && widen(j, (*judgement)->time))
        status = judge(j, gw_max(opened, to - j->scope->least), judgement);
    if (status == GW_OK && (*judgement)->steps > 0)
        learn_step(j->scope, *judgement);
    return status;
}

/* The follower may share a core with a rank. So a job that is costly to judge is left alone for a
 * while, as long as its rows come at the same rate: whatever held it back would lower that. */
static bool may_rest(const gw_scope *scope, const gw_live *live)
{
    double cost = scope->rate * (double)gw_scope_length(scope) / gw_policy.follow_weight;
    return live->horizon - scope->judged_at <
               gw_scale(gw_policy.longest_rest, fmin(1, cost / gw_policy.cheap_share)) &&
           fabs(log(latest_rate(scope, live) / scope->rate)) < log(gw_policy.balance_matters);
}

static bool is_due(const gw_scope *scope, const gw_live *live, bool is_in_doubt)
{
    int64_t length = gw_scope_length(scope);
    int64_t interval = gw_max(gw_policy.follow_interval, length / RENEWALS);
    bool is_watched = live->opened != GW_NULL;
    if (live->last_work <= gw_max(scope->judged_to, live->opened))
        return false;
    if (!live->is_alive || (is_watched && live->is_paused))
        return true;
    if (is_watched && live->last_work - live->opened < length + interval)
        return false;
    return live->horizon - scope->judged_at >= interval && (is_in_doubt || !may_rest(scope, live));
}

gw_status gw_judge_latest(gw_scope *scope, gw_live *live, const gw_selection *selection,
                          int64_t rather_from, gw_judgement **judgement)
{
    if (live->last_work == GW_NULL)
        return GW_OK;
    if (!scope->has_begun)
        *scope = (gw_scope){true, live->last_work, GW_NULL, live->horizon,
                            .next_search = live->last_work};
    if (!is_due(scope, live, rather_from != GW_NULL))
        return GW_OK;
    scope->judged_to = live->last_work;
    scope->judged_at = live->horizon;
    scope->rate = latest_rate(scope, live);
    scope->budget =
        fmin(gw_policy.follow_weight, gw_policy.rank_weight * (double)live->processes.count);
    scope->shortest =
        live->clocks.count > 1 ? gw_policy.shortest_across_hosts : gw_policy.shortest_followed;
    judging j = {scope, live, selection};
    return live->opened != GW_NULL ? judge_window(&j, judgement)
                                   : judge_recording(&j, rather_from, judgement);
}
