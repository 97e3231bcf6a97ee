#include "wrapper/metrics/sensors.h"

#include <stdatomic.h>

#include "gpu/nvml.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/driver.h"

enum {
    MOST_DEVICES = 256
};

/* Of NVML's stable ABI, in which every function returns 0 on success. */
enum {
    CLOCK_SM = 1,
    CLOCK_MEMORY = 2,
    TEMPERATURE_OF_CHIP = 0,
};

static struct {
    atomic_bool seen, is_due;
    char bus_id[32];
    void *handle;
} gpus[MOST_DEVICES];

void gw_sensors_add(CUcontext context)
{
    uint32_t device = 0;
    if (gw_cupti.GetDeviceId(context, &device) != CUPTI_SUCCESS || device >= MOST_DEVICES ||
        atomic_exchange(&gpus[device].seen, true))
        return;
    (void)GW_DRIVER(cuDeviceGetPCIBusId, gpus[device].bus_id, sizeof gpus[device].bus_id,
                    (CUdevice)device);
    gpus[device].is_due = true;
}

/* Each of these is GW_NULL where the GPU has no such sensor. */
static int64_t read_plain(void *gpu, const char *function)
{
    int (*get)(void *, unsigned *) = (int (*)(void *, unsigned *))gw_nvml_function(function);
    unsigned value = 0;
    return get && get(gpu, &value) == 0 ? (int64_t)value : GW_NULL;
}

static int64_t read_one_of(void *gpu, const char *function, int which)
{
    int (*get)(void *, int, unsigned *) =
        (int (*)(void *, int, unsigned *))gw_nvml_function(function);
    unsigned value = 0;
    return get && get(gpu, which, &value) == 0 ? (int64_t)value : GW_NULL;
}

static int64_t read_wide(void *gpu, const char *function)
{
    int (*get)(void *, uint64_t *) = (int (*)(void *, uint64_t *))gw_nvml_function(function);
    uint64_t value = 0;
    return get && get(gpu, &value) == 0 ? (int64_t)value : GW_NULL;
}

static void write_row(int device, void *gpu)
{
    gw_sensor_row *row = gw_record_begin(GW_SENSORS);
    if (!row)
        return;
    row->time = gw_now();
    row->device = device;
    row->power = read_plain(gpu, "nvmlDeviceGetPowerUsage");
    row->power_limit = read_plain(gpu, "nvmlDeviceGetEnforcedPowerLimit");
    row->energy = read_wide(gpu, "nvmlDeviceGetTotalEnergyConsumption");
    row->sm_clock = read_one_of(gpu, "nvmlDeviceGetClockInfo", CLOCK_SM);
    row->top_sm_clock = read_one_of(gpu, "nvmlDeviceGetMaxClockInfo", CLOCK_SM);
    row->memory_clock = read_one_of(gpu, "nvmlDeviceGetClockInfo", CLOCK_MEMORY);
    row->temperature = read_one_of(gpu, "nvmlDeviceGetTemperature", TEMPERATURE_OF_CHIP);
    row->throttle = read_wide(gpu, "nvmlDeviceGetCurrentClocksEventReasons");
    if (row->throttle == GW_NULL)
        row->throttle = read_wide(gpu, "nvmlDeviceGetCurrentClocksThrottleReasons");
    gw_record_commit();
}

void gw_sensors_sample(void)
{
    for (int device = 0; device < MOST_DEVICES; device++) {
        if (atomic_exchange(&gpus[device].is_due, false) &&
            !(gpus[device].handle = gw_nvml_open_gpu(gpus[device].bus_id)))
            gw_record_note(GW_NOTE_WARNING, GW_NULL,
                           "--system-profiling records nothing, as NVML (libnvidia-ml.so.1) is "
                           "missing or does not show the GPU; see whether nvidia-smi works");
        if (gpus[device].handle)
            write_row(device, gpus[device].handle);
    }
}
