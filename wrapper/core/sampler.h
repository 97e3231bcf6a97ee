/* The counters of a heartbeat, from /proc: they tell a thread that computes from one that is
 * starved of a core or blocked on I/O. Only the first two functions are for other threads than the
 * writer. */
#ifndef GW_WRAPPER_CORE_SAMPLER_H
#define GW_WRAPPER_CORE_SAMPLER_H

#include "format/schema.h"

/* Counts this thread too, from now until it ends, if fewer than 16 are. Takes no lock. */
void gw_sampler_watch(int64_t thread);

/* What this thread of ours reads is not the program's. */
void gw_sampler_leave_out(int64_t thread);

/* Looks whether the threads are blocked on I/O, if the last look is some 20 ms ago. The kernel's
 * own account of that is usually switched off. */
void gw_sampler_look(int64_t now);

/* Fills in the counters that can be read. */
void gw_sampler_read(gw_heartbeat_row *heartbeat);

/* The number of threads that live on after the main one has ended; GW_NULL while it has not. */
int64_t gw_sampler_threads_after_main(void);

/* In the child of a fork. */
void gw_sampler_forget(void);

#endif
