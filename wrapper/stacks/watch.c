#include "wrapper/stacks/watch.h"

#include <string.h>
#include <sys/syscall.h>

#include "wrapper/core/recorder.h"
#include "wrapper/stacks/paths.h"
#include "wrapper/stacks/task.h"
#include "wrapper/stacks/timeline.h"
#include "wrapper/stacks/timers.h"

/* For the timer of a thread that computes while its process stands still. */
#define STANDSTILL_PATIENCE (200 * GW_MILLISECOND)

/* While threads only compute, their timers do the sampling, and our thread, which may have to take
 * a core from them, comes more seldom. */
#define CALM_AFTER (500 * GW_MILLISECOND)
#define PERIOD_WHILE_CALM (4 * GW_SAMPLE_PERIOD)

enum {
    MOST_SAMPLED = 16
};

typedef struct {
    gw_task_files task; /* its id is 0 in a free place */
    gw_task_status status;
    uintptr_t python_thread;
    bool is_sampled, owes_standstill;
    bool is_settled; /* `last` holds for as long as its CPU time stays the same */
    int64_t looked, cpu, run_queue;
    int64_t owed_ready; /* time without a core that no observation stands for yet */
    gw_observation last;
    gw_timeline timeline;
} watched;

/* The sampled ones first. Each has the timer of its own number. */
static watched threads[GW_MAX_TIMERS];
static struct {
    bool has_native, is_sampling;
    size_t end; /* of the places that are in use */
    int64_t standstill, calm_since;
    gw_peek_cache cache;
    gw_python_stack python;
    gw_native_stack native;
} watch;

static size_t timer_of(const watched *thread)
{
    return (size_t)(thread - threads);
}

static watched *find(int64_t id, size_t from, size_t end)
{
    for (size_t i = from; i < end; i++)
        if (threads[i].task.id == id)
            return &threads[i];
    return NULL;
}

static void see_python_thread(int64_t id, uintptr_t python_thread)
{
    watched *thread = id ? find(id, 0, watch.end) : NULL;
    if (thread)
        thread->python_thread = python_thread;
}

static void find_python_threads(void)
{
    for (size_t i = 0; i < watch.end; i++)
        threads[i].python_thread = 0;
    if (gw_python.minor)
        gw_python_each_thread(see_python_thread);
}

static void admit(watched *place, int64_t id, bool is_sampled)
{
    *place = (watched){.task.id = id, .is_sampled = is_sampled, .last.path = GW_NULL};
    place->run_queue = GW_NULL;
    watch.end = (size_t)gw_max((int64_t)watch.end, place - threads + 1);
    find_python_threads();
}

static void dismiss(watched *thread)
{
    gw_timeline_flush(&thread->timeline, thread->task.id);
    gw_timer_stop(timer_of(thread));
    gw_task_close(&thread->task);
    thread->task.id = 0;
    while (watch.end > 0 && !threads[watch.end - 1].task.id)
        watch.end--;
}

void gw_watch_start(bool has_native)
{
    watch.has_native = has_native;
}

void gw_watch_add(int64_t id)
{
    watched *place = id > 0 && !find(id, 0, watch.end) ? find(0, 0, MOST_SAMPLED) : NULL;
    if (place)
        admit(place, id, true);
}

static void record_standstill(watched *thread)
{
    int64_t name = gw_record_text(thread->status.name);
    gw_standstill_row *row = gw_record_begin(GW_STANDSTILLS);
    thread->owes_standstill = false;
    if (!row)
        return;
    row->time = watch.standstill;
    row->thread = thread->task.id;
    row->name = name;
    row->state = thread->last.state;
    row->path = thread->last.path;
    gw_record_commit();
}

static void observe(watched *thread, gw_observation seen)
{
    thread->last = seen;
    if (thread->is_sampled && watch.is_sampling)
        gw_timeline_add(&thread->timeline, thread->task.id, seen);
    if (thread->owes_standstill &&
        (seen.path != GW_NULL || seen.time - watch.standstill > STANDSTILL_PATIENCE))
        record_standstill(thread);
}

static void take_snapshots(watched *thread)
{
    for (const gw_snapshot *taken; (taken = gw_timer_snapshot(timer_of(thread)));) {
        gw_path_unwind(&taken->context, &taken->python, &watch.native);
        observe(thread,
                (gw_observation){taken->time, taken->time - (taken->periods - 1) * GW_SAMPLE_PERIOD,
                                 taken->is_collecting ? GW_THREAD_GC : GW_THREAD_RUNNING,
                                 gw_path_of_sample(&taken->python, &watch.native)});
        gw_timer_drop_snapshot(timer_of(thread));
    }
}

/* Some kernels count CPU time in whole ticks, so that it can stay the same while a thread runs. */
static bool has_not_run(const watched *thread, int64_t cpu)
{
    return cpu == thread->cpu && cpu % GW_MILLISECOND != 0;
}

static void look_at_sleeper(watched *thread, int64_t now, int64_t since)
{
    gw_task_call call;
    bool has_call = gw_task_read_call(&thread->task, &call);
    gw_observation seen = {now, since, GW_THREAD_ASLEEP, GW_NULL};
    if (gw_task_is_in_io(&thread->status, has_call ? &call : NULL))
        seen.state = GW_THREAD_IO;
    else if (has_call && call.number == SYS_futex && thread->python_thread &&
             gw_python_is_gil(call.first_argument))
        seen.state = GW_THREAD_GIL;
    gw_python_read_stack(thread->python_thread, &watch.cache, &watch.python);
    watch.native.count = 0;
    if (has_call && watch.has_native)
        gw_path_unwind(
            &(gw_thread_context){call.pc, call.sp, .unloads = gw_unloads, .in_place = &watch.cache},
            &watch.python, &watch.native);
    /* If it has run meanwhile, the stack may be a mixture of two. */
    int64_t cpu = gw_task_cpu_time(&thread->task);
    if (cpu == thread->cpu)
        seen.path = gw_path_of_sample(&watch.python, &watch.native);
    thread->is_settled = has_not_run(thread, cpu) && seen.path != GW_NULL;
    observe(thread, seen);
}

/* Its timer counts only the time on a core, so the time without one gets observations from here. */
static bool is_owed_ready(watched *thread)
{
    int64_t run_queue = gw_task_run_queue_time(&thread->task);
    if (run_queue != GW_NULL && thread->run_queue != GW_NULL)
        thread->owed_ready += run_queue - thread->run_queue;
    thread->run_queue = run_queue;
    thread->owed_ready = gw_min(thread->owed_ready, 2 * GW_SAMPLE_PERIOD);
    return thread->owed_ready >= GW_SAMPLE_PERIOD;
}

static void look_at_runner(watched *thread, int64_t now, bool is_starved, bool had_core)
{
    bool may_signal = !(thread->status.blocked >> (GW_TIMER_SIGNAL - 1) & 1);
    if (!may_signal)
        gw_timer_stop(timer_of(thread));
    bool has_timer =
        may_signal && gw_timer_start(timer_of(thread), thread->task.id, thread->python_thread);
    bool is_ready = (!had_core && is_owed_ready(thread)) || is_starved;
    if (is_ready)
        thread->owed_ready = gw_max(thread->owed_ready - GW_SAMPLE_PERIOD, -10 * GW_SAMPLE_PERIOD);
    if (!has_timer || !had_core)
        watch.calm_since = now;
    if (has_timer && !is_ready)
        return;
    gw_observation seen = {now, now, is_ready ? GW_THREAD_READY : GW_THREAD_RUNNING, GW_NULL};
    if (!is_ready && gw_python_is_collecting(thread->python_thread))
        seen.state = GW_THREAD_GC;
    /* Where it last ran is a fair sample of where it lost its core. */
    if (has_timer &&
        (thread->last.state == GW_THREAD_RUNNING || thread->last.state == GW_THREAD_READY))
        seen.path = thread->last.path;
    if (seen.path == GW_NULL) {
        gw_python_read_stack(thread->python_thread, &watch.cache, &watch.python);
        watch.native.count = 0;
        seen.path = gw_path_of_sample(&watch.python, &watch.native);
    }
    observe(thread, seen);
}

/* False if the thread has ended, or is one of ours. */
static bool look_at(watched *thread)
{
    take_snapshots(thread);
    int64_t now = gw_now(), cpu = gw_task_cpu_time(&thread->task), looked = thread->looked;
    bool is_unmoved = has_not_run(thread, cpu);
    bool had_core = cpu != GW_NULL && cpu - thread->cpu > (now - looked) / 8 * 7;
    /* After computing for so long, it most likely went on until its CPU time stopped growing. */
    int64_t stopped =
        looked - watch.calm_since > CALM_AFTER && !thread->is_settled && cpu != GW_NULL
            ? looked + cpu - thread->cpu
            : now;
    thread->looked = now;
    thread->cpu = cpu;
    if (is_unmoved && thread->is_settled) {
        if (thread == threads) /* the first thread's waking is not to be missed */
            watch.calm_since = now;
        observe(thread, (gw_observation){now, looked, thread->last.state, thread->last.path});
        return true;
    }
    thread->is_settled = false;
    if (cpu == GW_NULL || !gw_task_read_status(&thread->task, &thread->status) ||
        (!thread->is_sampled && strncmp(thread->status.name, "gpuwrap", strlen("gpuwrap")) == 0))
        return false;
    if (thread->status.state == 'R')
        look_at_runner(thread, now, is_unmoved, had_core);
    else {
        watch.calm_since = now;
        look_at_sleeper(thread, now, stopped);
    }
    return true;
}

static void visit(watched *thread)
{
    bool is_wanted = thread->owes_standstill || (thread->is_sampled && watch.is_sampling);
    if ((is_wanted && !look_at(thread)) || (!thread->is_sampled && !thread->owes_standstill)) {
        dismiss(thread);
    } else if (!thread->is_sampled) {
        gw_task_close(&thread->task); /* there may be many of these */
    } else if (!watch.is_sampling) {
        gw_timeline_flush(&thread->timeline, thread->task.id);
        thread->timeline = (gw_timeline){0};
        if (!thread->owes_standstill)
            gw_timer_stop(timer_of(thread));
    }
}

int64_t gw_watch_look(bool is_sampling)
{
    bool is_owed = false;
    watch.is_sampling = is_sampling;
    if (!is_sampling)
        watch.calm_since = gw_now();
    else if (gw_python.minor && gw_python.main_interpreter())
        gw_watch_add(gw_python_gil_holder());
    for (watched *thread = threads; thread < threads + watch.end; thread++) {
        if (thread->task.id)
            visit(thread);
        is_owed |= thread->task.id && thread->owes_standstill;
    }
    if (!is_sampling && !is_owed)
        return GW_NULL;
    return gw_now() - watch.calm_since > CALM_AFTER ? PERIOD_WHILE_CALM : GW_SAMPLE_PERIOD;
}

/* The last place is kept for those that must answer at once. */
static void ask_for_standstill(int64_t id)
{
    watched *thread = find(id, 0, watch.end);
    if (!thread) {
        thread = find(0, MOST_SAMPLED, GW_MAX_TIMERS);
        admit(thread, id, false);
    }
    thread->owes_standstill = true;
    visit(thread);
    if (thread == &threads[GW_MAX_TIMERS - 1] && thread->task.id) {
        record_standstill(thread);
        dismiss(thread);
    }
}

void gw_watch_standstill(void)
{
    watch.standstill = gw_now();
    gw_task_each(ask_for_standstill);
}

void gw_watch_flush(void)
{
    for (size_t i = 0; i < MOST_SAMPLED; i++)
        if (threads[i].task.id)
            gw_timeline_flush(&threads[i].timeline, threads[i].task.id);
    find_python_threads();
}
