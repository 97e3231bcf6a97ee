/* What the first pass leaves of one capture window of one rank: its rows in a spill, and a summary.
 * A file may hold several. Ranks and communicators are settled later, from all summaries. */
#ifndef GW_MERGE_IMPORT_CAPTURE_H
#define GW_MERGE_IMPORT_CAPTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"
#include "format/enums.h"

enum {
    GW_IMPORT_MAX_RANKS = 1 << 20,
    GW_IMPORT_MAX_RANKS_IN_FILE = 256, /* each has a spill open */
    GW_IMPORT_MAX_DEVICES = 256,
    GW_IMPORT_MAX_STEP = 1000000000,
    GW_IMPORT_MAX_TEXTS = 1 << 22,        /* distinct names of a rank in a file */
    GW_IMPORT_MAX_TEXT_BYTES = 512 << 20, /* in those names together */
    GW_IMPORT_CORRELATION_BITS = 40,
    GW_IMPORT_UNNAMED_GROUP =
        0,                   /* the identity under which NCCL operations without one are timed */
    GW_IMPORT_MPI_WORLD = 1, /* the identity of MPI_COMM_WORLD */
};

/* Both ends are GW_NULL while it is empty. */
typedef struct {
    int64_t first, last;
} gw_extent;

#define GW_NO_EXTENT ((gw_extent){GW_NULL, GW_NULL})

static inline void gw_extend(gw_extent *extent, int64_t first, int64_t last)
{
    extent->first = gw_min(gw_known_or(extent->first, first), first);
    extent->last = gw_max(extent->last, last);
}

static inline bool gw_precedes(gw_extent a, gw_extent b)
{
    return a.first != GW_NULL && a.last < b.first;
}

/* The send of an MPI_Sendrecv. */
typedef struct {
    int64_t peer, tag;
} gw_exchange;

/* A rank's place in a communicator that its trace knows by number, as Nsight Systems' do. */
typedef struct {
    int64_t identity, library;
    int64_t size, member; /* GW_NULL unless the trace saw it set up */
    int64_t largest_peer;
    bool from_start;               /* the capture holds all of the rank's operations on it */
    bool has_hidden_ends;          /* some receive does not say where it came from */
    GW_VEC(gw_extent) collectives; /* the first few; empty ones need not overlap the others' */
    int64_t collective_count;
    GW_VEC(gw_exchange) exchanges;

    /* From communicators.h. */
    bool counted;  /* `from_start` holds for every member */
    bool doubtful; /* messages match only where both ends saw as many */
    bool unpaired; /* its collectives cannot be matched */
    bool exchanges_agree;
    int64_t first_ordinal;
} gw_membership;

typedef struct gw_import_source gw_import_source;

/* Numbers are GW_NULL, and texts NULL, where the file does not say. */
typedef struct {
    const gw_import_source *source;
    char *spill;
    gw_origin origin;
    bool merged; /* a tool has put it in one file with other ranks' traces */
    int64_t rank, size, pid;
    /* A process that runs NCCL on several GPUs is a rank for each. */
    int64_t sibling, siblings;
    int64_t base; /* to add to every stamp, those of `time` included */
    char *host, *nccl_version;
    gw_extent time, steps, correlations;
    int64_t gpu_events, calls; /* to CUDA and MPI */
    bool has_stacks;
    uint64_t fingerprint; /* of their stamps */

    bool cut;
    int64_t unstamped;         /* events left out */
    int64_t unreadable, lost;  /* events skipped, and those of them that may have been of use */
    int64_t overlong;          /* kernels and copies left out... */
    int64_t overlong_duration; /* ...which are those that last this long */
    GW_VEC(const char *) warnings;

    int64_t operations;    /* of NCCL that have a kernel */
    int64_t unsequenced;   /* collectives of a named group that have no sequence number */
    int64_t undescribed;   /* SendRecv kernels of unknown purpose */
    int64_t largest_group; /* or 0 */
    GW_VEC(gw_membership) memberships;
    gw_map membership_numbers; /* by identity */
    gw_map channels;           /* by gw_channel_of(): MPI messages sent, less those received */
} gw_capture;

/* One file. */
struct gw_import_source {
    const char *path; /* to read */
    const char *name; /* for the user */
    size_t index;     /* among the files given */
    const char *scratch;
    bool is_trace; /* it showed itself to be one; also set when reading fails */
    GW_VEC(gw_capture *) captures;
};

/* Adds one if there is none. Earlier results become invalid. */
gw_membership *gw_capture_join(gw_capture *capture, int64_t identity, gw_library library);

/* NULL if there is none. */
const gw_membership *gw_capture_membership(const gw_capture *capture, int64_t identity);

/* Returns its ordinal. `time` is empty if it was not seen to run. */
int64_t gw_membership_add_collective(gw_membership *membership, int64_t kind, int64_t bytes,
                                     gw_extent time);

/* Adds a sentence that outlives the capture, once. */
void gw_capture_warn(gw_capture *capture, const char *sentence);

/* Frees the source's captures, and removes their spills. */
void gw_import_source_clear(gw_import_source *source);

#endif
