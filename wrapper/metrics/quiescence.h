/* Brings a host's GPU work to a quiescence for a replay, or gives up in good time.
 *
 * A replay waits for its context, so a communication kernel there that needs a later launch would
 * hang it. It also puts the GPU's memory back after each pass, which would undo what a neighbour's
 * kernel writes there meanwhile. So a replay begins only when this process has nothing in flight
 * and no rank of the host has communication in flight, and such work waits until it ends. */
#ifndef GW_WRAPPER_METRICS_QUIESCENCE_H
#define GW_WRAPPER_METRICS_QUIESCENCE_H

#include <stdbool.h>

#include "wrapper/cuda/libcupti.h"

gw_status gw_quiescence_start(void);

void gw_quiescence_add_context(CUcontext handle);
void gw_quiescence_remove_context(CUcontext handle);

/* Waiting for a context would spoil the capture of a graph. Count between entering and leaving. */
void gw_quiescence_count_capture(int change);
bool gw_quiescence_is_capturing(void);

/* Around each call that gives the GPU work and is not measured. */
void gw_quiescence_enter_work(bool communicates);
void gw_quiescence_leave_work(void);

/* Fails, with the reason, if work does not end. Otherwise this process has the GPU's counters until
 * gw_quiescence_end(). */
gw_status gw_quiescence_begin(const char *bus_id);
void gw_quiescence_end(void);

/* If another rank is waiting to measure, tells it when this one's communication has ended. */
void gw_quiescence_serve_others(void);

#endif
