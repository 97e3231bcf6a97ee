#include "wrapper/cuda/gpu_clock.h"

#include "base/units.h"
#include "wrapper/core/identity.h"
#include "wrapper/core/recorder.h"

static int64_t clock_shift, clock_started;

void gw_gpu_clock_start(void)
{
    int64_t wall = gw_wall_clock();
    clock_started = gw_now();
    clock_shift = wall - clock_started;
}

uint64_t gw_gpu_clock(void)
{
    return (uint64_t)(gw_now() + clock_shift);
}

int64_t gw_gpu_clock_to_own(uint64_t stamp)
{
    return (int64_t)(stamp - (uint64_t)clock_shift);
}

bool gw_gpu_clock_could_give(uint64_t start, uint64_t end, int64_t now)
{
    return start <= end && gw_gpu_clock_to_own(start) > clock_started - GW_SECOND &&
           gw_gpu_clock_to_own(end) < now + GW_SECOND;
}
