/* The second pass over a rank, for the names that the model does not keep. */
#include "analysis/load/activity.h"
#include "analysis/load/load.h"
#include "analysis/load/paths.h"
#include "analysis/load/sensors.h"
#include "base/parallel.h"

typedef struct {
    const gw_input *input;
    gw_profile *profiles;
} profiling;

static gw_status read_work(const gw_input *input, gw_profile *profile)
{
    const gw_stretches *during = &profile->on_gpu;
    gw_cover busy = GW_EMPTY_COVER;
    gw_activities stream;
    gw_activities_open(&stream, input, profile->rank, !profile->exclusive);
    for (gw_activity event; gw_activities_next(&stream, &event) &&
                            event.start < during->items[during->count - 1].end;) {
        if (event.is_elsewhere || (event.doing != GW_DOING_COMPUTE && event.doing != GW_DOING_COPY))
            continue;
        int64_t added = gw_cover_add(&busy, event.start, event.end);
        int64_t time = gw_stretches_overlap(
            during, profile->exclusive ? event.end - added : event.start, event.end);
        if (time > 0)
            gw_tallies_add(&profile->work, event.name, event.doing, time, event.amount);
    }
    return gw_activities_close(&stream);
}

static gw_status read_openings(const gw_input *input, gw_profile *profile, gw_kind kind)
{
    _Static_assert(GW_COLUMN(gw_range_row, name) == GW_COLUMN(gw_cuda_call_row, name),
                   "both tables begin alike");
    gw_cursor *cursor = gw_input_cursor(input, kind, profile->rank, GW_RANGE_SPAN);
    for (const int64_t *row; (row = gw_cursor_next(cursor));) {
        int64_t start = row[GW_COLUMN(gw_range_row, start)],
                end = row[GW_COLUMN(gw_range_row, end)];
        int64_t name = row[GW_COLUMN(gw_range_row, name)];
        const char *text = gw_input_text(input, name);
        int64_t time = text && start != GW_NULL && end > start
                           ? gw_stretches_overlap(&profile->on_host, start, end)
                           : 0;
        if (time <= 0)
            continue;
        uint64_t stem = gw_hash_bytes(text, gw_range_stem_length(text)) >> 1;
        gw_tallies_add(&profile->openings, (int64_t)stem, GW_DOING_HOST, time, end - start);
        gw_map_set(&profile->opening_names, stem, name);
    }
    return gw_cursor_close(cursor);
}

static gw_status read_throttling(const gw_input *input, gw_profile *profile)
{
    gw_gpu_samples worst;
    gw_status status = gw_load_most_throttled(input, profile->rank, &profile->on_gpu, &worst);
    profile->throttled = gw_series_mean(worst.throttled);
    profile->clock = gw_series_mean(worst.sm_clock);
    profile->top_clock = gw_series_most(worst.top_sm_clock);
    profile->throttle_reasons = worst.reasons;
    return status;
}

static gw_status fill(void *context, size_t index)
{
    const profiling *p = context;
    gw_profile *profile = &p->profiles[index];
    if (profile->paths_only && !gw_has_paths(p->input))
        return GW_OK;
    if (profile->on_gpu.count &&
        (read_work(p->input, profile) != GW_OK ||
         (!profile->exclusive && read_throttling(p->input, profile) != GW_OK)))
        return GW_FAILED;
    if (profile->on_host.count && !profile->paths_only &&
        (read_openings(p->input, profile, GW_RANGES) != GW_OK ||
         read_openings(p->input, profile, GW_CUDA_CALLS) != GW_OK))
        return GW_FAILED;
    return profile->exclusive ? GW_OK : gw_read_path_profile(p->input, profile);
}

gw_status gw_load_profiles(const void *input, gw_profile *profiles, size_t count)
{
    return gw_parallel_try(count, fill, &(profiling){input, profiles});
}
