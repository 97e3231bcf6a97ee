/* The thread that takes the samples. */
#include "wrapper/stacks/stacks.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/sampler.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/trace.h"
#include "wrapper/stacks/budget.h"
#include "wrapper/stacks/new_sites.h"
#include "wrapper/stacks/sites.h"
#include "wrapper/stacks/task.h"
#include "wrapper/stacks/timers.h"
#include "wrapper/stacks/watch.h"

#define FIRST_STANDSTILL GW_SECOND
#define LONGEST_BETWEEN_STANDSTILLS (16 * GW_SECOND)
/* While recording is off there is no telling whether work goes on. */
#define BETWEEN_STANDSTILLS_WHILE_OFF (4 * GW_SECOND)
#define LAST_FLUSH_PATIENCE (900 * GW_MILLISECOND)

static struct {
    gw_bell bell;
    bool has_native;
    atomic_bool is_over;
    int64_t started, last_flush, last_standstill;
} sampler;

static bool is_standstill_due(int64_t now)
{
    int64_t since = gw_max(gw_trace_progress().last_work, sampler.started);
    int64_t longest =
        gw_recorder_sees_work() ? LONGEST_BETWEEN_STANDSTILLS : BETWEEN_STANDSTILLS_WHILE_OFF;
    int64_t wait = gw_min(gw_max(sampler.last_standstill - since, FIRST_STANDSTILL), longest);
    return now >= gw_max(since, sampler.last_standstill) + wait;
}

/* Returns the usual time until the next round. */
static int64_t take_round(int64_t now, bool flushes)
{
    bool is_on = gw_recorder_is_on() && !sampler.is_over;
    gw_modules_update();
    gw_sites_each_new_thread(gw_watch_add);
    gw_new_sites_resolve();
    int64_t period = gw_known_or(gw_watch_look(is_on), GW_HEARTBEAT_INTERVAL);
    if (flushes || now - sampler.last_flush >= GW_HEARTBEAT_INTERVAL) {
        sampler.last_flush = now;
        gw_watch_flush();
        gw_timers_check();
    }
    if (!sampler.is_over && is_standstill_due(now)) {
        sampler.last_standstill = now;
        gw_watch_standstill();
        period = GW_SAMPLE_PERIOD;
    }
    return gw_frames_record() ? period : GW_SAMPLE_PERIOD;
}

static void sample_until_over(void)
{
    gw_budget budget = {0};
    for (int64_t next = 0, cpu = gw_budget_clock();;) {
        uint32_t ticket;
        bool is_asked = gw_bell_listen(&sampler.bell, next, &ticket), is_last = sampler.is_over;
        int64_t now = gw_now();
        int64_t period = take_round(now, is_asked);
        if (is_last && is_asked)
            for (int i = 0; i < 100 && !gw_frames_record(); i++)
                usleep(2000);
        if (is_asked)
            gw_bell_answer(&sampler.bell, ticket);
        if (is_last && is_asked)
            return;
        int64_t cost = gw_budget_clock() - cpu;
        cpu += cost;
        gw_budget_spend(&budget, now, cost);
        /* At random, or the looks could keep step with the program. */
        int64_t pause = period / 2 + (int64_t)(gw_hash_mix(0, (uint64_t)now) % (uint64_t)period);
        next = now + gw_max(pause, gw_budget_wait(&budget, now));
    }
}

static void *run(void *unused)
{
    (void)unused;
    gw_sampler_leave_out(gw_thread_id());
    gw_peek_start();
    /* A sandbox that hides them has timers of its own making, too. */
    if (sampler.has_native && gw_task_calls_are_shown())
        gw_timers_prepare();
    else if (sampler.has_native)
        gw_record_note(GW_NOTE_INFO, GW_NULL,
                       "samples have no native stacks, as /proc does not show where threads are");
    gw_watch_add(getpid());
    sample_until_over();
    gw_sites_stop();
    for (uint32_t ticket; gw_bell_listen(&sampler.bell, GW_NEVER, &ticket);)
        gw_bell_answer(&sampler.bell, ticket);
    return NULL;
}

static void flush(bool last)
{
    if (!last)
        return;
    if (gw_recorder_is_ending())
        sampler.is_over = true;
    gw_bell_wait(&sampler.bell, gw_bell_ring(&sampler.bell), gw_now() + LAST_FLUSH_PATIENCE);
}

static void window_changed(bool on)
{
    (void)on;
    gw_bell_ring(&sampler.bell);
}

static void start(void)
{
    static const gw_recorder_part part = {flush, window_changed, NULL};
    sampler.started = gw_now();
    sampler.has_native = gw_native_load();
    gw_python_find();
    gw_sites_start();
    dlerror(); /* what we did not find is not the program's error */
    pthread_atfork(NULL, NULL, gw_sites_stop);
    if (gw_thread_start("gpuwrap-stacks", run, NULL))
        gw_recorder_add_part(&part);
    else
        gw_sites_stop();
}

void gw_stacks_start(void)
{
    /* It stays set in a forked child, which finds our thread's data in any state. */
    static atomic_bool has_started;
    if (!gw_recorder_traces(GW_TRACE_STACKS) || atomic_exchange(&has_started, true))
        return;
    int saved = errno;
    if (gw_peek_start())
        start();
    else /* where the kernel lacks the call, there is nothing that the user could do */
        gw_record_note(errno == ENOSYS ? GW_NOTE_INFO : GW_NOTE_WARNING, GW_NULL,
                       "stacks are not recorded: the process may not read its own memory with "
                       "process_vm_readv (%s); allow that call in the container, or leave stacks "
                       "out of --trace",
                       strerror(errno));
    errno = saved;
}
