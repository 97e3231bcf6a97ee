/* NCCL loads one profiler plugin, so the user's own is run from ours. It gets the events that it
 * asks for, with its own context and handles, in the newest version that it and NCCL both have. */
#ifndef GW_WRAPPER_NCCL_CHAIN_H
#define GW_WRAPPER_NCCL_CHAIN_H

#include "wrapper/nccl/communicator.h"

/* Also sets NCCL's mask, to `our_mask` and whatever that plugin adds. */
void gw_chain_init(gw_communicator *communicator, const gw_nccl_setup *setup, int version,
                   int our_mask);
void gw_chain_finalize(gw_communicator *communicator);

bool gw_chain_has_plugin(void);

/* `ours` is our handle for the event, or NULL. Returns the handle for NCCL. */
void *gw_chain_start(gw_communicator *communicator, const void *event, int version, void *ours);
void gw_chain_change_state(void *handle, int state, void *details);
void gw_chain_stop(void *handle);

#endif
