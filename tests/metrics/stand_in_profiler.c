/* The stand-in CUPTI's range profiler. As the real one, it waits for the whole context, and fails
 * while another process has the counters. A kernel takes 7 us, and each other counter is 50.5; one
 * with "absent" in its name does not exist. With STAND_IN_FAULT=forbidden there is no permission.
 *
 * Parameters are taken as 8-byte words, of which the first two are a size and a null pointer. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/cuda/stand_in/gpu.h"

typedef union {
    size_t number;
    const char *text, **texts;
    double *values;
} word;

static int counters = -1;

#define FUNCTION(name) CUptiResult cupti##name(word *words __attribute__((unused)))
#define SETS(name, statement) \
    FUNCTION(name)            \
    {                         \
        statement;            \
        return CUPTI_SUCCESS; \
    }

SETS(ProfilerInitialize, )
SETS(DeviceGetChipName, words[3].text = "STANDIN")
SETS(ProfilerHostInitialize, words[5].text = "a host object")
SETS(ProfilerHostDeinitialize, )
SETS(ProfilerHostGetMetricProperties, words[6].text = "percent")
SETS(ProfilerHostGetConfigImageSize, words[3].number = 16)
SETS(ProfilerHostGetConfigImage, )
SETS(ProfilerHostGetNumOfPasses, words[4].number = 4)
SETS(RangeProfilerEnable, words[3].text = "a profiler")
SETS(RangeProfilerGetCounterDataSize, words[7].number = 16)
SETS(RangeProfilerCounterDataImageInitialize, )
SETS(RangeProfilerSetConfig, )
SETS(RangeProfilerStop, gpu_drain(ALL_GPUS))
SETS(RangeProfilerDecodeData, )
SETS(RangeProfilerGetCounterDataInfo, words[4].number = 1)
SETS(RangeProfilerDisable, close(counters); counters = -1)

FUNCTION(ProfilerHostConfigAddMetrics)
{
    for (size_t i = 0; i < words[4].number; i++)
        if (strstr(words[3].texts[i], "absent"))
            return CUPTI_ERROR_INVALID_PARAMETER;
    return CUPTI_SUCCESS;
}

FUNCTION(ProfilerHostEvaluateToGpuValues)
{
    for (size_t i = 0; i < words[7].number; i++)
        words[8].values[i] = strcmp(words[6].texts[i], "gpu__time_duration.sum") == 0 ? 7000 : 50.5;
    return CUPTI_SUCCESS;
}

FUNCTION(RangeProfilerStart)
{
    if (variable_is("STAND_IN_FAULT", "forbidden"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    const char *folder = getenv("JOB_FOLDER");
    counters = folder ? open(folder, O_RDONLY) : -1;
    if (flock(counters, LOCK_EX | LOCK_NB) != 0)
        return CUPTI_ERROR_HARDWARE_BUSY;
    gpu_drain(ALL_GPUS);
    usleep(50000);
    return CUPTI_SUCCESS;
}
