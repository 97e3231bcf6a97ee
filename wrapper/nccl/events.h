/* Follows NCCL's events, and CUDA's launches between them, on each thread, and files what they say
 * in batches. An ordinary group gives, in this order:
 *
 *   group starts; a call for each operation; group is ending;
 *   for each kernel: launch starts, cuLaunchKernelEx(), launch stops,
 *                    plan starts, a task for each operation, plan stops;
 *   group stops.
 *
 * A non-blocking communicator launches on another thread, after the group has stopped. A plan that
 * needs the network comes on CUDA's callback thread while graphs are in use, and for a captured
 * kernel then at each replay. A collective on the copy engines has an event in place of its launch
 * and plan. Before version 5 there are only launches, plans and tasks. */
#ifndef GW_WRAPPER_NCCL_EVENTS_H
#define GW_WRAPPER_NCCL_EVENTS_H

#include "wrapper/nccl/communicator.h"

/* Begins to follow launches, once. Returns the mask of the events that are needed. */
int gw_nccl_events_start(int version);

/* `event` is laid out for version 7, and `slot` is where NCCL will keep its handle. Returns that
 * handle, or NULL if the event's stop is of no interest. */
void *gw_nccl_event_started(gw_communicator *communicator, const gw_nccl_event *event,
                            const void *slot);

/* These take any handle. */
void gw_nccl_event_changed(const void *handle, int state);
void gw_nccl_event_stopped(const void *handle);

#endif
