#include "wrapper/mpi/lock.h"

#include <sched.h>

gw_lock gw_mpi_lock;
atomic_bool gw_mpi_is_serial;

void gw_lock_wait(gw_lock *lock)
{
    do
        sched_yield();
    while (!gw_lock_grab(lock));
}

bool gw_lock_try(gw_lock *lock)
{
    int64_t deadline = gw_now() + 100000000;
    while (!gw_lock_grab(lock)) {
        if (gw_now() > deadline)
            return false;
        sched_yield();
    }
    return true;
}
