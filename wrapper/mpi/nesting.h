/* Whether a thread is still inside its MPI call. A callback, a signal handler or another tool can
 * make calls within it, and can leave it by longjmp() or an exception without our seeing that.
 * Error handlers, which often do, are dealt with beforehand, in error_handlers.c. */
#ifndef GW_WRAPPER_MPI_NESTING_H
#define GW_WRAPPER_MPI_NESTING_H

#include <stdbool.h>
#include <stdint.h>

/* For a function of ours that `caller` has called while this thread has a call. If that call turns
 * out to have been left, it is forgotten, and noted as a loss. */
bool gw_mpi_is_nested(uintptr_t caller);

/* Lets the thread make new calls although its call has not returned. */
void gw_mpi_set_call_aside(void);

/* For the CUDA and NCCL parts. Hot, and so less sure of a call that was left. */
bool gw_mpi_is_in_call(void);

#endif
