/* The places from which the program calls MPI, NCCL and CUDA. */
#ifndef GW_WRAPPER_STACKS_SITES_H
#define GW_WRAPPER_STACKS_SITES_H

#include <stdint.h>

/* The calling thread's path, for a `path` column, or GW_NULL. `caller` is the address to which the
 * intercepted function returns, or 0 in a callback. Hot for a path that the thread has had before;
 * not for signal handlers. */
int64_t gw_call_path(uintptr_t caller);

/* The same for a sample of the calls, which includes each thread's first two of a `kind`, such as a
 * kernel; GW_NULL for the others. */
int64_t gw_sampled_call_path(uintptr_t kind);

/* These two are for a thread of the program. The first loads a library. */
void gw_sites_start(void);
void gw_sites_stop(void);

/* Calls back with the threads that have made their first call since the last time. */
void gw_sites_each_new_thread(void (*see)(int64_t id));

#endif
