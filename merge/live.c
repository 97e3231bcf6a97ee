#include "merge/live.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "base/units.h"
#include "merge/attempts.h"
#include "merge/growth.h"

/* A process writes at each heartbeat. But NFS may hold another host's writes back for 30 s. */
#define SILENCE_HERE (3 * GW_SECOND)
#define SILENCE_ELSEWHERE (60 * GW_SECOND)
/* A silent process that still has its pid is stopped, or its trace is full. But in a container the
 * pid may be another's. */
#define SILENCE_WITH_A_PID (600 * GW_SECOND)
/* GPU records are written up to this long after their kernels. */
#define GPU_LAG (3 * (int64_t)GW_HEARTBEAT_INTERVAL)

enum {
    DRIFT = 10000 /* two clocks part by no more than one part in this */
};

typedef struct gw_live_clock {
    int64_t to_reader; /* the least delay of a record, added to its stamp */
    int64_t set;       /* when that was last corrected; GW_NULL while it is a guess */
} live_clock;

static live_clock *clock_of(gw_live *live, const gw_live_file *file)
{
    const gw_trace *trace = &file->tail.trace;
    const char *name = trace->clock_name ? trace->clock_name : trace->name;
    size_t number = gw_map_number(&live->clock_numbers, gw_hash_bytes(name, strlen(name)));
    if (number == live->clocks.count)
        gw_push(&live->clocks, {INT64_MAX, GW_NULL});
    return &live->clocks.items[number];
}

static void set_clock(gw_live *live, const gw_live_file *file)
{
    live_clock *clock = clock_of(live, file);
    int64_t last = file->tail.trace.last;
    if (clock->set == GW_NULL && !file->has_grown) {
        clock->to_reader = gw_min(clock->to_reader, file->found - last);
    } else if (file->has_grown && clock->set == GW_NULL) {
        *clock = (live_clock){file->grown - last, file->grown};
    } else if (file->has_grown && file->grown > clock->set) {
        int64_t drifted = clock->to_reader + (file->grown - clock->set) / DRIFT;
        *clock = (live_clock){gw_min(drifted, file->grown - last), file->grown};
    } else if (file->has_grown) {
        clock->to_reader = gw_min(clock->to_reader, file->grown - last);
    }
}

static bool is_described(const gw_live_file *file)
{
    const gw_trace *trace = &file->tail.trace;
    return trace->process.rank != GW_NULL && trace->process.started != GW_NULL &&
           trace->last != GW_NULL;
}

static int compare_files(const void *left, const void *right)
{
    const gw_live_file *a = *(gw_live_file *const *)left, *b = *(gw_live_file *const *)right;
    return a->is_followed != b->is_followed ? b->is_followed - a->is_followed
                                            : gw_traces_compare(&a->tail.trace, &b->tail.trace);
}

/* Puts the files of the newest attempt first, in order. */
static void choose_attempt(gw_live *live)
{
    gw_traces traces = {0};
    GW_EACH (file, &live->files)
        if (is_described(*file))
            gw_push(&traces, (*file)->tail.trace);
    int64_t *numbers = gw_allocate(traces.count, sizeof *numbers), *number = numbers;
    int64_t newest = gw_attempts_number(traces.items, traces.count, numbers);
    bool goes_on = false, has_any = false;
    GW_EACH (file, &live->files) {
        bool is_chosen = is_described(*file) && *number++ == newest;
        goes_on |= is_chosen && (*file)->is_followed;
        has_any |= (*file)->is_followed = is_chosen;
    }
    gw_sort(live->files.items, live->files.count, sizeof(gw_live_file *), compare_files);
    if (has_any && !goes_on) {
        live->attempt++;
        live->job_clock = clock_of(live, *live->files.items) - live->clocks.items;
    }
    free(numbers);
    free(traces.items);
}

static int64_t last_activity(const gw_live_process *process)
{
    const gw_tail *tail = process->newest;
    int64_t work = gw_max(process->last_work, tail->trace.process.started);
    if (tail->progress.calls != GW_NULL)
        return gw_max(work, tail->progressed);
    if (tail->window.open != 0)
        return gw_max(work, tail->window.time);
    bool waits = tail->open_call.time >= tail->trace.last - GW_HEARTBEAT_INTERVAL;
    return waits && gw_stamp_is_sound(tail->open_call.start) ? tail->open_call.start
                                                             : tail->trace.last;
}

static bool is_here(const gw_trace *trace)
{
    static char host[HOST_NAME_MAX + 1];
    if (!*host)
        gethostname(host, sizeof host - 1);
    return trace->host && strcmp(trace->host, host) == 0;
}

/* Returns whether it may yet write. */
static bool check_life(gw_live_process *process, int64_t silence)
{
    const gw_tail *tail = process->newest;
    if (tail->ending.kind != GW_NULL)
        return false;
    bool here = silence >= SILENCE_HERE && is_here(&tail->trace);
    process->is_running = !here && silence < SILENCE_ELSEWHERE;
    process->silent_for = process->is_running ? 0 : silence;
    return process->is_running ||
           (here && silence < SILENCE_WITH_A_PID && !gw_process_is_gone(tail->trace.process.pid));
}

/* The process whose first file is `files[0]`, with times in its own stamps. */
static gw_live_process process_at(gw_live *live, gw_live_file **files, size_t available)
{
    gw_live_process process = {.files = files, .last_work = GW_NULL};
    int64_t grown = GW_NULL;
    do {
        const gw_live_file *file = files[process.file_count++];
        const gw_trace *trace = &file->tail.trace;
        process.newest = &file->tail;
        process.last_work = gw_max(process.last_work, file->tail.last_work);
        process.works |=
            gw_trace_events(trace) || trace->communicates || trace->rows[GW_OPEN_CALLS];
        grown = gw_max(grown, file->grown);
    } while (
        process.file_count < available &&
        gw_traces_share_process(&files[0]->tail.trace, &files[process.file_count]->tail.trace));
    live->is_alive |= check_life(&process, gw_time_on(CLOCK_MONOTONIC) - grown);
    process.last = process.newest->trace.last;
    process.still_for = process.last - last_activity(&process);
    return process;
}

/* A rank may be a script with helpers, and with earlier steps that have ended. */
static void choose_processes(gw_live *live)
{
    gw_live_process *main = NULL;
    GW_EACH (process, &live->processes) {
        if (main && main->newest->trace.process.rank != process->newest->trace.process.rank)
            main = NULL;
        bool is_better = !main || process->works > main->works ||
                         (process->works == main->works && process->is_running >= main->is_running);
        if (is_better && main)
            main->counts = main->works && main->is_running;
        main = is_better ? process : main;
        process->counts = is_better;
    }
}

static void find_processes(gw_live *live)
{
    live->processes.count = 0;
    live->is_alive = live->is_beside = false;
    for (size_t i = 0; i < live->files.count;) {
        gw_live_file **files = live->files.items + i;
        if (!is_described(*files)) {
            i++;
            continue;
        }
        gw_live_process process = process_at(live, files, live->files.count - i);
        i += process.file_count;
        for (gw_live_file **file = files; file < files + process.file_count; file++)
            (*file)->is_done = !(*file)->is_followed || &(*file)->tail != process.newest ||
                               process.newest->ending.kind != GW_NULL;
        if (!(*files)->is_followed)
            continue;
        process.to_job =
            clock_of(live, *files)->to_reader - live->clocks.items[live->job_clock].to_reader;
        process.last += process.to_job;
        process.last_work += process.last_work == GW_NULL ? 0 : process.to_job;
        live->is_beside |= process.is_running && is_here(&process.newest->trace);
        gw_push(&live->processes, process);
    }
    choose_processes(live);
}

static void find_horizon(gw_live *live)
{
    int64_t horizon = INT64_MAX, paused = GW_NULL, work = GW_NULL;
    live->now = live->opened = GW_NULL;
    live->first = NULL;
    GW_EACH (process, &live->processes) {
        const gw_tail *tail = process->newest;
        if (!process->counts || !process->works)
            continue;
        live->first = live->first ? live->first : process;
        if (tail->progress.time != GW_NULL)
            live->opened = gw_max(live->opened, gw_max(tail->opened, tail->trace.process.started) +
                                                    process->to_job);
        live->now = gw_max(live->now, process->last);
        work = gw_max(work, process->last_work);
        if (!process->is_running)
            continue;
        bool has_gpu = tail->trace.rows[GW_CUDA_CALLS] || tail->trace.rows[GW_KERNELS];
        horizon = gw_min(horizon, process->last - (has_gpu ? GPU_LAG : 0));
        paused = gw_max(paused,
                        tail->window.open == 0 ? tail->window.time + process->to_job : INT64_MAX);
    }
    live->horizon = gw_min(horizon, live->now);
    live->last_work = gw_min(work, live->horizon);
    live->is_paused = paused != GW_NULL && paused <= live->horizon;
}

static void forget_the_past(gw_live *live, int64_t reach)
{
    GW_EACH (file, &live->files)
        if (!(*file)->is_followed)
            gw_tail_keep(&(*file)->tail, (gw_tail_choice){INT64_MAX, INT64_MIN, INT64_MAX, 0});
    GW_EACH (process, &live->processes) {
        int64_t last =
            gw_min(process->last, gw_known_or(live->horizon, INT64_MAX)) - process->to_job;
        int64_t work = process->last_work == GW_NULL ? last : process->last_work - process->to_job;
        work = gw_min(work, last);
        for (size_t i = 0; i < process->file_count; i++)
            gw_tail_keep(&process->files[i]->tail,
                         (gw_tail_choice){work - reach, work + reach, last - reach, 0});
    }
}

gw_status gw_live_look(gw_live *live, int64_t reach)
{
    if (gw_live_read_files(live, reach) != GW_OK)
        return GW_FAILED;
    GW_EACH (file, &live->files)
        if (is_described(*file))
            set_clock(live, *file);
    choose_attempt(live);
    find_processes(live);
    find_horizon(live);
    forget_the_past(live, reach);
    return GW_OK;
}

void gw_live_free(gw_live *live)
{
    GW_EACH (file, &live->files)
        gw_live_file_free(*file);
    free((void *)live->files.items);
    free(live->processes.items);
    free(live->clocks.items);
    gw_map_free(&live->clock_numbers);
}
