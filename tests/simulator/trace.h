/* Writes one rank's trace as the wrapper would. Times are true ones, and are read on the rank's
 * clock here. Every function but open and close does nothing for a null trace. */
#ifndef GW_TESTS_SIMULATOR_TRACE_H
#define GW_TESTS_SIMULATOR_TRACE_H

#include "tests/simulator/simulator.h"

typedef struct sim_trace sim_trace;

typedef struct {
    int64_t start, end;
} sim_span;

/* What the host thread does; waiting in CUDA or MPI spins, and so counts as computing. */
typedef enum {
    HOST_COMPUTING,
    HOST_STARVED,
    HOST_IO,
    HOST_ASLEEP,
    HOST_STATES
} sim_host_state;

gw_status sim_trace_open(const sim_job *job, int64_t rank, int64_t started, sim_trace **trace);
gw_status sim_trace_close(sim_trace *trace, int64_t time);

/* Brings the host thread's counters and the heartbeats up to `until`. The other functions for the
 * host do so themselves, and must come in order of time. */
void sim_trace_host(sim_trace *trace, sim_host_state state, int64_t until);

/* While no window is open, only the counters and the heartbeats go on. */
void sim_trace_window(sim_trace *trace, bool open, int64_t time);

/* An operation begins, after which there have been so many job-wide collectives. */
void sim_trace_progress(sim_trace *trace, int64_t time, int64_t collectives);
void sim_trace_range(sim_trace *trace, const char *name, sim_span span);
void sim_trace_cuda_call(sim_trace *trace, const char *name, gw_call_kind kind, sim_span span);

/* These belong to the CUDA call before them. */
void sim_trace_kernel(sim_trace *trace, const char *name, int stream, double size, sim_span span);
void sim_trace_copy(sim_trace *trace, const sim_instruction *copy, sim_span span);
void sim_trace_nccl(sim_trace *trace, const sim_instruction *operation, int64_t issued,
                    sim_span span);

/* A stream's wait for another. Without streams, the host's for the GPU in the call before. */
void sim_trace_wait(sim_trace *trace, int64_t time, const sim_instruction *streams);

/* An MPI call that completes `count` operations. */
void sim_trace_mpi(sim_trace *trace, const char *name, const sim_instruction *operations,
                   int64_t count, sim_span span);

#endif
