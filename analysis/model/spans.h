/* How far a job had come at each time: its steps, or the growth of a count in /progress. */
#ifndef GW_ANALYSIS_MODEL_SPANS_H
#define GW_ANALYSIS_MODEL_SPANS_H

#include "analysis/statistics.h"
#include "analysis/stretches.h"

/* So many events took `time`, which is less than end - start if something was left out between. */
typedef struct {
    int64_t start, end, time, count;
} gw_span;

/* In order of time. Start them as {0}, and free `items`. */
typedef struct {
    gw_span *items;
    size_t count, capacity;
    int64_t shortest; /* a span takes in the next while it is shorter than this */
} gw_spans;

/* Neighbours are joined as the run grows, so that there are never more than a fixed number. */
void gw_spans_add(gw_spans *spans, gw_span span);

/* Appends `next` to a span, which may be empty. */
static inline void gw_span_join(gw_span *span, gw_span next)
{
    *span = (gw_span){span->count ? span->start : next.start, next.end, span->time + next.time,
                      span->count + next.count};
}

/* The time for each event; NaN without any. */
static inline double gw_span_pace(gw_span span)
{
    return gw_ratio(span.time, span.count);
}

/* A time in which a watched job was recorded in full. */
typedef struct {
    gw_stretch time;
    gw_span progress; /* in it */
} gw_window;

typedef GW_VEC(gw_window) gw_windows;

#endif
