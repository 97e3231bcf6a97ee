/* None of the driver's functions that are called here needs or makes a context. */
#include "wrapper/cuda/devices.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "gpu/nvml.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/network/sampling.h"

enum {
    MOST_DEVICES = 256,
    UUID_TEXT_SIZE = sizeof "GPU-01234567-0123-0123-0123-0123456789ab",
};

static struct {
    atomic_bool seen, left_out, row_due;
    char name[128], uuid[UUID_TEXT_SIZE], bus_id[32]; /* empty if unknown */
} devices[MOST_DEVICES];

static _Atomic int64_t host_gpus = GW_NULL;
static _Atomic uint32_t contexts_made;

static void describe_driver(void)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done))
        return;
    int version = 0, visible = 0;
    char text[32];
    if (GW_DRIVER(cuDriverGetVersion, &version) == CUDA_SUCCESS) {
        snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
        gw_record_setting("CUDA driver version", text);
    }
    const char *before_hiding = getenv(GW_HOST_GPUS_VARIABLE);
    if (before_hiding)
        host_gpus = strtol(before_hiding, NULL, 10);
    else if (GW_DRIVER(cuDeviceGetCount, &visible) == CUDA_SUCCESS)
        host_gpus = visible;
}

/* As nvidia-smi prints it. */
static void read_uuid(CUdevice device, char text[UUID_TEXT_SIZE])
{
    CUuuid uuid;
    if (GW_DRIVER(cuDeviceGetUuid_v2, &uuid, device) != CUDA_SUCCESS)
        return;
    int length = snprintf(text, UUID_TEXT_SIZE, "GPU");
    for (int i = 0; i < 16; i++)
        length += snprintf(text + length, (size_t)(UUID_TEXT_SIZE - length), "%s%02x",
                           i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "",
                           (unsigned char)uuid.bytes[i]);
}

void gw_device_add(CUcontext context)
{
    uint32_t number = 0;
    contexts_made++;
    if (gw_cupti.GetDeviceId(context, &number) != CUPTI_SUCCESS || number >= MOST_DEVICES ||
        atomic_exchange(&devices[number].seen, true))
        return;
    describe_driver();
    __typeof__(&devices[0]) device = &devices[number];
    read_uuid((CUdevice)number, device->uuid);
    (void)GW_DRIVER(cuDeviceGetName, device->name, sizeof device->name, (CUdevice)number);
    (void)GW_DRIVER(cuDeviceGetPCIBusId, device->bus_id, sizeof device->bus_id, (CUdevice)number);
    device->left_out = !gw_settings_record_device(gw_recorder_settings(), number, device->uuid);
    device->row_due = !device->left_out;
}

static int64_t text_if_known(const char *text)
{
    return *text ? gw_record_text(text) : GW_NULL;
}

static void write_row(int number, const gw_gpu_list *host)
{
    const gw_gpu *twin = NULL;
    for (size_t i = 0; i < host->count && !twin; i++)
        if (strcasecmp(host->gpus[i].bus_id, devices[number].bus_id) == 0)
            twin = &host->gpus[i];
    int64_t name = text_if_known(devices[number].name);
    int64_t uuid = text_if_known(devices[number].uuid);
    int64_t bus_id = text_if_known(twin ? twin->bus_id : devices[number].bus_id);

    gw_device_row *row = gw_record_begin(GW_DEVICES);
    if (!row)
        return;
    row->device = number;
    row->name = name;
    row->uuid = uuid;
    row->bus_id = bus_id;
    row->host_index = twin ? twin->index : GW_NULL;
    row->host_gpus = host_gpus;
    row->numa_node = twin ? twin->numa_node : GW_NULL;
    gw_record_commit();
}

void gw_devices_flush(void)
{
    gw_gpu_list host = {0};
    for (int number = 0; number < MOST_DEVICES; number++) {
        if (!atomic_exchange(&devices[number].row_due, false))
            continue;
        if (!host.gpus)
            (void)gw_nvml_list(&host);
        write_row(number, &host);
        gw_network_add_gpu(devices[number].bus_id);
    }
    free(host.gpus);
}

bool gw_device_is_traced(uint32_t device)
{
    return device >= MOST_DEVICES || !devices[device].left_out;
}

int64_t gw_device_of(CUcontext context)
{
    /* A new context may have the address of one that is gone. */
    static _Thread_local struct {
        CUcontext context;
        uint32_t device, contexts_made;
    } last;
    uint32_t made = contexts_made;
    if (context != last.context || made != last.contexts_made) {
        bool known = context && gw_cupti.GetDeviceId(context, &last.device) == CUPTI_SUCCESS;
        if (known && last.device < MOST_DEVICES && !devices[last.device].seen)
            gw_device_add(context); /* it was made while CUPTI was detached */
        last.context = known ? context : NULL;
        last.contexts_made = made;
    }
    return last.context ? (int64_t)last.device : GW_NULL;
}

bool gw_device_context_is_traced(CUcontext context)
{
    int64_t device = gw_recorder_settings()->trace_devices ? gw_device_of(context) : GW_NULL;
    return device == GW_NULL || gw_device_is_traced((uint32_t)device);
}

int64_t gw_device_current(void)
{
    CUdevice device = 0;
    return GW_DRIVER(cuCtxGetDevice, &device) == CUDA_SUCCESS ? device : GW_NULL;
}
