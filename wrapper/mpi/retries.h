/* Follows polls that have a little work between them, and so are not folded into one row.
 *
 * Such a loop may be waiting, or may be real work that polls on the side. Where a poll succeeds,
 * its operation is told when the failures began, and the analysis decides. But a loop that has been
 * seen to go on to other MPI calls with nothing found is not held by a request, and tells nothing.
 */
#ifndef GW_WRAPPER_MPI_RETRIES_H
#define GW_WRAPPER_MPI_RETRIES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GW_LONGEST_NAP_NS = 20000000, /* a longer sleep between polls is taken for work */
    GW_INTERRUPT_SHARE = 16,      /* interrupts take at most one part in so many of a loop */
    GW_RETRY_SLOT_BITS = 5,
};

typedef struct {
    int64_t time, cpu; /* `time` is 0 if it was never sampled */
    long sleeps, preemptions;
} gw_mpi_usage;

/* One thread's. Start it as {0}. */
typedef struct {
    int64_t polls; /* 0 between loops */
    int64_t since, interrupted;
    int64_t rows;  /* that the thread had recorded after its last poll */
    int64_t found; /* `polls` at the last one that succeeded */
    uintptr_t caller;
    gw_mpi_usage usage;
    uint8_t
        distrust[1 << GW_RETRY_SLOT_BITS]; /* by caller: successes that are yet to tell nothing */
} gw_mpi_retries;

gw_mpi_usage gw_mpi_sample_usage(void);

/* Whether the thread lost its core or took a nap in the gap that began at `left`, and worked for
 * less than `work` in it. */
bool gw_mpi_was_idle(const gw_mpi_usage *before, int64_t left, int64_t gap, int64_t work);

/* Counts a poll. */
static inline void gw_mpi_retries_add(gw_mpi_retries *retries, uintptr_t caller, int64_t start)
{
    if (retries->polls++ > 0)
        return;
    retries->since = start;
    retries->caller = caller;
    retries->interrupted = retries->found = 0;
}

/* At a call that follows a gap from `left` to `now`, or that is no poll: ends the loop unless it
 * goes on. `usage` is a sample that someone else has taken before the gap. */
void gw_mpi_retries_resume(gw_mpi_retries *retries, bool poll, const gw_mpi_usage *usage,
                           int64_t left, int64_t now);

/* A poll has succeeded, in a row that began at `start`. Returns how much earlier the loop began, or
 * 0 if that is not to be told. */
int64_t gw_mpi_retries_end(gw_mpi_retries *retries, int64_t start);

/* The last success was that of one partition, so the wait for the message goes on. */
static inline void gw_mpi_retries_go_on(gw_mpi_retries *retries)
{
    retries->polls = retries->found;
}

#endif
