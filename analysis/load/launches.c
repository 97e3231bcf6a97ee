/* GPU time by the call path of its launch. */
#include "analysis/load/paths.h"
#include "analysis/policy.h"

enum {
    /* A kernel starts before this many later launches with a path have been made. */
    REMEMBERED = 1 << 14
};

typedef struct {
    int64_t process, correlation, path, thread;
} known_launch;

/* The launches and NCCL operations that have a path, read as far as the kernels have come. */
typedef struct {
    gw_cursor *calls, *operations;
    const gw_cuda_call_row *call;
    const gw_operation_row *operation;
    known_launch *known;
    const gw_rank_paths *paths;
    gw_cursor *samples;
    gw_sample_row
        sleeps[2]; /* the driving thread's last that began before a launch, and its next */
} launch_finder;

static known_launch *slot_of(const launch_finder *finder, int64_t correlation)
{
    return &finder->known[gw_hash_mix(0, (uint64_t)correlation) % REMEMBERED];
}

static void remember(const launch_finder *finder, known_launch launch)
{
    if (launch.path != GW_NULL && launch.correlation != GW_NULL)
        *slot_of(finder, launch.correlation) = launch;
}

/* Where the driving thread slept at a time, to within a sample; or GW_NONE. */
static int32_t sleep_at(launch_finder *f, int64_t time)
{
    const gw_rank_paths *paths = f->paths;
    if (!f->samples)
        f->samples = gw_input_cursor(paths->input, GW_SAMPLES, paths->rank, GW_ALL_COLUMNS);
    while (f->sleeps[1].start <= time) {
        const gw_sample_row *row = gw_cursor_next(f->samples);
        if (row &&
            (row->state != GW_THREAD_ASLEEP || !gw_drives_rank(paths, row->process, row->thread)))
            continue;
        f->sleeps[0] = f->sleeps[1];
        f->sleeps[1] = row ? *row : (gw_sample_row){.start = INT64_MAX};
    }
    const gw_sample_row *near = time < f->sleeps[0].end + gw_policy.sample_period ? &f->sleeps[0]
                                : time > f->sleeps[1].start - gw_policy.sample_period
                                    ? &f->sleeps[1]
                                    : NULL;
    return near ? gw_rank_path(paths, near->process, near->path) : GW_NONE;
}

/* A thread without any of the user's code, as PyTorch's autograd thread, works for the line at
 * which the driving thread waits for it. */
static int32_t path_of(launch_finder *f, int64_t process, int64_t correlation, int64_t launch)
{
    for (; f->operation && f->operation->posted <= launch;
         f->operation = gw_cursor_next(f->operations))
        remember(f, (known_launch){f->operation->process, f->operation->correlation,
                                   f->operation->path, f->operation->thread});
    for (; f->call && f->call->start <= launch; f->call = gw_cursor_next(f->calls))
        remember(f, (known_launch){f->call->process, f->call->correlation, f->call->path,
                                   f->call->thread});
    const known_launch *found = slot_of(f, correlation);
    if (found->path <= 0 || found->correlation != correlation || found->process != process)
        return GW_NONE;
    int32_t path = gw_rank_path(f->paths, process, found->path), waiting = GW_NONE;
    if (!gw_drives_rank(f->paths, process, found->thread) &&
        gw_innermost(&f->paths->input->tree, path, GW_OWN_CODE) == GW_NONE)
        waiting = gw_innermost(&f->paths->input->tree, sleep_at(f, launch), GW_LIBRARY_CODE);
    return waiting == GW_NONE ? path : waiting;
}

#define LINK(type, time)                                                         \
    (GW_WITH(type, process) | GW_WITH(type, time) | GW_WITH(type, correlation) | \
     GW_WITH(type, path) | GW_WITH(type, thread))

static gw_status read_kind(const gw_rank_paths *paths, gw_kind kind, const gw_stretches *during,
                           gw_path_times *times)
{
    _Static_assert(GW_COLUMN(gw_kernel_row, launch) == GW_COLUMN(gw_copy_row, launch),
                   "both tables begin alike");
#define WITH(field) GW_WITH(gw_copy_row, field)
#define CELL(field) row[GW_COLUMN(gw_copy_row, field)]
    const gw_input *input = paths->input;
    if (gw_run_rank_rows(input->run, kind, gw_input_number(input, paths->rank)).count == 0)
        return GW_OK;
    launch_finder finder = {
        gw_input_cursor(input, GW_CUDA_CALLS, paths->rank, LINK(gw_cuda_call_row, start)),
        gw_input_cursor(input, GW_OPERATIONS, paths->rank, LINK(gw_operation_row, posted)),
        .known = gw_allocate(REMEMBERED, sizeof *finder.known), paths,
        .sleeps = {{.end = GW_NULL}, {.start = GW_NULL, .end = GW_NULL}}};
    finder.call = gw_cursor_next(finder.calls);
    finder.operation = kind == GW_KERNELS ? gw_cursor_next(finder.operations) : NULL;
    gw_cursor *cursor = gw_input_cursor(input, kind, paths->rank,
                                        WITH(process) | WITH(start) | WITH(end) | WITH(name) |
                                            WITH(correlation) | WITH(launch));
    for (const int64_t *row; (row = gw_cursor_next(cursor));) {
        int64_t launch = gw_known_or(CELL(launch), CELL(start));
        int64_t time =
            during ? gw_stretches_overlap(during, CELL(start), CELL(end)) : CELL(end) - CELL(start);
        if (!gw_input_includes(input, CELL(start), CELL(end)) || time <= 0 ||
            !gw_input_selects(input, paths->rank, launch))
            continue;
        int32_t path = path_of(&finder, CELL(process), CELL(correlation), launch);
        gw_path_times_add(times,
                          (gw_path_time){path, (int32_t)gw_known_or(CELL(name), GW_NONE), time, 1});
    }
    free(finder.known);
    bool read = gw_cursor_close(finder.calls) == GW_OK;
    read &= gw_cursor_close(finder.operations) == GW_OK;
    read &= !finder.samples || gw_cursor_close(finder.samples) == GW_OK;
    return gw_cursor_close(cursor) == GW_OK && read ? GW_OK : GW_FAILED;
}

gw_status gw_read_launches(const gw_rank_paths *paths, const gw_stretches *during,
                           gw_path_times *times)
{
    gw_path_times seen = {0};
    gw_status status = read_kind(paths, GW_KERNELS, during, &seen);
    if (status == GW_OK)
        status = read_kind(paths, GW_COPIES, during, &seen);
    gw_map all = {0}, sampled = {0};
    GW_EACH (item, &seen.all) {
        gw_add_to_sum(&all, (uint64_t)item->what, item->time);
        if (item->path != GW_NONE)
            gw_add_to_sum(&sampled, (uint64_t)item->what, item->time);
    }
    GW_EACH (item, &seen.all) {
        double factor = gw_ratio(gw_map_get(&all, (uint64_t)item->what),
                                 gw_map_get(&sampled, (uint64_t)item->what));
        if (isnan(factor))
            gw_path_times_add(times, (gw_path_time){GW_NONE, item->what, item->time, 0});
        else if (item->path != GW_NONE)
            gw_path_times_add(times, (gw_path_time){item->path, item->what,
                                                    gw_scale(item->time, factor), item->samples});
    }
    gw_map_free(&all);
    gw_map_free(&sampled);
    gw_path_times_free(&seen);
    return status;
}
