/* Where a rank's threads spent their time. */
#include "analysis/load/paths.h"
#include "analysis/policy.h"

enum {
    TELLING_CALLS = 4096 /* from the middle of a run, which show what thread makes them */
};

/* The thread with the most, unless the process's first thread has a fair part: PyTorch launches
 * more from its autograd thread, while the first one, which has the user's code, waits for that. */
static int64_t choose_thread(const gw_map *counts, int64_t pid)
{
    int64_t best = pid, most = 0;
    for (size_t i = 0; i < counts->capacity; i++) {
        const gw_map_slot *slot = &counts->slots[i];
        if (slot->value > most || (slot->value == most && (int64_t)slot->key < best)) {
            most = slot->value;
            best = (int64_t)slot->key;
        }
    }
    return gw_ratio(gw_map_get(counts, (uint64_t)pid), most) >= gw_policy.telling_share ? pid
                                                                                        : best;
}

typedef struct {
    int64_t process, start, thread, path;
    bool syncs;
} host_call;

static host_call describe_call(gw_kind kind, const void *row)
{
    const gw_mpi_call_row *mpi = row;
    const gw_cuda_call_row *cuda = row;
    return kind == GW_MPI_CALLS
               ? (host_call){mpi->process, mpi->start, mpi->thread, mpi->path, false}
               : (host_call){cuda->process, cuda->start, cuda->thread, cuda->path,
                             cuda->kind == GW_CALL_SYNC};
}

#define CALL_COLUMNS(type) \
    (GW_WITH(type, process) | GW_WITH(type, start) | GW_WITH(type, thread) | GW_WITH(type, path))

/* Counts by thread, and by path with the thread in place of a state. */
static gw_status count_calls(const gw_rank_paths *paths, gw_kind kind, gw_stretch during,
                             gw_map *threads, gw_path_times *calls, gw_path_times *syncs)
{
    const gw_input *input = paths->input;
    uint64_t columns = kind == GW_MPI_CALLS
                           ? CALL_COLUMNS(gw_mpi_call_row)
                           : CALL_COLUMNS(gw_cuda_call_row) | GW_WITH(gw_cuda_call_row, kind);
    gw_row_range rows = gw_run_rank_rows(input->run, kind, gw_input_number(input, paths->rank));
    int64_t left_out = gw_max(0, rows.count - TELLING_CALLS);
    gw_cursor *cursor =
        calls ? gw_input_cursor(input, kind, paths->rank, columns)
              : gw_cursor_open(input->run, kind,
                               (gw_row_range){rows.first + left_out / 2, rows.count - left_out},
                               columns);
    for (const void *row; (row = gw_cursor_next(cursor));) {
        host_call call = describe_call(kind, row);
        if (call.process != input->ranks.items[paths->rank].process)
            continue;
        gw_add_to_sum(threads, (uint64_t)call.thread, 1);
        if (!calls || call.path == GW_NULL || call.start < during.start || call.start > during.end)
            continue;
        gw_path_time one = {gw_rank_path(paths, call.process, call.path), (int32_t)call.thread, 1,
                            1};
        gw_path_times_add(calls, one);
        if (call.syncs && syncs)
            gw_path_times_add(syncs, (gw_path_time){one.path, GW_NONE, 1, 1});
    }
    return gw_cursor_close(cursor);
}

gw_status gw_read_calls(gw_rank_paths *paths, gw_stretch during, gw_path_times *calls,
                        gw_path_times *syncs)
{
    gw_map threads = {0};
    gw_path_times by_thread = {0}, *counts = calls ? &by_thread : NULL;
    gw_status status = count_calls(paths, GW_MPI_CALLS, during, &threads, counts, syncs);
    if (status == GW_OK)
        status = count_calls(paths, GW_CUDA_CALLS, during, &threads, counts, syncs);
    paths->thread = choose_thread(&threads, gw_input_process(paths->input, paths->rank)->pid);
    GW_EACH (count, &by_thread.all)
        if (calls && count->what == (int32_t)paths->thread)
            gw_path_times_add(calls,
                              (gw_path_time){count->path, GW_NONE, count->time, count->time});
    gw_path_times_free(&by_thread);
    gw_map_free(&threads);
    return status;
}

/* A row stands for as many samples as found the same. */
static void add_sample(gw_path_times *times, gw_path_time sample, int64_t time)
{
    sample.time = time;
    sample.samples = gw_max(1, (time + gw_policy.sample_period / 2) / gw_policy.sample_period);
    if (times && time > 0)
        gw_path_times_add(times, sample);
}

/* A row reaches half a period beyond its first look, and beyond its last. */
static int64_t time_by_looks(const gw_stretches *during, int64_t start, int64_t end)
{
    int64_t reach = gw_min(end - start, gw_policy.sample_period) / 2;
    return (end - start) *
           (gw_stretches_overlap(during, start + reach, start + reach + 1) +
            gw_stretches_overlap(during, end - reach - 1, end - reach)) /
           2;
}

gw_status gw_read_samples(const gw_rank_paths *paths, const gw_sample_sums *sums)
{
    const gw_input *input = paths->input;
    gw_cursor *cursor = gw_input_cursor(input, GW_SAMPLES, paths->rank, GW_ALL_COLUMNS);
    for (const gw_sample_row *row; (row = gw_cursor_next(cursor));) {
        int64_t start = gw_max(row->start, input->from), end = gw_min(row->end, input->to);
        if (row->start == GW_NULL || end <= start || !gw_input_selects(input, paths->rank, end - 1))
            continue;
        int64_t inside = end - start;
        if (sums->during)
            inside = sums->by_instant ? time_by_looks(sums->during, start, end)
                                      : gw_stretches_overlap(sums->during, start, end);
        gw_path_time sample = {gw_rank_path(paths, row->process, row->path),
                               .what = gw_enum_name(&gw_thread_state_enum, row->state)
                                           ? (int32_t)row->state
                                           : GW_NONE};
        bool drives = gw_drives_rank(paths, row->process, row->thread);
        add_sample(drives ? sums->host : sums->beside, sample, inside);
        add_sample(drives ? sums->outside : NULL, sample, end - start - inside);
    }
    return gw_cursor_close(cursor);
}

/* A sample stands for the time around it, so that short stretches cannot be told from what lies
 * between them. Those are therefore joined, on a rank and on its peers alike. */
static gw_stretches widen(const gw_stretches *stretches)
{
    gw_stretches wide = {0};
    GW_EACH (stretch, stretches)
        gw_stretches_add(&wide, stretch->start - gw_policy.sample_period,
                         stretch->end + gw_policy.sample_period);
    return wide;
}

static bool are_mostly_shorter(const gw_stretches *stretches, int64_t length)
{
    int64_t balance = 0;
    GW_EACH (stretch, stretches)
        balance +=
            (stretch->end - stretch->start) * (stretch->end - stretch->start < length ? 1 : -1);
    return balance > 0;
}

/* Without peers to cancel the rest, short stretches go by the instants of the looks. Those are not
 * exact, so for the shortest there is no telling. An imported trace has every call's own time. */
static gw_status read_host(const gw_rank_paths *paths, gw_profile *profile,
                           const gw_stretches *wide)
{
    gw_sample_sums sums = {wide, .host = &profile->paths.host, .beside = &profile->paths.beside};
    bool sampled = gw_input_process(paths->input, paths->rank)->origin == GW_ORIGIN_GPUWRAP;
    if (profile->without_peers || !sampled)
        sums.during = &profile->on_host;
    if (profile->without_peers && sampled) {
        if (are_mostly_shorter(sums.during, gw_policy.shortest_sampled))
            return GW_OK;
        sums.by_instant = are_mostly_shorter(sums.during, 2 * gw_policy.sample_period);
    }
    return gw_read_samples(paths, &sums);
}

static gw_status read_around(const gw_rank_paths *paths, gw_path_profile *found)
{
    gw_input longer = *paths->input;
    gw_rank_paths same = *paths;
    same.input = &longer;
    int64_t half = (longer.around.end - longer.around.start) / 2;
    for (int i = 0; i < 2 && half > 0; i++) {
        longer.from = longer.around.start + i * half;
        longer.to = longer.from + half;
        if (gw_read_samples(&same, &(gw_sample_sums){.host = &found->around[i]}) != GW_OK)
            return GW_FAILED;
    }
    return GW_OK;
}

static gw_stretch extent_of(const gw_stretches *stretches)
{
    if (stretches->count == 0)
        return (gw_stretch){0};
    return (gw_stretch){stretches->items->start, stretches->items[stretches->count - 1].end};
}

gw_status gw_read_path_profile(const gw_input *input, gw_profile *profile)
{
    gw_path_profile *found = &profile->paths;
    if (!gw_has_paths(input) || (!profile->on_host.count && !profile->on_gpu.count))
        return GW_OK;
    found->tree = &input->tree;
    gw_stretches wide = widen(profile->on_host.count ? &profile->on_host : &profile->on_gpu);
    gw_rank_paths paths;
    gw_status status = gw_rank_paths_open(&paths, input, profile->rank);
    if (status == GW_OK)
        status = gw_read_calls(&paths, extent_of(&wide), &found->calls, &found->syncs);
    if (status == GW_OK && profile->on_host.count)
        status = read_host(&paths, profile, &wide);
    if (status == GW_OK && profile->on_host.count && !profile->without_peers &&
        !profile->paths_only)
        status = read_around(&paths, found);
    if (status == GW_OK && profile->on_gpu.count)
        status = gw_read_launches(&paths, &profile->on_gpu, &found->gpu);
    gw_rank_paths_close(&paths);
    free(wide.items);
    return status;
}
