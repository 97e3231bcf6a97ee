#include "analysis/follow/state.h"

#include "analysis/policy.h"
#include "base/rank_list.h"

typedef struct {
    gw_job_state *state;
    gw_live *live;
    const gw_selection *selection;
    gw_news *news;
} update;

gw_job_state gw_job_state_make(gw_conditions conditions, int64_t hold)
{
    return (gw_job_state){.steps_began = INT64_MAX,
                          .next_standstill_check = GW_NULL,
                          .tempo = GW_NO_TEMPO,
                          .slowdown = NAN,
                          .told.told = GW_NO_TEMPO,
                          .alarm = {conditions, .hold = hold}};
}

void gw_job_state_free(gw_job_state *state)
{
    gw_hold(&state->latest, NULL);
    gw_hold(&state->doubt, NULL);
    gw_hold(&state->verdict.shown, NULL);
    gw_hold(&state->verdict.candidate, NULL);
    gw_hold(&state->standstill, NULL);
    free(state->counts.items);
    gw_late_search_free(&state->lateness);
    free(state->habits.all.items);
    gw_alarm_clear(&state->alarm);
}

static gw_judgement *with_pace(const gw_job_state *state, gw_judgement *judgement)
{
    gw_job_result *job = gw_result_row(&judgement->results, GW_R_JOB, 0);
    gw_comparison_result *comparison = gw_result_row(&judgement->results, GW_R_COMPARISON, 0);
    job->step_ns = isnan(state->tempo.step) ? GW_NULL : llrint(state->tempo.step);
    comparison->slowdown = state->slowdown;
    return judgement;
}

gw_judgement *gw_job_state_verdict(const gw_job_state *state)
{
    gw_judgement *judgement = state->standstill ? state->standstill : state->verdict.shown;
    return judgement ? with_pace(state, judgement) : NULL;
}

/* That is taken to last, from the first steps, as long as a condition must hold. */
static bool is_start_up(const gw_job_state *state, gw_stretch time)
{
    return time.start - state->steps_began < state->alarm.hold;
}

/* A job that has ended is not worth stopping. */
static void observe(const update *u, gw_observed seen)
{
    gw_job_state *state = u->state;
    if (is_start_up(state, seen.time) || state->phase == GW_OTHER_PHASE || !u->live->is_alive ||
        u->news->tripped)
        return;
    seen.results = &with_pace(state, state->latest)->results;
    u->news->tripped = gw_alarm_observe(&state->alarm, &seen);
}

static void take_tempo(const update *u, gw_stretch time, gw_tempo tempo)
{
    gw_job_state *state = u->state;
    state->steps_began = gw_min(state->steps_began, time.start);
    state->tempo = tempo;
    state->slowdown = gw_tempo_ratio(tempo, gw_past_usual(&state->past)) - 1;
    if (state->phase != GW_OTHER_PHASE)
        gw_past_add(&state->past, time, tempo);
    if (isnan(state->told.told.event) && state->verdict.shown)
        state->told.told = tempo;
    u->news->slowed = gw_settle_tempo(&state->told, time, tempo);
}

/* A rank that is late again and again, as for every tenth batch, has a habit instead. */
static bool is_hiccup(const gw_judgement *judgement)
{
    const gw_results *results = &judgement->results;
    return gw_pattern_is(judgement, "occasional") &&
           (gw_result_count(results, GW_R_CULPRITS) == 0 ||
            ((gw_culprit_result *)gw_result_row(results, GW_R_CULPRITS, 0))->late_steps <
                gw_policy.fewest_followed);
}

/* A line about the verdict tells the step too. */
static void settle(const update *u, gw_judgement *judgement, bool is_last)
{
    gw_job_state *state = u->state;
    bool may_pass = state->verdict.shown && is_hiccup(judgement);
    if (!gw_settle_verdict(&state->verdict, judgement, is_last && !may_pass))
        return;
    u->news->verdict = true;
    u->news->slowed = NAN;
    state->told = (gw_settled_tempo){.told = state->tempo};
}

static void take_judgement(const update *u, gw_judgement *judgement)
{
    gw_job_state *state = u->state;
    gw_stretch time = judgement->time;
    bool is_watched = u->live->opened != GW_NULL;
    state->steps_began = gw_min(state->steps_began, time.start);
    state->phase = gw_habits_add(&state->habits, &judgement->results,
                                 time.end - (state->latest ? state->latest->time.end : time.start));
    if (state->phase == GW_NEW_WORK)
        state->past = (gw_past){0};
    if (state->latest && state->latest->time.end < u->live->opened)
        state->is_repeated =
            !is_start_up(state, time) && gw_verdicts_agree(state->latest, judgement);
    gw_hold(&state->latest, judgement);
    gw_hold(&state->doubt, NULL);
    state->is_unseen = false;
    if (is_watched)
        state->tempo = judgement->tempo; /* not for the past, since a window slows the job */
    else
        take_tempo(u, time, judgement->tempo);
    settle(u, judgement,
           u->live->is_alive ? is_watched && u->live->is_paused : !state->verdict.shown);
    observe(u, (gw_observed){.time = time, .shows_pace = !is_watched, .shows_rest = true});
}

static gw_status judge_latest(const update *u)
{
    gw_job_state *state = u->state;
    gw_judgement *judgement = NULL;
    int64_t from = state->verdict.candidate ? state->verdict.since : GW_NULL;
    gw_status status = gw_judge_latest(&state->scope, u->live, u->selection, from, &judgement);
    if (status == GW_OK && judgement) {
        /* No more steps will come to a window that has closed. */
        bool is_all = (u->live->opened != GW_NULL && u->live->is_paused) || !u->live->is_alive;
        if (gw_is_well_founded(judgement) ||
            (is_all && judgement->steps > 0 && !gw_verdict_is(judgement, GW_VERDICT_UNKNOWN)))
            take_judgement(u, judgement);
        else if (!state->latest)
            gw_hold(&state->doubt, judgement);
    }
    gw_hold(&judgement, NULL);
    /* Under --sample, the next window may be minutes away. */
    if (state->verdict.candidate && u->live->is_paused &&
        u->live->horizon - u->live->last_work >= gw_policy.follow_length)
        settle(u, state->verdict.candidate, true);
    return status;
}

/* One window may blame a rank by chance. So between windows its verdict counts only while the job
 * is about as slow as it was then, and if that is slower than usual or the window before agreed. */
static bool verdict_lasts(const gw_job_state *state, double against_window)
{
    double gain = fmax(sqrt(gw_verdict_of(state->latest)->speedup), gw_policy.balance_matters);
    return against_window * gain > 1 && !is_hiccup(state->latest) &&
           (state->is_repeated || 1 + state->slowdown >= fmax(gain, gw_policy.pace_change));
}

/* A window need not come, as when the job's pace has always been uneven. */
static void find_late(const update *u, int64_t length)
{
    const gw_live_process *late =
        gw_find_late(&u->state->lateness, u->live, length, &u->news->late_by);
    const char *named =
        u->state->verdict.shown ? gw_verdict_of(u->state->verdict.shown)->ranks : NULL;
    if (late && !(named && gw_rank_list_has(named, late->newest->trace.process.rank)))
        u->news->late = late;
}

static void follow_progress(const update *u, int64_t length)
{
    gw_job_state *state = u->state;
    const gw_live_process *first = u->live->first;
    const gw_progress_row *row = &first->newest->progress;
    if (first->newest->window.open != 0 || row->calls < 0) {
        state->counts.count = 0;
        return;
    }
    gw_stretch time;
    gw_tempo tempo = GW_NO_TEMPO;
    if (!gw_count_calls(&state->counts,
                        (gw_call_count){first->newest->progressed + first->to_job, row->calls},
                        length, &time, &tempo.event))
        return;
    double ratio = state->latest ? tempo.event / state->latest->tempo.event : NAN;
    tempo.step = state->latest ? state->latest->tempo.step * ratio : NAN;
    take_tempo(u, time, tempo);
    state->is_unseen = !(ratio <= gw_policy.overhead_matters);
    if (!state->is_unseen)
        observe(u, (gw_observed){.time = time,
                                 .shows_pace = true,
                                 .shows_rest = true,
                                 .is_over = !verdict_lasts(state, ratio)});
}

static void take_standstill(const update *u, gw_judgement *judgement)
{
    gw_job_state *state = u->state;
    gw_judgement *before = state->standstill;
    if (before && !judgement)
        u->news->stood_still = gw_stuck_time(before);
    u->news->standstill = judgement && !(before && gw_verdicts_agree(before, judgement));
    bool hangs = judgement && gw_verdict_is(judgement, GW_VERDICT_HANG);
    if (hangs != (before && gw_verdict_is(before, GW_VERDICT_HANG)))
        gw_alarm_clear(&state->alarm);
    gw_hold(&state->standstill, judgement);
    if (hangs)
        u->news->tripped =
            gw_alarm_observe(&state->alarm, &(gw_observed){&judgement->results, judgement->time,
                                                           .shows_rest = true});
}

static gw_status check_standstill(const update *u)
{
    gw_job_state *state = u->state;
    if (!gw_may_stand_still(&state->scope, u->live)) {
        bool goes_on = false;
        GW_EACH (process, &u->live->processes)
            goes_on |= process->is_running && process->works;
        if (goes_on)
            take_standstill(u, NULL);
        return GW_OK;
    }
    if (u->live->now < state->next_standstill_check)
        return GW_OK;
    state->next_standstill_check = u->live->now + gw_policy.follow_length;
    gw_judgement *judgement = NULL;
    gw_status status = gw_judge_ends(&state->scope, u->live, u->selection, &judgement);
    if (status == GW_OK)
        take_standstill(u, gw_stuck_time(judgement) > 0 ? judgement : NULL);
    gw_hold(&judgement, NULL);
    return status;
}

gw_status gw_job_state_update(gw_job_state *state, gw_live *live, const gw_selection *selection,
                              gw_news *news)
{
    update u = {state, live, selection, news};
    *news = (gw_news){.slowed = NAN};
    if (!live->first)
        return GW_OK;
    gw_status status = live->is_alive ? check_standstill(&u) : GW_OK;
    if (status != GW_OK || state->standstill)
        return status;
    status = judge_latest(&u);
    if (status != GW_OK || live->opened == GW_NULL || news->tripped)
        return status;
    int64_t length = gw_max(gw_policy.follow_length, gw_policy.follow_steps * state->scope.step);
    follow_progress(&u, length);
    find_late(&u, length);
    return GW_OK;
}
