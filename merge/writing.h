/* One rank while it is written. Private to merge/write*.c. */
#ifndef GW_MERGE_WRITING_H
#define GW_MERGE_WRITING_H

#include "merge/operations.h"
#include "merge/output.h"
#include "merge/state.h"

typedef struct {
    gw_merge *merge;
    gw_merge_rank *rank;
    gw_rank_output *output;
    gw_reader reader;
    gw_operations operations;
    GW_VEC(int64_t) openings;      /* when recording was switched on */
    GW_VEC(size_t) kernels_before; /* NCCL's, before each of those that a kernel follows */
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

/* Gives `operations` their kernels and calls. */
void gw_write_intervals(gw_writing *own);

/* Needs all three. */
void gw_write_operations(gw_writing *own);

#endif
