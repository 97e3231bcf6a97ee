/* gw_now() at half the cost, for a thread that reads it often.
 *
 * Where the kernel's clock is the processor's time-stamp counter, a stamp is the thread's last true
 * reading plus the ticks since then. A reading serves for so short a time that the two clocks stay
 * within some 20 ns, whatever NTP does. */
#ifndef GW_WRAPPER_MPI_STAMPS_H
#define GW_WRAPPER_MPI_STAMPS_H

#include "wrapper/core/recorder.h"

/* One thread's. Start it as {0}. */
typedef struct {
    uint64_t ticks, reach;   /* at the last reading, and for how many more it serves */
    uint64_t rate, measured; /* nanoseconds in 2^32 ticks: to go by, or 0; and as last found */
    int64_t time, latest;    /* that reading, and the last stamp */
    uint64_t base_ticks;     /* an earlier reading, from which the rate is measured */
    int64_t base_time;
} gw_mpi_stamps;

/* Finds out whether the counter may be used. Until then it is not. */
void gw_mpi_stamps_start(void);

/* For gw_mpi_stamp() alone. */
int64_t gw_mpi_stamps_read(gw_mpi_stamps *stamps);

static inline uint64_t gw_ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* A thread's stamps never fall. */
GW_INLINE int64_t gw_mpi_stamp(gw_mpi_stamps *stamps)
{
    uint64_t passed = stamps->reach ? gw_ticks() - stamps->ticks : 0;
    int64_t now = passed < stamps->reach ? stamps->time + (int64_t)(passed * stamps->rate >> 32)
                                         : gw_mpi_stamps_read(stamps);
    return stamps->latest = gw_max(stamps->latest, now);
}

#endif
