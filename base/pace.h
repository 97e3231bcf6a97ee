/* Notices, while a job runs, that its pace has left that of its own past.
 *
 * Nobody knows how long a step is, or how evenly the counted events fall within it. So time is cut
 * into spans of several lengths at once. At each length, the latest spans are held against the
 * spread of the earlier ones. Lengths below a step have so wide a spread that they stay silent. */
#ifndef GW_BASE_PACE_H
#define GW_BASE_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GW_PACE_SCALES = 13, /* spans of half a second, of a second, and so on up to 34 minutes */
    GW_PACE_SPANS = 32,
};

typedef struct {
    int64_t elapsed, count;       /* of the span that is being filled */
    int64_t rates[GW_PACE_SPANS]; /* a ring, in thousandths of an event a second */
    size_t spans;                 /* so far */
} gw_pace_scale;

/* Start one as {0}. */
typedef struct {
    gw_pace_scale scales[GW_PACE_SCALES];
    int64_t elapsed, past_begins; /* the second is when start-up ended, or the last change began */
    bool has_settled;
} gw_pace;

typedef struct {
    double slowdown; /* the former rate over the present one, so under 1 if the job is quicker */
    int64_t lasted;  /* for at least this long */
} gw_pace_change;

/* Adds a stretch of time, in nanoseconds, with so many events. True once for each change. A full
 * stop, as for a checkpoint, is none. */
bool gw_pace_add(gw_pace *pace, int64_t elapsed, int64_t count, gw_pace_change *change);

/* The shortest span over which the rate is even, and which so holds a step or more; GW_NULL until
 * there is one. */
int64_t gw_pace_even_span(const gw_pace *pace);

#endif
