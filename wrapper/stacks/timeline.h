/* Turns the moments at which a thread was seen into rows of /samples. Each moment stands for the
 * time half way to its neighbours, and equal ones in a row are folded. */
#ifndef GW_WRAPPER_STACKS_TIMELINE_H
#define GW_WRAPPER_STACKS_TIMELINE_H

#include "format/schema.h"

typedef struct {
    int64_t time;
    int64_t since; /* it is known to have held from then on */
    int64_t state, path;
} gw_thread_sample;

/* Start one as {0}. */
typedef struct {
    int64_t start; /* of the row that `last` belongs to */
    gw_thread_sample last;
} gw_timeline;

void gw_timeline_add(gw_timeline *timeline, int64_t thread, gw_thread_sample next);

/* Records the row so far. */
void gw_timeline_flush(gw_timeline *timeline, int64_t thread);

#endif
