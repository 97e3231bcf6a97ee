/* What each kind of operation guarantees and moves. */
#ifndef GW_FORMAT_OPERATION_H
#define GW_FORMAT_OPERATION_H

#include <stdbool.h>

#include "format/enums.h"

/* Guaranteed order: whose start is certain to come before whose end. */
typedef enum {
    GW_ORDER_NONE,
    GW_ORDER_ALL,       /* nobody leaves before all have entered */
    GW_ORDER_FROM_ROOT, /* nobody leaves before the root has entered */
    GW_ORDER_TO_ROOT,   /* the root does not leave before all have entered */
    GW_ORDER_MESSAGE,   /* the receive does not end before the send has begun */
} gw_order;

/* A collective of zero bytes guarantees nothing, a barrier aside. `bytes` may be GW_NULL. */
gw_order gw_operation_order(int64_t kind, int64_t bytes);

/* An epoch of a window is two messages without data: from the target's MPI_Win_post to the origin's
 * MPI_Win_start, and back from MPI_Win_complete to MPI_Win_wait. */
static inline bool gw_operation_sends(int64_t kind)
{
    return kind == GW_OP_SEND || kind == GW_OP_PSEND || kind == GW_OP_WIN_POST ||
           kind == GW_OP_WIN_COMPLETE;
}

static inline bool gw_operation_receives(int64_t kind)
{
    return kind == GW_OP_RECV || kind == GW_OP_PRECV || kind == GW_OP_WIN_START ||
           kind == GW_OP_WIN_WAIT;
}

static inline bool gw_operation_is_message(int64_t kind)
{
    return gw_operation_sends(kind) || gw_operation_receives(kind);
}

/* Whether it acts on the window of its `peer`, which makes no call for it. */
static inline bool gw_operation_is_one_sided(int64_t kind)
{
    return kind >= GW_OP_WIN_LOCK && kind <= GW_OP_ACCUMULATE;
}

/* Whether no other rank has a part in it. It then has no ordinal, and is never matched. */
static inline bool gw_operation_is_independent(int64_t kind)
{
    return gw_operation_is_one_sided(kind) || kind == GW_OP_FILE_READ || kind == GW_OP_FILE_WRITE;
}

/* Whether its time is that of a file system, not of a network. */
static inline bool gw_operation_is_file_io(int64_t kind)
{
    return kind >= GW_OP_FILE_READ && kind <= GW_OP_FILE_SET;
}

/* The size that algbw divides by time, as nccl-tests defines it; GW_NULL if unknown. */
int64_t gw_operation_size(int64_t kind, int64_t bytes, int64_t members);

/* busbw / algbw, as nccl-tests defines it; NaN for kinds that have none. */
double gw_operation_bus_factor(int64_t kind, int64_t members);

enum {
    GW_SAMPLE_BITS = 36
};

/* The `sample` of an operation's proxy steps: the same on all its ranks, and for the like-numbered
 * messages of all pairs. `identity` is its communicator's, and `round` may be GW_NULL. */
int64_t gw_operation_sample(int64_t identity, int64_t kind, int64_t ordinal, int64_t round);

/* A collective on the copy engines has no kernel. A row of /kernels with this name stands for its
 * copies. */
#define GW_COPY_ENGINE_KERNEL "ncclCopyEngines"

/* Whether a kernel's name, mangled or not, is that of one of NCCL's. */
bool gw_kernel_is_nccl(const char *name);

#endif
