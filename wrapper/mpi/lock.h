/* A lock for a few dozen instructions' work, at half the cost of a mutex. Start one as {0}. */
#ifndef GW_WRAPPER_MPI_LOCK_H
#define GW_WRAPPER_MPI_LOCK_H

#include <sched.h>
#include <stdatomic.h>

#include "wrapper/core/recorder.h"

typedef struct {
    atomic_bool held;
} gw_lock;

static inline void gw_lock_take(gw_lock *lock)
{
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        sched_yield();
}

/* For flushing, when the holder may be a thread that a signal has stopped for good. */
static inline bool gw_lock_try(gw_lock *lock)
{
    int64_t deadline = gw_now() + 100000000;
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        if (gw_now() > deadline)
            return false;
        sched_yield();
    }
    return true;
}

static inline void gw_lock_release(gw_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
