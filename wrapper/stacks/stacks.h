/* Call paths: samples of the program's threads, and the places from which it calls MPI, NCCL and
 * CUDA. The program's threads only copy raw frames. One thread of ours turns those into names and
 * rows, and it alone may use the other headers here unless they say otherwise.
 *
 *   sites.c   a thread that calls ---.                    .-- python.c, python_code.c
 *   timers.c  a thread that computes +--> paths.c --------+-- modules.c, symbols.c, lines.c
 *   look.c    a thread that sleeps --'    --> frames.c    '-- unwind.c
 */
#ifndef GW_WRAPPER_STACKS_STACKS_H
#define GW_WRAPPER_STACKS_STACKS_H

/* After the library has woken; later calls do nothing. It loads libraries. */
void gw_stacks_start(void);

#endif
