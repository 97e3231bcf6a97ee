#include "analysis/report/chrome_tracks.h"

enum {
    NESTING_TRACKS = 8 /* of a family; to try all for each event would take quadratic time */
};

typedef struct {
    int64_t end;
    size_t position;
} plain_track;

struct gw_track_family {
    size_t nesting[NESTING_TRACKS], count;
    GW_VEC(plain_track) others; /* hold one event at a time; a heap, with the first to end on top */
};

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

static size_t add_track(gw_tracks *tracks, const gw_event *event)
{
    gw_push(&tracks->all, {gw_event_track_name(event, GW_NULL), event->on_gpu, {0}});
    return tracks->all.count - 1;
}

static size_t place_on_plain_track(gw_tracks *tracks, gw_track_family *family,
                                   const gw_event *event)
{
    size_t at = 0, count = family->others.count;
    if (!count || family->others.items[0].end > event->start) {
        gw_push(&family->others, {.position = add_track(tracks, event)});
        at = count++;
    }
    plain_track *heap = family->others.items, own = {event->end, heap[at].position};
    for (; at > 0 && heap[(at - 1) / 2].end > own.end; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].end < heap[child].end;
        if (heap[child].end >= own.end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = own;
    return own.position;
}

size_t gw_tracks_place(gw_tracks *tracks, const gw_event *event)
{
    size_t number = gw_map_number(&tracks->index, gw_event_track_key(event));
    if (number == tracks->families.count)
        gw_push(&tracks->families, {.count = 0});
    gw_track_family *family = &tracks->families.items[number];
    for (size_t i = 0; i < NESTING_TRACKS; i++) {
        if (i == family->count)
            family->nesting[family->count++] = add_track(tracks, event);
        if (take(&tracks->all.items[family->nesting[i]], event))
            return family->nesting[i];
    }
    return place_on_plain_track(tracks, family, event);
}

void gw_tracks_free(gw_tracks *tracks)
{
    GW_EACH (track, &tracks->all) {
        free(track->name);
        free(track->open.items);
    }
    GW_EACH (family, &tracks->families)
        free(family->others.items);
    free(tracks->families.items);
    free(tracks->all.items);
    gw_map_free(&tracks->index);
}
