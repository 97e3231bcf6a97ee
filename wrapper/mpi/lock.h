/* A lock for a few dozen instructions' work, at half the cost of a mutex, and the one of them that
 * this folder shares. */
#ifndef GW_WRAPPER_MPI_LOCK_H
#define GW_WRAPPER_MPI_LOCK_H

#include <stdatomic.h>

#include "wrapper/core/recorder.h"

/* Start one as {0}. */
typedef struct {
    atomic_bool held;
} gw_lock;

/* Guards communicators, operations and requests. What is said to run "under gw_mpi_lock" may do
 * without it where gw_mpi_is_serial allows. */
extern gw_lock gw_mpi_lock;

/* Set while MPI allows only one call at a time. Then gw_mpi_lock only keeps out the thread that
 * flushes, which looks at nothing but the operations that have outlived their calls, and changes
 * nothing that a plan or a request holds. Work that leaves those operations alone needs no lock. */
extern atomic_bool gw_mpi_is_serial;

/* Takes the lock if it is free. */
static inline bool gw_lock_grab(gw_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

/* Takes a lock that was not free. */
void gw_lock_wait(gw_lock *lock);

/* For flushing, when the holder may be a thread that a signal has stopped for good. */
bool gw_lock_try(gw_lock *lock);

static inline void gw_lock_take(gw_lock *lock)
{
    if (!gw_lock_grab(lock))
        gw_lock_wait(lock);
}

static inline void gw_lock_release(gw_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

static inline void gw_mpi_lock_if(bool needed)
{
    if (needed)
        gw_lock_take(&gw_mpi_lock);
}

static inline void gw_mpi_unlock_if(bool needed)
{
    if (needed)
        gw_lock_release(&gw_mpi_lock);
}

#endif
