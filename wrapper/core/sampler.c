#include "wrapper/core/sampler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "wrapper/core/descriptor.h"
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

typedef char proc_text[1024];

typedef struct {
    gw_descriptor stat, schedstat;
    bool has_baseline;
    int64_t cpu, run_queue, blocked; /* the kernel's counters at the last heartbeat */
    int64_t seen_blocked;            /* since then, by looking */
} watched_thread;

static _Atomic int64_t thread_ids[MAX_WATCHED];
static struct {
    watched_thread threads[MAX_WATCHED];
    gw_descriptor process_stat, process_io, own_io;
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

/* Reads a thread's file, or with thread 0 the process's. */
static bool read_proc(gw_descriptor *file, int64_t thread, const char *name, proc_text text)
{
    if (!gw_descriptor_is_ours(file)) {
        if (thread)
            snprintf(text, sizeof(proc_text), "/proc/self/task/%" PRId64 "/%s", thread, name);
        else
            snprintf(text, sizeof(proc_text), "/proc/self/%s", name);
        if (!gw_descriptor_open(file, text, O_RDONLY))
            return false;
    }
    ssize_t size = pread(file->number, text, sizeof(proc_text) - 1, 0);
    text[gw_max(size, 0)] = '\0';
    return size > 0;
}

static int64_t field(const char *text, int index)
{
    for (int i = 0; text && i < index; i++)
        if ((text = strchr(text, ' ')))
            text++;
    return text ? gw_known_or(gw_scan_count(&text), 0) : 0;
}

/* From its state on; NULL if it cannot be read. */
static const char *read_stat_of(gw_descriptor *file, int64_t thread, proc_text text)
{
    const char *name_end = read_proc(file, thread, "stat", text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end + 2 : NULL;
}

/* NULL, with its place freed, if the thread has ended. */
static const char *read_stat(size_t place, proc_text text)
{
    watched_thread *thread = &sampler.threads[place];
    int64_t id = thread_ids[place];
    if (!id)
        return NULL;
    const char *stat = read_stat_of(&thread->stat, id, text);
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
    proc_text stat_text, schedstat;
    const char *stat = read_stat(place, stat_text);
    if (!stat)
        return;
    int64_t tick = GW_SECOND / sysconf(_SC_CLK_TCK);
    int64_t cpu = (field(stat, USER_TICKS) + field(stat, SYSTEM_TICKS)) * tick;
    int64_t blocked = field(stat, BLOCKED_TICKS) * tick, run_queue = thread->run_queue;
    if (read_proc(&thread->schedstat, thread_ids[place], "schedstat", schedstat) &&
        field(schedstat, 2) > 0) {
        cpu = field(schedstat, 0);
        run_queue = field(schedstat, 1);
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
        proc_text text;
        const char *stat = read_stat(i, text);
        if (stat && *stat == 'D')
            sampler.threads[i].seen_blocked += stands_for;
        if (stat && !sampler.threads[i].has_baseline)
            count_thread(i);
    }
}

static int64_t io_counter(const char *text, const char *name)
{
    return field(strstr(text, name), 1);
}

static void read_io(gw_heartbeat_row *heartbeat)
{
    proc_text process, own;
    if (!read_proc(&sampler.process_io, 0, "io", process) ||
        !read_proc(&sampler.own_io, gw_thread_id(), "io", own))
        return;
    /* Reading the first file has added its length to this thread's count. */
    heartbeat->read =
        io_counter(process, "rchar:") + (int64_t)strlen(process) - io_counter(own, "rchar:");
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
    proc_text text;
    const char *stat = read_stat_of(&sampler.process_stat, 0, text);
    return stat && *stat == 'Z' ? field(stat, THREAD_COUNT) - 1 : GW_NULL;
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
    memset(&sampler, 0, sizeof sampler);
}
