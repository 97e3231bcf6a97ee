#include "wrapper/core/sampler.h"

#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "wrapper/core/proc.h"
#include "wrapper/core/threads.h"

#define LOOK_INTERVAL (20 * GW_MILLISECOND)

enum {
    MAX_WATCHED = 16,
    /* Fields of a task's stat, counted from its state. */
    USER_TICKS = 11,
    SYSTEM_TICKS = 12,
    THREAD_COUNT = 17,
    BLOCKED_TICKS = 39,
};

typedef struct {
    gw_descriptor stat, schedstat;
    bool has_baseline;
    int64_t cpu, run_queue, blocked; /* the kernel's counters at the last heartbeat */
    int64_t seen_blocked;            /* since then, by looking */
} watched_thread;

static _Atomic int64_t thread_ids[MAX_WATCHED], left_out;
static struct {
    watched_thread threads[MAX_WATCHED];
    gw_descriptor process_stat, process_io, own_io, left_out_io;
    int64_t last_look;
    int64_t cpu, run_queue, io_wait;
    bool knows_cpu, knows_run_queue;
} sampler;

void gw_sampler_watch(int64_t thread)
{
    for (size_t i = 0; i < MAX_WATCHED; i++) {
        int64_t nobody = 0;
        if (atomic_compare_exchange_strong(&thread_ids[i], &nobody, thread))
            return;
    }
}

void gw_sampler_leave_out(int64_t thread)
{
    left_out = thread;
}

/* NULL, with its place freed, if the thread has ended. */
static const char *read_stat(size_t place, gw_proc_text text)
{
    watched_thread *thread = &sampler.threads[place];
    int64_t id = thread_ids[place];
    if (!id)
        return NULL;
    const char *stat = gw_proc_read_stat(&thread->stat, id, text);
    if (stat)
        return stat;
    gw_descriptor_close(&thread->stat);
    gw_descriptor_close(&thread->schedstat);
    *thread = (watched_thread){0};
    thread_ids[place] = 0;
    return NULL;
}

static void count_thread(size_t place)
{
    watched_thread *thread = &sampler.threads[place];
    gw_proc_text stat_text, schedstat;
    const char *stat = read_stat(place, stat_text);
    if (!stat)
        return;
    int64_t tick = GW_SECOND / sysconf(_SC_CLK_TCK);
    int64_t cpu = (gw_proc_field(stat, USER_TICKS) + gw_proc_field(stat, SYSTEM_TICKS)) * tick;
    int64_t blocked = gw_proc_field(stat, BLOCKED_TICKS) * tick, run_queue = thread->run_queue;
    if (gw_proc_read(&thread->schedstat, thread_ids[place], "schedstat", schedstat) &&
        gw_proc_field(schedstat, 2) > 0) {
        cpu = gw_proc_field(schedstat, 0);
        run_queue = gw_proc_field(schedstat, 1);
        sampler.knows_run_queue = true;
    }
    if (thread->has_baseline) {
        sampler.cpu += gw_max(cpu - thread->cpu, 0);
        sampler.run_queue += gw_max(run_queue - thread->run_queue, 0);
        sampler.io_wait += gw_max(blocked - thread->blocked, thread->seen_blocked);
    }
    sampler.knows_cpu = thread->has_baseline = true;
    thread->cpu = cpu;
    thread->run_queue = run_queue;
    thread->blocked = blocked;
    thread->seen_blocked = 0;
}

void gw_sampler_look(int64_t now)
{
    if (now - sampler.last_look < LOOK_INTERVAL)
        return;
    /* One look says little about a long stretch in which the writer itself was held up. */
    int64_t stands_for = gw_min(now - sampler.last_look, 5 * LOOK_INTERVAL);
    sampler.last_look = now;
    for (size_t i = 0; i < MAX_WATCHED; i++) {
        gw_proc_text text;
        const char *stat = read_stat(i, text);
        if (stat && *stat == 'D')
            sampler.threads[i].seen_blocked += stands_for;
        if (stat && !sampler.threads[i].has_baseline)
            count_thread(i);
    }
}

static int64_t io_counter(const char *text, const char *name)
{
    return gw_proc_field(strstr(text, name), 1);
}

static void read_io(gw_heartbeat_row *heartbeat)
{
    gw_proc_text process, own, other = "";
    if (left_out && !gw_proc_read(&sampler.left_out_io, left_out, "io", other))
        return;
    if (!gw_proc_read(&sampler.process_io, 0, "io", process) ||
        !gw_proc_read(&sampler.own_io, gw_thread_id(), "io", own))
        return;
    /* Reading the first file has added its length to this thread's count. */
    heartbeat->read = io_counter(process, "rchar:") + (int64_t)strlen(process) -
                      io_counter(own, "rchar:") - io_counter(other, "rchar:");
    heartbeat->written = io_counter(process, "wchar:") - io_counter(own, "wchar:");
}

void gw_sampler_read(gw_heartbeat_row *heartbeat)
{
    for (size_t i = 0; i < MAX_WATCHED; i++)
        count_thread(i);
    if (sampler.knows_cpu) {
        heartbeat->cpu = sampler.cpu;
        heartbeat->io_wait = sampler.io_wait;
    }
    if (sampler.knows_run_queue)
        heartbeat->run_queue = sampler.run_queue;
    read_io(heartbeat);
}

int64_t gw_sampler_threads_after_main(void)
{
    gw_proc_text text;
    const char *stat = gw_proc_read_stat(&sampler.process_stat, 0, text);
    return stat && *stat == 'Z' ? gw_proc_field(stat, THREAD_COUNT) - 1 : GW_NULL;
}

void gw_sampler_forget(void)
{
    for (size_t i = 0; i < MAX_WATCHED; i++) {
        gw_descriptor_close(&sampler.threads[i].stat);
        gw_descriptor_close(&sampler.threads[i].schedstat);
        thread_ids[i] = 0;
    }
    gw_descriptor_close(&sampler.process_stat);
    gw_descriptor_close(&sampler.process_io);
    gw_descriptor_close(&sampler.own_io);
    gw_descriptor_close(&sampler.left_out_io);
    left_out = 0;
    memset(&sampler, 0, sizeof sampler);
}
