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

static inline bool gw_operation_is_message(int64_t kind)
{
    return kind == GW_OP_SEND || kind == GW_OP_RECV;
}

/* The size that algbw divides by time, as nccl-tests defines it; GW_NULL if unknown. */
int64_t gw_operation_size(int64_t kind, int64_t bytes, int64_t members);

/* busbw / algbw, as nccl-tests defines it; NaN for kinds that have none. */
double gw_operation_bus_factor(int64_t kind, int64_t members);

/* Whether a kernel's name, mangled or not, is that of one of NCCL's. */
bool gw_kernel_is_nccl(const char *name);

#endif
