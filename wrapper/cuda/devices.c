#include "wrapper/cuda/devices.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/loaded.h"
#include "wrapper/cuda/session.h"

enum {
    MOST_DEVICES = 256,
    UUID_TEXT_SIZE = sizeof "GPU-01234567-0123-0123-0123-0123456789ab",
};

static atomic_bool described[MOST_DEVICES], left_out[MOST_DEVICES];

/* Calls a function of the driver that the program has loaded; true on success. None of those used
 * here needs or makes a context. */
#define DRIVER(name, ...)                                                \
    __extension__({                                                      \
        __typeof__(&(name)) function =                                   \
            (__typeof__(function))gw_loaded_symbol("libcuda.so", #name); \
        function &&function(__VA_ARGS__) == CUDA_SUCCESS;                \
    })

static void record_driver_version(void)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    int version = 0;
    char text[32];
    if (atomic_flag_test_and_set(&done) || !DRIVER(cuDriverGetVersion, &version))
        return;
    snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
    gw_record_setting("CUDA driver version", text);
}

/* As nvidia-smi prints it; empty if unknown. */
static void read_uuid(CUdevice device, char text[UUID_TEXT_SIZE])
{
    CUuuid uuid;
    text[0] = '\0';
    if (!DRIVER(cuDeviceGetUuid_v2, &uuid, device))
        return;
    int length = snprintf(text, UUID_TEXT_SIZE, "GPU");
    for (int i = 0; i < 16; i++)
        length += snprintf(text + length, (size_t)(UUID_TEXT_SIZE - length), "%s%02x",
                           i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                           (unsigned char)uuid.bytes[i]);
}

static void write_row(CUdevice device, const char *uuid)
{
    char name[256], bus_id[32];
    gw_device_row known;
    gw_row_clear(GW_DEVICES, &known);
    known.device = device;
    if (*uuid)
        known.uuid = gw_record_text(uuid);
    if (DRIVER(cuDeviceGetName, name, sizeof name, device))
        known.name = gw_record_text(name);
    if (DRIVER(cuDeviceGetPCIBusId, bus_id, sizeof bus_id, device)) {
        for (char *at = bus_id; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        known.bus_id = gw_record_text(bus_id);
    }
    gw_device_row *row = gw_record_begin(GW_DEVICES);
    if (!row)
        return;
    *row = known;
    gw_record_commit();
}

void gw_device_add(CUcontext context)
{
    uint32_t device = 0;
    if (gw_cupti.GetDeviceId(context, &device) != CUPTI_SUCCESS || device >= MOST_DEVICES ||
        atomic_exchange(&described[device], true))
        return;
    record_driver_version();
    char uuid[UUID_TEXT_SIZE];
    read_uuid((CUdevice)device, uuid);
    if (gw_settings_record_device(gw_cuda_settings(), device, uuid))
        write_row((CUdevice)device, uuid);
    else
        left_out[device] = true;
}

bool gw_device_is_traced(uint32_t device)
{
    return device >= MOST_DEVICES || !left_out[device];
}

bool gw_device_context_is_traced(CUcontext context)
{
    uint32_t device = 0;
    return !gw_cuda_settings()->trace_devices || !context ||
           gw_cupti.GetDeviceId(context, &device) != CUPTI_SUCCESS || gw_device_is_traced(device);
}

int64_t gw_device_current(void)
{
    CUdevice device = 0;
    return DRIVER(cuCtxGetDevice, &device) ? device : GW_NULL;
}
