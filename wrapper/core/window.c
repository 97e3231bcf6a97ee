#include "wrapper/core/window.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "wrapper/core/parts.h"
#include "wrapper/core/schedule.h"
#include "wrapper/core/threads.h"

/* Recursive, as a part that is told of a switch may come upon the next. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct {
    atomic_bool is_on;
    /* The triggers, which are followed also before the wake. */
    atomic_bool profiler_started;
    _Atomic int64_t open_ranges, signals;
    _Atomic int64_t collectives; /* the most that a job-wide communicator has begun */
    _Atomic int64_t job_size, switches;
    atomic_bool is_far;
    _Atomic int64_t next_switch; /* that time alone will bring */
    _Atomic int64_t next_phase;  /* the count of collectives at which the phase may end */
    gw_bell timer;
    /* Under the lock. */
    bool is_awake, is_selected, is_closed_for_good, has_row, has_been_on, lacks_gpu;
    int64_t woke, first_on;
    gw_sample_schedule schedule;
    struct {
        int64_t collective, latest, length; /* with no `length`, none is planned */
    } plans[GW_PLANNERS];
    int64_t open_until; /* under --watch */
    int64_t due_since;  /* while the parts prepare for a window; or 0 */
} window;

bool gw_recorder_is_on(void)
{
    return atomic_load_explicit(&window.is_on, memory_order_acquire);
}

static bool is_among_collectives(int64_t begun)
{
    gw_ordinals wanted = gw_recorder_settings()->collectives;
    return begun > wanted.first && begun - 1 <= wanted.last;
}

static bool is_triggered(const gw_settings *settings)
{
    if (!settings->profile_from_start)
        return window.profiler_started;
    if (settings->nvtx_range)
        return window.open_ranges > 0;
    if (settings->signal != GW_NULL)
        return window.signals % 2 == 1;
    return settings->collectives.first == GW_NULL || is_among_collectives(window.collectives);
}

static int64_t later_by(int64_t time, int64_t duration)
{
    return time + gw_min(duration, GW_NEVER - time);
}

static int64_t opening_time(const gw_settings *settings)
{
    return later_by(window.woke, gw_known_or(settings->delay, 0));
}

static int64_t closing_time(const gw_settings *settings)
{
    return window.has_been_on ? later_by(window.first_on, gw_known_or(settings->duration, GW_NEVER))
                              : GW_NEVER;
}

static void record_switch(int64_t time, bool on)
{
    gw_window_row *row = gw_record_begin(GW_WINDOWS);
    if (!row)
        return;
    row->time = time;
    row->open = on && window.lacks_gpu ? 2 : on;
    gw_record_commit();
}

static gw_phase watch_phase(int64_t now)
{
    gw_phase phase = {.until_collectives = INT64_MAX};
    int64_t next = GW_NEVER;
    for (gw_planner i = 0; i < GW_PLANNERS; i++) {
        __typeof__(*window.plans) *plan = &window.plans[i];
        if (plan->length > 0 && (window.collectives > plan->collective || now >= plan->latest)) {
            window.open_until = gw_max(window.open_until, later_by(now, plan->length));
            plan->length = 0;
        }
        if (plan->length > 0) {
            phase.until_collectives = gw_min(phase.until_collectives, plan->collective + 1);
            next = gw_min(next, plan->latest);
        }
    }
    phase.on = now < window.open_until;
    window.is_far = !phase.on && window.plans[GW_BY_REQUEST].length == 0;
    next = phase.on ? gw_min(next, window.open_until) : next;
    phase.until_age = next == GW_NEVER ? GW_NEVER : next - window.woke;
    return phase;
}

static gw_phase current_phase(const gw_settings *settings, int64_t now)
{
    if (!gw_settings_have_rare_windows(settings))
        return (gw_phase){true, INT64_MAX, GW_NEVER};
    /* A collective that begins meanwhile must not be judged by the last phase's end. */
    window.next_phase = 0;
    if (settings->watch)
        return watch_phase(now);
    return gw_schedule_phase(&window.schedule, settings->sample, window.job_size == 1,
                             window.collectives, now - window.woke);
}

/* False, with nothing switched, if a window is due for which the parts have not been prepared. */
static bool decide(const gw_settings *settings, bool is_prepared)
{
    int64_t now = window.has_row || window.has_been_on ? gw_now() : window.woke;
    if (is_prepared && window.due_since)
        window.open_until = later_by(window.open_until, now - window.due_since);
    gw_phase phase = current_phase(settings, now);
    bool on = window.is_selected && !window.is_closed_for_good && is_triggered(settings) &&
              phase.on && now >= opening_time(settings) && now < closing_time(settings);
    window.due_since = on && !window.is_on && !is_prepared ? now : 0;
    if (window.due_since)
        return false;
    window.next_phase = phase.until_collectives;
    /* A trace is taken to be on until its first row. */
    if (on != (window.is_on || !window.has_row)) {
        record_switch(now, on);
        window.has_row = true;
    }
    if (on && !window.has_been_on) {
        window.has_been_on = true;
        window.first_on = now;
    }
    int64_t next = now < opening_time(settings) ? opening_time(settings) : closing_time(settings);
    next = gw_min(next > now ? next : GW_NEVER, later_by(window.woke, phase.until_age));
    if (atomic_exchange(&window.next_switch, next) != next)
        gw_bell_ring(&window.timer);
    if (atomic_exchange(&window.is_on, on) != on) {
        window.switches++;
        gw_parts_tell_window(on);
    }
    return true;
}

static bool try_deciding(bool is_prepared)
{
    pthread_mutex_lock(&lock);
    bool is_decided = !window.is_awake || decide(gw_recorder_settings(), is_prepared);
    pthread_mutex_unlock(&lock);
    return is_decided;
}

/* The parts prepare without the lock, for which the writer must never wait long. */
static void update(void)
{
    int saved = errno;
    if (!try_deciding(false) && !(gw_parts_prepare_window() && try_deciding(true))) {
        window.next_switch = gw_now() + GW_HEARTBEAT_INTERVAL;
    }
    errno = saved;
}

/* Not the writer's job: a stalled disk must not move the window. */
static void *keep_time(void *unused)
{
    (void)unused;
    for (;;) {
        uint32_t ticket;
        if (gw_bell_listen(&window.timer, window.next_switch, &ticket))
            gw_bell_answer(&window.timer, ticket);
        update();
    }
    return NULL;
}

void gw_window_set_identity(const gw_identity *identity)
{
    const gw_settings *settings = gw_recorder_settings();
    pthread_mutex_lock(&lock);
    bool is_first = !window.is_awake;
    window.is_awake = true;
    window.is_selected = identity->selected;
    window.woke = identity->started;
    window.job_size = identity->job.size;
    if (is_first && settings->watch)
        window.open_until = later_by(opening_time(settings), GW_SHORTEST_WINDOW);
    decide(settings, !gw_settings_have_rare_windows(settings) || is_first);
    pthread_mutex_unlock(&lock);
    if (!is_first)
        gw_bell_ring(&window.timer);
    if (is_first &&
        (settings->delay != GW_NULL || settings->duration != GW_NULL ||
         settings->signal != GW_NULL || gw_settings_have_rare_windows(settings)) &&
        !gw_thread_start("gpuwrap-window", keep_time, NULL))
        gw_record_note(GW_NOTE_WARNING, GW_NULL,
                       "no thread could be started, so --delay, --duration, --signal, --sample and "
                       "--watch do not work");
}

void gw_window_plan(gw_planner planner, gw_planned_window planned)
{
    pthread_mutex_lock(&lock);
    window.plans[planner].collective = gw_min(planned.collective, INT64_MAX - 1);
    window.plans[planner].latest = later_by(gw_now(), planned.patience);
    window.plans[planner].length = planned.length;
    window.is_far = window.is_far && planner != GW_BY_REQUEST;
    pthread_mutex_unlock(&lock);
    /* The caller writes the trace, and must not wait for the parts to switch. */
    gw_bell_ring(&window.timer);
}

bool gw_window_is_far(void)
{
    return window.is_far;
}

int64_t gw_window_collectives(void)
{
    return window.collectives;
}

int64_t gw_window_switches(void)
{
    return window.switches;
}

void gw_window_on_collective(int64_t members, int64_t ordinal)
{
    const gw_settings *settings = gw_recorder_settings();
    /* Of several job-wide communicators the busiest counts, which is the same on every rank. */
    if ((settings->collectives.first == GW_NULL && !gw_settings_have_rare_windows(settings)) ||
        members < window.job_size)
        return;
    int64_t begun = window.collectives;
    do
        if (ordinal < begun)
            return;
    while (!atomic_compare_exchange_weak(&window.collectives, &begun, ordinal + 1));
    if (ordinal + 1 >= window.next_phase ||
        is_among_collectives(begun) != is_among_collectives(ordinal + 1))
        update();
}

void gw_window_on_profiler_call(bool start)
{
    if (!gw_recorder_settings()->profile_from_start &&
        atomic_exchange(&window.profiler_started, start) != start)
        update();
}

void gw_window_on_range(const char *name, bool begin)
{
    const char *wanted = gw_recorder_settings()->nvtx_range;
    if (!wanted || !name || strcmp(name, wanted) != 0)
        return;
    if (begin ? window.open_ranges++ == 0 : --window.open_ranges == 0)
        update();
}

void gw_window_on_signal(void)
{
    window.signals++;
    gw_bell_ring(&window.timer);
}

void gw_window_lose_gpu(void)
{
    pthread_mutex_lock(&lock);
    window.lacks_gpu = true;
    if (window.is_on)
        record_switch(gw_now(), true);
    pthread_mutex_unlock(&lock);
}

void gw_window_close_for_good(void)
{
    pthread_mutex_lock(&lock);
    window.is_closed_for_good = true;
    update();
    pthread_mutex_unlock(&lock);
}

static const char *reason_for_staying_off(const gw_settings *settings)
{
    if (!window.is_selected)
        return "--ranks leaves it out";
    if (gw_now() < opening_time(settings))
        return "the program ended before --delay had passed";
    if (!settings->profile_from_start)
        return "the program did not call cudaProfilerStart(), which --profile-from-start off "
               "waits for";
    if (settings->nvtx_range)
        return "the program opened no NVTX range with the name given to --nvtx-range";
    if (settings->signal != GW_NULL)
        return "the signal given to --signal never came";
    if (settings->sample > 0)
        return "no window of --sample came after --delay";
    return "the job-wide communicator did not get to the collectives given to --collectives";
}

void gw_window_explain_if_unused(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (!window.has_been_on && !window.is_closed_for_good)
        gw_record_note(GW_NOTE_WARNING, GW_NULL, "nothing was recorded: %s",
                       reason_for_staying_off(gw_recorder_settings()));
    pthread_mutex_unlock(&lock);
}

void gw_window_forget(void)
{
    static const pthread_mutex_t unlocked = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    memcpy(&lock, &unlocked, sizeof lock);
    memset(&window, 0, sizeof window);
}
