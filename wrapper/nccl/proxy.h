/* Records the chunks that NCCL's proxy thread moves over the network, for a sample of the
 * operations.
 *
 * NCCL reads its event mask before it tells of a call, shares it among threads, and freezes it in
 * graphs. So the mask always asks for proxy events, and the choice lies in the handle of the task,
 * which NCCL names as their parent: without one, a chunk costs one callback that returns at once.
 * The handle holds all that a row needs, since under PXN the events come in another process. */
#ifndef GW_WRAPPER_NCCL_PROXY_H
#define GW_WRAPPER_NCCL_PROXY_H

#include "format/schema.h"
#include "wrapper/nccl/abi.h"

/* The handle for an operation's task, or NULL if it is not sampled. `round` may be GW_NULL, and
 * `earlier` counts the operations like it. All its ranks choose alike. Call with the lock held. */
void *gw_proxy_sample(const gw_operation_row *operation, int64_t round, int64_t earlier);

/* These take no lock, and any handle. `event` is a proxy event of version 4 or later. */
void *gw_proxy_started(unsigned type, const gw_nccl_event *event);
void gw_proxy_changed(const void *handle, int state, const void *details);
void gw_proxy_stopped(const void *handle);

#endif
