/* Finds, for a kernel or copy, the call that launched it and the range that was open then. It is
 * given one rank's ranges and calls in order of time, and remembers a bounded number of calls. */
#ifndef GW_MERGE_LAUNCHES_H
#define GW_MERGE_LAUNCHES_H

#include "format/schema.h"

typedef struct gw_launches gw_launches;

typedef struct {
    int64_t time, range; /* GW_NULL if unknown */
} gw_launch_origin;

/* `calls` is how many the rank has. */
gw_launches *gw_launches_new(int64_t calls);
void gw_launches_free(gw_launches *launches);

/* A range comes before the calls that start with it. */
void gw_launches_add_range(gw_launches *launches, const gw_range_row *range);
void gw_launches_add_call(gw_launches *launches, const gw_cuda_call_row *call);

gw_launch_origin gw_launches_find(const gw_launches *launches, int64_t process,
                                  int64_t correlation);

#endif
