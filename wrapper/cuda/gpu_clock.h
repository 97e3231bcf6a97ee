/* The clock for CUPTI to stamp with: the monotonic one, moved by a constant to agree with the wall
 * clock at the start. So no step reaches it, converting back is exact, and a CUPTI that falls back
 * on its own clock, as some releases do, is still right unless there was a step. */
#ifndef GW_WRAPPER_CUDA_GPU_CLOCK_H
#define GW_WRAPPER_CUDA_GPU_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

void gw_gpu_clock_start(void);
uint64_t gw_gpu_clock(void);
int64_t gw_gpu_clock_to_own(uint64_t stamp);

/* Whether two stamps are in order, and within a second of the clock's life up to `now`. */
bool gw_gpu_clock_could_give(uint64_t start, uint64_t end, int64_t now);

#endif
