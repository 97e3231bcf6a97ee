/* Puts one rank's events on the tracks of a Chrome trace. Viewers drop an event that overlaps
 * another on its track without nesting in it, so such an event gets a further track. */
#ifndef GW_ANALYSIS_REPORT_CHROME_TRACKS_H
#define GW_ANALYSIS_REPORT_CHROME_TRACKS_H

#include "analysis/report/events.h"

typedef struct {
    char *name;
    bool on_gpu;
    gw_numbers open; /* the ends of the events that are open, innermost last */
} gw_track;

typedef struct gw_track_family gw_track_family;

/* Start one as {0}. */
typedef struct {
    GW_VEC(gw_track) all;
    GW_VEC(gw_track_family) families; /* the tracks of one thread or stream */
    gw_map index;
} gw_tracks;

/* The position in `all` of the event's track. Events come in order of start. */
size_t gw_tracks_place(gw_tracks *tracks, const gw_event *event);

void gw_tracks_free(gw_tracks *tracks);

#endif
