/* The first pass: reads one file, which is one capture window of one rank, into a spill and a
 * summary. Its rank and its base time may stand at its very end, so nothing is final yet. */
#ifndef GW_MERGE_IMPORT_CAPTURE_H
#define GW_MERGE_IMPORT_CAPTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
    GW_IMPORT_MAX_RANKS = 1 << 20,
    GW_IMPORT_MAX_STEP = 1000000000,
    GW_IMPORT_MAX_TEXTS = 1 << 22,        /* distinct names in a file */
    GW_IMPORT_MAX_TEXT_BYTES = 512 << 20, /* in those names together */
    GW_IMPORT_CORRELATION_BITS = 40,
};

/* Both ends are GW_NULL while it is empty. */
typedef struct {
    int64_t first, last;
} gw_extent;

/* Numbers are GW_NULL, and texts NULL, where the file does not say. */
typedef struct {
    const char *path; /* given */
    const char *copy; /* given: what to read in its place, or NULL */
    char *spill;      /* given */
    bool is_trace, cut;
    int64_t rank, size, pid;
    int64_t base; /* to add to every stamp, those of `time` included */
    char *host, *nccl_version;
    gw_extent time, steps, correlations;
    int64_t unstamped;     /* events left out */
    int64_t operations;    /* that have a kernel */
    int64_t unsequenced;   /* collectives of a named group that have no sequence number */
    int64_t undescribed;   /* SendRecv kernels of unknown purpose */
    int64_t largest_group; /* or 0 */
} gw_capture;

/* Fills in all but the given fields. `is_trace` is also set on failure. */
gw_status gw_capture_read(gw_capture *capture);

#endif
