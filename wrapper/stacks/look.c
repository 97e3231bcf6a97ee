#include "wrapper/stacks/look.h"

#include <string.h>
#include <sys/syscall.h>

#include "wrapper/core/recorder.h"
#include "wrapper/stacks/paths.h"
#include "wrapper/stacks/timers.h"

/* While threads only compute, their timers do the sampling, and our thread, which may have to take
 * a core from them, comes more seldom. */
#define CALM_AFTER (500 * GW_MILLISECOND)
#define PERIOD_WHILE_CALM (4 * GW_SAMPLE_PERIOD)

static struct {
    int64_t calm_since;
    gw_sample_sink *sink;
    gw_peek_cache cache;
    gw_python_stack python;
    gw_native_stack native;
} look;

static void tell(gw_thread_view *thread, gw_thread_sample seen)
{
    thread->last = seen;
    look.sink(thread);
}

static void take_snapshots(gw_thread_view *thread)
{
    for (const gw_snapshot *taken; (taken = gw_timer_snapshot(thread->timer));
         gw_timer_drop_snapshot(thread->timer)) {
        if (taken->time < thread->first_look) /* left by the timer's last user */
            continue;
        gw_path_unwind(&taken->context, &taken->python, &look.native);
        tell(thread,
             (gw_thread_sample){taken->time, taken->time - (taken->periods - 1) * GW_SAMPLE_PERIOD,
                                taken->is_collecting ? GW_THREAD_GC : GW_THREAD_RUNNING,
                                gw_path_of_sample(&taken->python, &look.native)});
    }
}

/* Some kernels count CPU time in whole ticks, so that it can stay the same while a thread runs. */
static bool has_not_run(const gw_thread_view *thread, int64_t cpu)
{
    return cpu == thread->cpu && cpu % GW_MILLISECOND != 0;
}

static void look_at_sleeper(gw_thread_view *thread, int64_t now, int64_t since)
{
    gw_task_call call;
    bool has_call = gw_task_read_call(&thread->task, &call);
    gw_thread_sample seen = {now, since, GW_THREAD_ASLEEP, GW_NULL};
    if (gw_task_is_in_io(&thread->status, has_call ? &call : NULL))
        seen.state = GW_THREAD_IO;
    else if (has_call && call.number == SYS_futex && thread->python_thread &&
             gw_python_is_gil(call.first_argument))
        seen.state = GW_THREAD_GIL;
    gw_python_read_stack(thread->python_thread, &look.cache, &look.python);
    look.native.count = 0;
    if (has_call)
        gw_path_unwind(
            &(gw_thread_context){call.pc, call.sp, .unloads = gw_unloads, .in_place = &look.cache},
            &look.python, &look.native);
    /* If it has run meanwhile, the stack may be a mixture of two. */
    int64_t cpu = gw_task_cpu_time(&thread->task);
    if (cpu == thread->cpu)
        seen.path = gw_path_of_sample(&look.python, &look.native);
    thread->is_settled = has_not_run(thread, cpu) && seen.path != GW_NULL;
    tell(thread, seen);
}

/* Its timer counts only the time on a core, so the time without one gets its samples from here. */
static bool is_owed_ready(gw_thread_view *thread)
{
    int64_t run_queue = gw_task_run_queue_time(&thread->task);
    if (run_queue != GW_NULL && thread->run_queue != GW_NULL)
        thread->owed_ready += run_queue - thread->run_queue;
    thread->run_queue = run_queue;
    thread->owed_ready = gw_min(thread->owed_ready, 2 * GW_SAMPLE_PERIOD);
    return thread->owed_ready >= GW_SAMPLE_PERIOD;
}

static void look_at_runner(gw_thread_view *thread, int64_t now, bool is_starved, bool had_core)
{
    bool may_signal = !(thread->status.blocked >> (GW_TIMER_SIGNAL - 1) & 1);
    if (!may_signal)
        gw_timer_stop(thread->timer);
    bool has_timer =
        may_signal && gw_timer_start(thread->timer, thread->task.id, thread->python_thread);
    bool is_ready = (!had_core && is_owed_ready(thread)) || is_starved;
    if (is_ready)
        thread->owed_ready = gw_max(thread->owed_ready - GW_SAMPLE_PERIOD, -10 * GW_SAMPLE_PERIOD);
    if (!has_timer || !had_core)
        look.calm_since = now;
    if (has_timer && !is_ready)
        return;
    gw_thread_sample seen = {now, now, is_ready ? GW_THREAD_READY : GW_THREAD_RUNNING, GW_NULL};
    if (!is_ready && gw_python_is_collecting(thread->python_thread))
        seen.state = GW_THREAD_GC;
    /* Where it last ran is a fair sample of where it lost its core. */
    if (has_timer &&
        (thread->last.state == GW_THREAD_RUNNING || thread->last.state == GW_THREAD_READY))
        seen.path = thread->last.path;
    if (seen.path == GW_NULL) {
        gw_python_read_stack(thread->python_thread, &look.cache, &look.python);
        look.native.count = 0;
        seen.path = gw_path_of_sample(&look.python, &look.native);
    }
    tell(thread, seen);
}

static bool is_ours(const gw_thread_view *thread)
{
    return thread->timer > 0 && strncmp(thread->status.name, "gpuwrap", strlen("gpuwrap")) == 0;
}

bool gw_look_at(gw_thread_view *thread, gw_sample_sink *sink)
{
    look.sink = sink;
    if (!thread->first_look) {
        thread->first_look = thread->looked = look.calm_since = gw_now();
        thread->run_queue = GW_NULL;
        thread->last = (gw_thread_sample){.state = GW_NULL, .path = GW_NULL};
        thread->is_settled = false;
        thread->cpu = 0;
    }
    take_snapshots(thread);
    int64_t now = gw_now(), cpu = gw_task_cpu_time(&thread->task), looked = thread->looked;
    bool is_unmoved = has_not_run(thread, cpu);
    bool had_core = cpu != GW_NULL && cpu - thread->cpu > (now - looked) / 8 * 7;
    /* After computing for so long, it most likely went on until its CPU time stopped growing. */
    int64_t stopped = looked - look.calm_since > CALM_AFTER && !thread->is_settled && cpu != GW_NULL
                          ? looked + cpu - thread->cpu
                          : now;
    thread->looked = now;
    thread->cpu = cpu;
    if (is_unmoved && thread->is_settled) {
        if (thread->timer == 0) /* the main thread's waking is not to be missed */
            look.calm_since = now;
        tell(thread, (gw_thread_sample){now, looked, thread->last.state, thread->last.path});
        return true;
    }
    thread->is_settled = false;
    if (cpu == GW_NULL || !gw_task_read_status(&thread->task, &thread->status) || is_ours(thread))
        return false;
    if (thread->status.state == 'R') {
        look_at_runner(thread, now, is_unmoved, had_core);
    } else {
        look.calm_since = now;
        look_at_sleeper(thread, now, stopped);
    }
    return true;
}

void gw_look_away(gw_thread_view *thread)
{
    gw_timer_stop(thread->timer);
    thread->first_look = 0;
}

int64_t gw_look_period(void)
{
    return gw_now() - look.calm_since > CALM_AFTER ? PERIOD_WHILE_CALM : GW_SAMPLE_PERIOD;
}
