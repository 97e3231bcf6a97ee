/* One rank while it is written. Private to merge/write*.c. */
#ifndef GW_MERGE_WRITING_H
#define GW_MERGE_WRITING_H

#include "merge/operations.h"
#include "merge/output.h"

typedef struct {
    gw_merge *merge;
    gw_merge_rank *rank;
    gw_rank_output *output;
    gw_reader reader;
    gw_carriers kernels, calls; /* numbered from the rank's first row */
    GW_VEC(int64_t) openings;   /* when recording was switched on */
} gw_writing;

/* Notes that a process has a record at that time, and returns the process. */
static inline gw_merge_process *gw_writing_see(gw_writing *own, int64_t process, int64_t time)
{
    gw_merge_process *seen = &own->merge->processes.items[process];
    seen->last_seen = gw_max(seen->last_seen, time);
    return seen;
}

/* Fills `openings`. */
void gw_write_plain(gw_writing *own);

/* Its last part, which needs the heartbeats. */
void gw_write_windows(gw_writing *own);

/* Another part. */
void gw_write_frames(gw_writing *own);

/* Fills `kernels` and `calls`. */
void gw_write_intervals(gw_writing *own);

/* Needs all three. */
void gw_write_operations(gw_writing *own);

#endif
