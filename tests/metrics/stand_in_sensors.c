/* An NVML whose GPU at 0000:11:00.0 is hot, with the reasons under the name that old drivers use.
 * It has no energy counter. Its NVLinks are in tests/ports. */
#include <stdint.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define ANSWER(function, parameters, statement) \
    int function parameters                     \
    {                                           \
        statement;                              \
        return 0;                               \
    }

static int gpus[] = {0, 1}; /* whether each is hot */

/* clang-format off */
ANSWER(nvmlInit_v2, (void), )
ANSWER(nvmlDeviceGetHandleByPciBusId_v2, (const char *bus, int **gpu), *gpu = &gpus[strcmp(bus, "0000:11:00.0") == 0])
ANSWER(nvmlDeviceGetPowerUsage, (const int *hot, unsigned *value), *value = 300000)
ANSWER(nvmlDeviceGetClockInfo, (const int *hot, int which, unsigned *value), *value = which == 2 ? 2600 : *hot ? 900 : 1800)
ANSWER(nvmlDeviceGetTemperature, (const int *hot, int which, unsigned *value), *value = *hot ? 88 : 50)
ANSWER(nvmlDeviceGetCurrentClocksThrottleReasons, (const int *hot, uint64_t *value), *value = *hot ? 0x20 : 0)
/* clang-format on */
