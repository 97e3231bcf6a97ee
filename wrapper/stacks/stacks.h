/* Call paths: samples of the program's threads, and the places from which it calls MPI, NCCL and
 * CUDA. The program's threads only copy raw frames. One thread of ours turns those into names and
 * rows, and it alone may use the other headers here unless they say otherwise.
 *
 *   sites.c   a thread that calls ---.                    .-- python.c, python_code.c
 *   timers.c  a thread that computes +--> paths.c --------+-- modules.c, symbols.c, lines.c
 *   watch.c   a thread that sleeps --'    --> frames.c    '-- unwind.c
 */
#ifndef GW_WRAPPER_STACKS_STACKS_H
#define GW_WRAPPER_STACKS_STACKS_H

#include <stdint.h>

/* After the library has woken; later calls do nothing. It loads libraries. */
void gw_stacks_start(void);

/* The calling thread's path, for a `path` column, or GW_NULL. `caller` is the address to which the
 * intercepted function returns, or 0 in a callback. Hot for a path that the thread has had before;
 * not for signal handlers. */
int64_t gw_call_path(uintptr_t caller);

/* The same for a sample of the calls, which includes each thread's first two of a `kind`, such as a
 * kernel; GW_NULL for the others. */
int64_t gw_sampled_call_path(uintptr_t kind);

#endif
