/* GPU time by the call path of its launch. */
#include "analysis/load/paths.h"

enum {
    /* A kernel starts before this many later launches with a path have been made. */
    REMEMBERED = 1 << 14
};

typedef struct {
    int64_t process, correlation, path;
} known_launch;

/* The launches and NCCL operations that have a path, read as far as the kernels have come. */
typedef struct {
    gw_cursor *calls, *operations;
    const gw_cuda_call_row *call;
    const gw_operation_row *operation;
    known_launch *known;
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

static int64_t path_of(launch_finder *f, int64_t process, int64_t correlation, int64_t launch)
{
    for (; f->operation && f->operation->posted <= launch;
         f->operation = gw_cursor_next(f->operations))
        remember(f, (known_launch){f->operation->process, f->operation->correlation,
                                   f->operation->path});
    for (; f->call && f->call->start <= launch; f->call = gw_cursor_next(f->calls))
        remember(f, (known_launch){f->call->process, f->call->correlation, f->call->path});
    const known_launch *found = slot_of(f, correlation);
    return found->path > 0 && found->correlation == correlation && found->process == process
               ? found->path
               : GW_NULL;
}

#define LINK(type, time)                                                         \
    (GW_WITH(type, process) | GW_WITH(type, time) | GW_WITH(type, correlation) | \
     GW_WITH(type, path))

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
        .known = gw_allocate(REMEMBERED, sizeof *finder.known)};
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
        int64_t path = path_of(&finder, CELL(process), CELL(correlation), launch);
        gw_path_times_add(times,
                          (gw_path_time){gw_rank_path(paths, CELL(process), path),
                                         (int32_t)gw_known_or(CELL(name), GW_NONE), time, 1});
    }
    free(finder.known);
    bool read = gw_cursor_close(finder.calls) == GW_OK;
    read &= gw_cursor_close(finder.operations) == GW_OK;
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
