#include "analysis/follow/follow.h"

#include "analysis/follow/screen.h"
#include "analysis/follow/words.h"
#include "analysis/policy.h"
#include "analysis/report/output.h"
#include "analysis/report/phrase.h"
#include "merge/growth.h"

/* Looks come a little more often than heartbeats, but a file system is asked for no more than a
 * thousand files a second. */
#define BETWEEN_LOOKS (200 * GW_MILLISECOND)
#define FOR_A_FILE GW_MILLISECOND
/* After a job that did not end well, or had ended before, another attempt may be about to start. */
#define LINGER (3 * GW_SECOND)
/* gpuwrap --force clears a folder before the program has started. */
#define LINGER_IF_EMPTY (60 * GW_SECOND)

typedef struct {
    const gw_follow_request *request;
    gw_live live;
    gw_job_state state;
    gw_screen screen;
    int64_t attempt;              /* that the state is of */
    int64_t alive_at, written_at; /* on the monotonic clock */
    int64_t forfeited; /* of its share of CPU time since the host started, what it may not use */
    size_t silent_count;
    int64_t silent_since; /* there have been so many */
    bool has_told_job, has_told_any_job, has_told_doubt, has_told_silence, was_alive, is_over;
} follower;

static void tell(follower *f, char *line)
{
    gw_screen_tell(&f->screen, line);
    f->written_at = GW_NULL;
}

static void notice_attempt(follower *f)
{
    if (f->attempt != f->live.attempt) {
        gw_job_state_free(&f->state);
        f->state = gw_job_state_make(f->request->conditions, f->request->hold);
        f->attempt = f->live.attempt;
        f->has_told_job = f->has_told_doubt = f->has_told_silence = false;
    }
    /* Until MPI has started, a process may take itself for a job of its own. */
    if (f->has_told_job || f->live.last_work == GW_NULL)
        return;
    tell(f, gw_job_line(&f->live, f->has_told_any_job));
    f->has_told_job = f->has_told_any_job = true;
}

/* Ranks that stop together fall silent over a few looks. */
static void notice_silence(follower *f, int64_t now)
{
    gw_numbers silent = gw_silent_ranks(&f->live);
    if (silent.count != f->silent_count)
        f->silent_since = now;
    f->silent_count = silent.count;
    if (silent.count && !f->has_told_silence && f->live.is_alive &&
        now - f->silent_since >= gw_policy.follow_interval) {
        tell(f, gw_silence_line(&f->live, &silent));
        f->has_told_silence = true;
    } else if (!silent.count && f->has_told_silence) {
        tell(f, gw_copy_text("resumed: No rank is silent any more."));
        f->has_told_silence = false;
    }
    free(silent.items);
}

static void tell_news(follower *f, const gw_news *news)
{
    const gw_job_state *state = &f->state;
    if (news->stood_still)
        tell(f, gw_format("resumed: The job goes on, after standing still for over %s.",
                          gw_show_duration(news->stood_still).text));
    if (news->verdict || news->standstill)
        tell(f, gw_verdict_line(gw_job_state_verdict(state)));
    if (news->late)
        tell(f, gw_late_line(news->late, news->late_by));
    if (!isnan(news->slowed))
        tell(f, gw_pace_line(state, news->slowed));
    if (state->doubt && !f->has_told_doubt &&
        f->live.now - state->scope.began >= gw_policy.alarm_after) {
        char *why = gw_doubt_line(state->doubt);
        tell(f, gw_format("unknown: %s", why));
        free(why);
        f->has_told_doubt = true;
    }
}

typedef struct {
    gw_report report;
    const follower *follower;
} report_of_follower;

static gw_status render_panel(FILE *out, const gw_report *report)
{
    const follower *f = ((const report_of_follower *)report)->follower;
    char *panel = gw_panel(&f->state, &f->live, report, GW_PAGE_WIDTH);
    fputs(panel + 1, out);
    free(panel);
    return GW_OK;
}

static gw_status write_output(const follower *f)
{
    const gw_live *live = &f->live;
    const gw_judgement *judgement = gw_job_state_verdict(&f->state);
    const char *key = live->first ? live->first->newest->trace.job : NULL;
    gw_numbers silent = gw_silent_ranks(live);
    gw_following following = {
        .key = key ? key : live->folder,
        .is_running = live->is_alive && !f->is_over,
        .age = judgement && live->first ? gw_max(0, live->now - judgement->time.end) : GW_NULL,
        .still_for = f->state.standstill ? gw_stuck_time(f->state.standstill) : 0,
        .silent = (int64_t)silent.count};
    free(silent.items);
    gw_results none;
    gw_results_init(&none);
    report_of_follower own = {f->request->report, f};
    own.report.following = &following;
    own.report.results = judgement ? &judgement->results : &none;
    own.report.colour = false;
    gw_renderer *render = f->request->render;
    gw_status status =
        gw_report_write(&own.report, render == gw_render_text ? render_panel : render);
    gw_results_free(&none);
    return status;
}

static gw_status show(follower *f, int64_t now)
{
    size_t width = gw_screen_width();
    gw_screen_show(&f->screen,
                   width ? gw_panel(&f->state, &f->live, &f->request->report, width) : NULL);
    if (!f->request->report.output ||
        (f->written_at != GW_NULL && now - f->written_at < gw_policy.follow_interval))
        return GW_OK;
    f->written_at = now;
    return write_output(f);
}

static gw_status raise_alarm(follower *f, const gw_condition *condition)
{
    gw_job_state *state = &f->state;
    gw_judgement *judgement = state->standstill ? state->standstill : state->latest;
    if (!state->standstill && gw_settle_verdict(&state->verdict, judgement, true))
        tell(f, gw_verdict_line(gw_job_state_verdict(state)));
    gw_status status = show(f, gw_time_on(CLOCK_MONOTONIC));
    fflush(stdout);
    gw_condition_check(condition, &judgement->results, &(bool){false});

    gw_verdict_result *verdict = gw_verdict_of(judgement);
    char *lasting = gw_alarm_culprits(&state->alarm, &judgement->results);
    free(verdict->ranks);
    verdict->ranks = lasting;
    gw_report hosts = {.results = &judgement->results, .output = f->request->hosts_file};
    return hosts.output ? gw_report_write(&hosts, gw_render_hosts) : status;
}

/* A job that was killed may have hung until then. */
static gw_status conclude(follower *f)
{
    gw_judgement *last = NULL;
    gw_status status = GW_OK;
    if (f->live.first && !gw_ended_well(&f->live))
        status = gw_judge_ends(&f->state.scope, &f->live, &f->request->report.selection, &last);
    bool hung = status == GW_OK && last && gw_verdict_is(last, GW_VERDICT_HANG);
    if (hung && !(f->state.standstill && gw_verdicts_agree(f->state.standstill, last)))
        tell(f, gw_verdict_line(last));
    gw_hold(&f->state.standstill, hung ? last : NULL);
    gw_hold(&last, NULL);
    tell(f, gw_ending_line(&f->live));
    return status;
}

static bool is_over(follower *f, int64_t now)
{
    const gw_live *live = &f->live;
    f->was_alive |= live->is_alive;
    if (live->is_alive || !live->attempt || f->alive_at == GW_NULL)
        f->alive_at = now;
    if (live->is_alive || !live->attempt)
        return false;
    if (!live->processes.count)
        return now - f->alive_at >= LINGER_IF_EMPTY;
    return (f->was_alive && gw_ended_well(live)) || now - f->alive_at >= LINGER;
}

static gw_status look(follower *f, bool *holds)
{
    gw_news news;
    if (gw_live_look(&f->live, gw_scope_reach(&f->state.scope)) != GW_OK)
        return GW_FAILED;
    int64_t now = gw_time_on(CLOCK_MONOTONIC);
    notice_attempt(f);
    notice_silence(f, now);
    if (gw_job_state_update(&f->state, &f->live, &f->request->report.selection, &news) != GW_OK)
        return GW_FAILED;
    tell_news(f, &news);
    if ((*holds = news.tripped != NULL))
        return raise_alarm(f, news.tripped);
    f->is_over = is_over(f, now);
    return f->is_over && conclude(f) != GW_OK ? GW_FAILED : show(f, now);
}

static int64_t time_to_next_look(follower *f, int64_t began)
{
    int64_t now = gw_time_on(CLOCK_MONOTONIC);
    int64_t period = gw_max(BETWEEN_LOOKS, (int64_t)f->live.processes.count * FOR_A_FILE);
    int64_t earned = gw_scale(now, gw_policy.core_share) - gw_time_on(CLOCK_PROCESS_CPUTIME_ID);
    if (!f->live.is_beside || f->forfeited < earned - gw_policy.saved_time)
        f->forfeited = earned - gw_policy.saved_time;
    return gw_max(began + period - now, gw_scale(f->forfeited - earned, 1 / gw_policy.core_share));
}

gw_status gw_follow(const gw_follow_request *request, bool *holds)
{
    follower f = {request,
                  .live.folder = request->folder,
                  .state = gw_job_state_make(request->conditions, request->hold),
                  .alive_at = GW_NULL,
                  .written_at = GW_NULL,
                  .forfeited = GW_NULL};
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); /* so that a panel does not flicker */
    gw_status status = GW_OK;
    while (status == GW_OK && !f.is_over && !*holds) {
        int64_t began = gw_time_on(CLOCK_MONOTONIC);
        status = look(&f, holds);
        if (status == GW_OK)
            status = gw_screen_wait(f.is_over || *holds ? 0 : time_to_next_look(&f, began));
    }
    free(f.screen.panel);
    gw_job_state_free(&f.state);
    gw_live_free(&f.live);
    return status;
}
