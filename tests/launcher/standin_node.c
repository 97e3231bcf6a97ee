/* Preloaded, this stands in for a GPU node: NVML, sysfs and the process's cores.
 *
 *   $STANDIN_NODE/gpus   a line for each GPU, in NVML's order: bus (hex), UUID and model. A MIG
 *                        instance follows its GPU. The UUID "denied" is a GPU that a cgroup hides.
 *   $STANDIN_NODE/sys, $STANDIN_NODE/proc/driver   replace those folders for fopen() and opendir()
 *   $STANDIN_CORES       FIRST-LAST */
#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUCCESS = 0,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    DRIVER_NOT_LOADED = 9,
    MOST_GPUS = 32
};

typedef struct {
    unsigned bus;
    char uuid[96], name[96];
} gpu;

static gpu gpus[MOST_GPUS + 1];
static unsigned gpu_count;

static const char *on_node(const char *path, char moved[PATH_MAX])
{
    if (strncmp(path, "/sys/", 5) != 0 && strncmp(path, "/proc/driver/", 13) != 0)
        return path;
    snprintf(moved, PATH_MAX, "%s%s", getenv("STANDIN_NODE"), path);
    return moved;
}

FILE *fopen(const char *filename, const char *modes)
{
    __typeof__(&fopen) real = (__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen");
    return real(on_node(filename, (char[PATH_MAX]){0}), modes);
}

DIR *opendir(const char *name)
{
    __typeof__(&opendir) real = (__typeof__(&opendir))dlsym(RTLD_NEXT, "opendir");
    return real(on_node(name, (char[PATH_MAX]){0}));
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    (void)pid;
    char *rest;
    const char *range = getenv("STANDIN_CORES");
    unsigned long first = strtoul(range ? range : "0-63", &rest, 10),
                  last = strtoul(rest + 1, NULL, 10);
    CPU_ZERO_S(cpusetsize, cpuset);
    for (unsigned long core = first; core <= last; core++)
        CPU_SET_S(core, cpusetsize, cpuset);
    return 0;
}

static bool is_instance(const gpu *device)
{
    return strncmp(device->uuid, "MIG-", 4) == 0;
}

int nvmlInit_v2(void)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/gpus", getenv("STANDIN_NODE"));
    FILE *file = fopen(line, "r");
    if (!file)
        return DRIVER_NOT_LOADED;
    gpu_count = 0;
    for (gpu *next = gpus; next < gpus + MOST_GPUS && fgets(line, sizeof line, file); next++) {
        char *rest;
        next->bus = (unsigned)strtoul(line, &rest, 16);
        gpu_count +=
            sscanf(rest, "%95s %95[^\n]", next->uuid, next->name) == 2 && !is_instance(next);
    }
    fclose(file);
    return SUCCESS;
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

const char *nvmlErrorString(int result)
{
    return result == DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    snprintf(text, size, "555.42.06");
    return SUCCESS;
}

int nvmlSystemGetCudaDriverVersion(int *version)
{
    *version = 12050;
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = gpu_count;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, gpu **device)
{
    for (*device = gpus; is_instance(*device) || index-- > 0;)
        ++*device;
    return strcmp((*device)->uuid, "denied") == 0 ? NO_PERMISSION : SUCCESS;
}

int nvmlDeviceGetUUID(const gpu *device, char *text, unsigned size)
{
    snprintf(text, size, "%s", device->uuid);
    return SUCCESS;
}

int nvmlDeviceGetName(const gpu *device, char *text, unsigned size)
{
    snprintf(text, size, "%s", device->name);
    return SUCCESS;
}

/* nvmlPciInfo_t has 68 bytes, with the bus at byte 20. */
int nvmlDeviceGetPciInfo_v3(const gpu *device, char *info)
{
    memset(info, 0, 68);
    memcpy(info + 20, &device->bus, sizeof device->bus);
    return SUCCESS;
}

int nvmlDeviceGetCpuAffinity(const gpu *device, unsigned words, unsigned long *mask)
{
    memset(mask, 0, words * sizeof *mask);
    mask[0] = 0xffffffffUL << (device->bus < 0x80 ? 0 : 32);
    return SUCCESS;
}

int nvmlDeviceGetMaxMigDeviceCount(const gpu *device, unsigned *count)
{
    *count = is_instance(device + 1) ? 7 : 0;
    return SUCCESS;
}

int nvmlDeviceGetMigDeviceHandleByIndex(gpu *device, unsigned index, gpu **instance)
{
    for (unsigned i = 0; i <= index; i++)
        if (!is_instance(++device))
            return NOT_FOUND;
    *instance = device;
    return SUCCESS;
}
