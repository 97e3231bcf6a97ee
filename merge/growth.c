#include "merge/growth.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/units.h"

enum {
    RECENT = 60, /* seconds, which allows for wall clocks that differ */
    PATIENCE = GW_HEARTBEAT_INTERVAL * 5 / 2,
    BETWEEN_LOOKS = GW_HEARTBEAT_INTERVAL / 10,
};

int64_t gw_time_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * GW_SECOND + now.tv_nsec;
}

static bool is_recent(const gw_trace *trace)
{
    const gw_process_row *process = &trace->process;
    double written = (double)process->wall + (double)trace->last - (double)process->started;
    double age = (double)gw_time_on(CLOCK_REALTIME) - written;
    return fabs(age) < (double)(RECENT * GW_SECOND);
}

bool gw_trace_is_growing(const gw_trace *trace)
{
    static _Atomic int64_t deadline;
    if (gw_trace_is_clip(trace))
        return trace->clip.is_running;
    for (struct stat file; stat(trace->path, &file) == 0;) {
        if (trace->size != GW_NULL && file.st_size > trace->size)
            return true;
        int64_t unset = 0, now = gw_time_on(CLOCK_MONOTONIC);
        if (!is_recent(trace))
            break;
        atomic_compare_exchange_strong(&deadline, &unset, now + PATIENCE);
        if (now >= deadline)
            break;
        nanosleep(&(struct timespec){.tv_nsec = BETWEEN_LOOKS}, NULL);
    }
    return false;
}
