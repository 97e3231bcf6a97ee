#include "gpu/nvml.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "gpu/topology.h"

/* The little of NVML's stable ABI that is needed, so that the build needs no nvml.h. Every function
 * returns 0 on success. */
typedef struct nvml_device *device;

typedef struct {
    char short_bus_id[16];
    unsigned domain, bus, device, model, subsystem;
    char bus_id[32];
} pci_info;

typedef struct {
    int (*init)(void);
    int (*shutdown)(void);
    int (*count)(unsigned *count);
    int (*device)(unsigned index, device *gpu);
    int (*uuid)(device gpu, char *text, unsigned size);
    /* The others may be missing. */
    const char *(*explain)(int result);
    int (*driver)(char *text, unsigned size);
    int (*cuda_version)(int *version);
    int (*name)(device gpu, char *text, unsigned size);
    int (*pci)(device gpu, pci_info *info);
    int (*cores)(device gpu, unsigned words, unsigned long *mask);
    int (*instance_limit)(device gpu, unsigned *count);
    int (*instance)(device gpu, unsigned index, device *instance);
} functions;

static const struct {
    const char *symbol;
    size_t offset;
} symbols[] = {
    {"nvmlInit_v2", offsetof(functions, init)},
    {"nvmlShutdown", offsetof(functions, shutdown)},
    {"nvmlDeviceGetCount_v2", offsetof(functions, count)},
    {"nvmlDeviceGetHandleByIndex_v2", offsetof(functions, device)},
    {"nvmlDeviceGetUUID", offsetof(functions, uuid)},
    {"nvmlErrorString", offsetof(functions, explain)},
    {"nvmlSystemGetDriverVersion", offsetof(functions, driver)},
    {"nvmlSystemGetCudaDriverVersion", offsetof(functions, cuda_version)},
    {"nvmlDeviceGetName", offsetof(functions, name)},
    {"nvmlDeviceGetPciInfo_v3", offsetof(functions, pci)},
    {"nvmlDeviceGetCpuAffinity", offsetof(functions, cores)},
    {"nvmlDeviceGetMaxMigDeviceCount", offsetof(functions, instance_limit)},
    {"nvmlDeviceGetMigDeviceHandleByIndex", offsetof(functions, instance)},
};

/* The library is never closed: the program may be using it too. */
static void *open_library(void)
{
    static void *_Atomic library;
    if (!library)
        library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    return library;
}

void *gw_nvml_function(const char *name)
{
    void *library = open_library();
    return library ? dlsym(library, name) : NULL;
}

void *gw_nvml_open_gpu(const char *bus_id)
{
    int (*start)(void) = (int (*)(void))gw_nvml_function("nvmlInit_v2");
    int (*find)(const char *, void **) =
        (int (*)(const char *, void **))gw_nvml_function("nvmlDeviceGetHandleByPciBusId_v2");
    void *handle = NULL;
    return start && find && start() == 0 && find(bus_id, &handle) == 0 ? handle : NULL;
}

static gw_status load(functions *nvml)
{
    void *library = open_library();
    if (!library)
        return gw_fail("no NVIDIA driver was found (%s)", dlerror());
    for (size_t i = 0; i < GW_COUNT_OF(symbols); i++) {
        void *function = dlsym(library, symbols[i].symbol);
        if (!function && symbols[i].offset <= offsetof(functions, uuid))
            return gw_fail("libnvidia-ml.so.1 lacks %s", symbols[i].symbol);
        memcpy((char *)nvml + symbols[i].offset, &function, sizeof function);
    }
    return GW_OK;
}

static bool identify(const functions *nvml, device handle, gw_gpu *gpu)
{
    if (!nvml->name || nvml->name(handle, gpu->name, sizeof gpu->name) != 0)
        strcpy(gpu->name, "unknown model");
    return nvml->uuid(handle, gpu->uuid, sizeof gpu->uuid) == 0;
}

static void locate(const functions *nvml, device handle, gw_gpu *gpu)
{
    pci_info pci;
    if (nvml->pci && nvml->pci(handle, &pci) == 0) {
        snprintf(gpu->bus_id, sizeof gpu->bus_id, "%04x:%02x:%02x.0", pci.domain, pci.bus,
                 pci.device);
        gpu->numa_node = gw_topology_device(gpu->bus_id, &gpu->cores);
    }
    unsigned long mask[sizeof gpu->cores / sizeof(unsigned long)] = {0};
    if (CPU_COUNT(&gpu->cores) == 0 && nvml->cores &&
        nvml->cores(handle, GW_COUNT_OF(mask), mask) == 0)
        memcpy(&gpu->cores, mask, sizeof mask);
}

/* Inserts after the entries whose bus ids are not greater. */
static gw_status insert(gw_gpu_list *list, const gw_gpu *gpu)
{
    gw_gpu *gpus = realloc(list->gpus, (list->count + 1) * sizeof *gpus);
    if (!gpus)
        return gw_fail("out of memory");
    size_t at = list->count++;
    for (; at > 0 && strcmp(gpus[at - 1].bus_id, gpu->bus_id) > 0; at--)
        gpus[at] = gpus[at - 1];
    gpus[at] = *gpu;
    if (gpu->is_instance && at > 0 && !gpus[at - 1].is_instance)
        gpus[at - 1].has_instances = true;
    list->gpus = gpus;
    return GW_OK;
}

/* A GPU that a cgroup keeps from this process is left out, as CUDA leaves it out. */
static gw_status add_gpu(const functions *nvml, unsigned index, gw_gpu_list *list)
{
    device handle, instance;
    gw_gpu gpu = {.index = index, .numa_node = GW_NULL};
    if (nvml->device(index, &handle) != 0 || !identify(nvml, handle, &gpu))
        return GW_OK;
    locate(nvml, handle, &gpu);
    /* Under a device cgroup, NVML counts only the GPUs that it is allowed, from 0. */
    int64_t place;
    list->installed = gw_max(list->installed, gw_topology_gpus(gpu.bus_id, &place));
    gpu.index = gw_known_or(place, gpu.index);
    gw_status status = insert(list, &gpu);

    unsigned limit;
    if (!nvml->instance_limit || !nvml->instance || nvml->instance_limit(handle, &limit) != 0)
        limit = 0;
    gpu.is_instance = true;
    for (unsigned i = 0; i < limit && status == GW_OK; i++)
        if (nvml->instance(handle, i, &instance) == 0 && identify(nvml, instance, &gpu))
            status = insert(list, &gpu);
    return status;
}

static gw_status fail_with(const functions *nvml, int result)
{
    return gw_fail("the NVIDIA driver does not answer (NVML error %d: %s)", result,
                   nvml->explain ? nvml->explain(result) : "unknown");
}

static gw_status fill(const functions *nvml, gw_gpu_list *list)
{
    int version;
    if (nvml->cuda_version && nvml->cuda_version(&version) == 0)
        list->cuda_version = version;
    if (!nvml->driver || nvml->driver(list->driver, sizeof list->driver) != 0)
        strcpy(list->driver, "unknown");
    unsigned count = 0;
    int result = nvml->count(&count);
    list->installed = count;
    gw_status status = result == 0 ? GW_OK : fail_with(nvml, result);
    for (unsigned i = 0; i < count && status == GW_OK; i++)
        status = add_gpu(nvml, i, list);
    return status;
}

gw_status gw_nvml_list(gw_gpu_list *list)
{
    *list = (gw_gpu_list){.cuda_version = GW_NULL};
    functions nvml;
    if (load(&nvml) != GW_OK)
        return GW_FAILED;
    int result = nvml.init();
    if (result != 0)
        return fail_with(&nvml, result);
    gw_status status = fill(&nvml, list);
    nvml.shutdown();
    if (status != GW_OK) {
        free(list->gpus);
        *list = (gw_gpu_list){.cuda_version = GW_NULL};
    }
    return status;
}
