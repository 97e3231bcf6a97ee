/* The least that a full trace can cost: a CUPTI client that asks for the records of kernels and of
 * the calls that launch them, and only counts them. Name it in CUDA_INJECTION64_PATH. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cupti_places.h"

enum {
    BUFFER_BYTES = 1 << 20,
    MOST_IDS = 2048,
};

static void *library;
static __typeof__(cuptiActivityGetNextRecord) *next_record;
static atomic_long kernels, launches;

#define CUPTI(name) ((__typeof__(cupti##name) *)dlsym(library, "cupti" #name))

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "floor: cannot %s\n", what);
    _Exit(1);
}

static void lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void take_back(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                      size_t filled)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL; next_record(buffer, filled, &record) == CUPTI_SUCCESS;)
        ++*(record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? &kernels : &launches);
    free(buffer);
}

static void finish(void)
{
    CUPTI(ActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    fprintf(stderr, "floor: %ld kernels, %ld launches\n", (long)kernels, (long)launches);
}

static void enable_launches(CUpti_CallbackDomain domain,
                            CUptiResult (*enable)(CUpti_CallbackId, uint8_t))
{
    require(enable != NULL, "choose single functions with this CUPTI");
    __typeof__(cuptiGetCallbackName) *name_of = CUPTI(GetCallbackName);
    for (CUpti_CallbackId id = 1; id < MOST_IDS; id++) {
        const char *name = NULL;
        if (name_of(domain, id, &name) == CUPTI_SUCCESS && name &&
            (strstr(name, "LaunchKernel") || strstr(name, "GraphLaunch")))
            require(enable(id, 1) == CUPTI_SUCCESS, "trace launches");
    }
}

static bool try_file(void *unused, const char *path)
{
    (void)unused;
    return (library = dlopen(path, RTLD_LAZY)) != NULL;
}

__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void)
{
    gw_cupti_search(getenv("GPUWRAP_CUPTI"), NULL, try_file, NULL);
    require(library != NULL, "find CUPTI; set GPUWRAP_CUPTI");
    next_record = CUPTI(ActivityGetNextRecord);
    require(CUPTI(ActivityRegisterCallbacks)(lend, take_back) == CUPTI_SUCCESS &&
                CUPTI(ActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS,
            "trace kernels");
    atexit(finish);
    enable_launches(CUPTI_CB_DOMAIN_RUNTIME_API, dlsym(library, "cuptiActivityEnableRuntimeApi"));
    enable_launches(CUPTI_CB_DOMAIN_DRIVER_API, dlsym(library, "cuptiActivityEnableDriverApi"));
    return 1;
}
