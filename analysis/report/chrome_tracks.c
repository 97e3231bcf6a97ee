#include "analysis/report/chrome_tracks.h"

/* Only the host's events nest: a kernel inside another is none of its parts. */
static bool take(gw_track *track, const gw_event *event)
{
    gw_numbers *open = &track->open;
    while (open->count && open->items[open->count - 1] <= event->start)
        open->count--;
    if (open->count && (event->on_gpu || open->items[open->count - 1] < event->end))
        return false;
    gw_push(open, event->end);
    return true;
}

size_t gw_tracks_place(gw_tracks *tracks, const gw_event *event)
{
    for (uint64_t key = gw_event_track_key(event);; key = gw_hash_mix(key, 1)) {
        size_t position = gw_map_number(&tracks->index, key);
        if (position == tracks->all.count)
            gw_push(&tracks->all, {gw_event_track_name(event), event->on_gpu, {0}});
        if (take(&tracks->all.items[position], event))
            return position;
    }
}

void gw_tracks_free(gw_tracks *tracks)
{
    GW_EACH (track, &tracks->all) {
        free(track->name);
        free(track->open.items);
    }
    free(tracks->all.items);
    gw_map_free(&tracks->index);
}
