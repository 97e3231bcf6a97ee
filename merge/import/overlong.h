/* Finds kernels and copies that claim to last longer than the whole run, which profilers write when
 * a stamp is lost. Pure, and in fixed memory: events may come in any order. */
#ifndef GW_MERGE_IMPORT_OVERLONG_H
#define GW_MERGE_IMPORT_OVERLONG_H

#include "merge/import/capture.h"

enum {
    GW_OVERLONG_SUSPECTS = 256 /* the most that can be found */
};

typedef struct {
    gw_extent time;
    uint64_t stream;
} gw_overlong_suspect;

/* Start one with gw_overlong_start(). */
typedef struct {
    gw_extent run; /* of all events but the suspects */
    int64_t last_sync_end;
    gw_map last_starts;                                 /* by stream */
    gw_overlong_suspect suspects[GW_OVERLONG_SUSPECTS]; /* the longest events, longest first */
    size_t count;
} gw_overlong;

void gw_overlong_start(gw_overlong *search);
void gw_overlong_add_host_event(gw_overlong *search, gw_extent time, bool waits_for_gpu);
void gw_overlong_add_gpu_event(gw_overlong *search, gw_extent time, int64_t device, int64_t stream);

/* Returns the least duration that is too long, or INT64_MAX. Then `run` is the time of all shorter
 * events, and `count` the number of the others. */
int64_t gw_overlong_finish(gw_overlong *search);

#endif
