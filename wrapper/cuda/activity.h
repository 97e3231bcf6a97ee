/* CUPTI's activity buffers: lends them, gets finished records out of them early, and counts every
 * record that is lost. */
#ifndef GW_WRAPPER_CUDA_ACTIVITY_H
#define GW_WRAPPER_CUDA_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "wrapper/cuda/libcupti.h"

/* For a CUPTI that has been attached again. Leaves tracing off. */
CUptiResult gw_activity_prepare(void);

/* Leaves tracing on. */
gw_status gw_activity_start(void);

/* Writes what has finished, and leaves the records to another client. */
void gw_activity_stop(void);

/* Switches the tracing of kernels, copies and memsets. Work already launched keeps its record. */
void gw_activity_switch(bool on);

/* While set, CUPTI goes on tracing when the switch is off. Only the work of the calls that were
 * passed to gw_activity_want(), which is hot, is then written. */
void gw_activity_linger(bool lingers);
void gw_activity_want(uint32_t correlation);

/* How many calls were passed to it. */
int64_t gw_activity_launches(void);

/* Writes the work that has finished, except what shares a buffer with earlier work that has not.
 * With `give_up` it writes that too, at the price of the records of all unfinished work. */
void gw_activity_flush(bool give_up);

/* For a launch call to read on entry and, if it launched a kernel, to pass back on exit. That is
 * how records that never come are noticed. Hot. */
uint64_t gw_activity_period(void);
void gw_activity_expect_kernel(uint64_t entered_in);
void gw_activity_expect_graph(void);

#endif
