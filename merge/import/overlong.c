#include "merge/import/overlong.h"

#include <string.h>

#include "base/search.h"

static int64_t length(gw_extent time)
{
    return time.first == GW_NULL ? 0 : time.last - time.first;
}

void gw_overlong_start(gw_overlong *search)
{
    *search = (gw_overlong){.run = GW_NO_EXTENT, .last_sync_end = GW_NULL};
}

void gw_overlong_add_host_event(gw_overlong *search, gw_extent time, bool waits_for_gpu)
{
    gw_extend(&search->run, time.first, time.last);
    if (waits_for_gpu)
        search->last_sync_end = gw_max(search->last_sync_end, time.last);
}

static void acquit_shortest(gw_overlong *search)
{
    gw_extent time = search->suspects[--search->count].time;
    gw_extend(&search->run, time.first, time.last);
}

void gw_overlong_add_gpu_event(gw_overlong *search, gw_extent time, int64_t device, int64_t stream)
{
    gw_overlong_suspect *suspects = search->suspects;
    uint64_t key = (uint64_t)device << 32 ^ (uint64_t)stream;
    if (time.first > gw_map_get(&search->last_starts, key))
        gw_map_set(&search->last_starts, key, time.first);
    if (search->count == GW_OVERLONG_SUSPECTS) {
        if (length(time) <= length(suspects[search->count - 1].time)) {
            gw_extend(&search->run, time.first, time.last);
            return;
        }
        acquit_shortest(search);
    }
    size_t place = GW_SKIP_WHILE(i, 0, search->count, length(suspects[i].time) >= length(time));
    memmove(&suspects[place + 1], &suspects[place], (search->count++ - place) * sizeof *suspects);
    suspects[place] = (gw_overlong_suspect){time, key};
}

static bool is_inside(int64_t time, gw_extent extent)
{
    return time > extent.first && time < extent.last;
}

/* One long kernel can be all that a trace holds. So something must also show that it had ended: its
 * stream went on, or the host's last wait for the GPU returned. */
static bool is_overlong(const gw_overlong *search, const gw_overlong_suspect *suspect)
{
    return length(suspect->time) > length(search->run) && search->run.first != GW_NULL &&
           (is_inside(gw_map_get(&search->last_starts, suspect->stream), suspect->time) ||
            is_inside(search->last_sync_end, suspect->time));
}

int64_t gw_overlong_finish(gw_overlong *search)
{
    const gw_overlong_suspect *suspects = search->suspects;
    int64_t acquitted = GW_NULL;
    while (search->count > 0 && (length(suspects[search->count - 1].time) == acquitted ||
                                 !is_overlong(search, &suspects[search->count - 1]))) {
        acquitted = length(suspects[search->count - 1].time);
        acquit_shortest(search);
    }
    gw_map_free(&search->last_starts);
    return search->count ? length(suspects[search->count - 1].time) : INT64_MAX;
}
