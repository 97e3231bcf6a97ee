#include "wrapper/cuda/libcupti.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "gpu/cupti_places.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/loaded.h"

gw_cupti_functions gw_cupti;
_Atomic int64_t gw_cupti_earlier_calls;

static CUpti_SubscriberHandle subscriber;
static bool enabled[CUPTI_CB_DOMAIN_RESOURCE + 1][GW_CUPTI_MOST_IDS];

typedef struct {
    CUptiResult (*attach)(void);
    bool found; /* a copy was opened, and the error message tells what was wrong with it */
    bool taken; /* another client holds CUPTI, so no other copy will do better */
    bool attached;
} search;

const char *gw_cupti_result_name(CUptiResult result)
{
    const char *name = NULL;
    gw_cupti.GetResultString(result, &name);
    return name ? name : "an unknown error";
}

/* Of the functions that the compiler calls, only the launch of <<<...>>> is the program's own. */
static const char *public_name(const char *name)
{
    if (name[0] != '_')
        return name;
    return strstr(name, "__cudaLaunchKernel") == name ? name + 2 : NULL;
}

CUptiResult gw_cupti_subscribe(CUpti_CallbackFunc callback)
{
    CUptiResult result = gw_cupti.Subscribe(&subscriber, callback, NULL);
    for (size_t domain = 0; domain < GW_COUNT_OF(enabled) && result == CUPTI_SUCCESS; domain++)
        for (CUpti_CallbackId id = 1; id < GW_CUPTI_MOST_IDS; id++)
            if (enabled[domain][id])
                gw_cupti_enable(true, (CUpti_CallbackDomain)domain, id);
    return result;
}

void gw_cupti_unsubscribe(void)
{
    gw_cupti.Unsubscribe(subscriber);
}

void gw_cupti_enable(bool on, CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    enabled[domain][id] = on;
    gw_cupti.EnableCallback(on, subscriber, domain, id);
}

void gw_cupti_plain_name(const char *name, char *plain, size_t size)
{
    snprintf(plain, size, "%.*s", (int)strcspn(name, "_"), name);
}

void gw_cupti_enable_functions(CUpti_CallbackDomain domain,
                               bool (*wants)(void *data, CUpti_CallbackId id, const char *name),
                               void *data)
{
    for (CUpti_CallbackId id = 1; id < GW_CUPTI_MOST_IDS; id++) {
        const char *name = NULL;
        if (gw_cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name ||
            !(name = public_name(name)))
            continue;
        char plain[128];
        gw_cupti_plain_name(name, plain, sizeof plain);
        if (wants(data, id, plain))
            gw_cupti_enable(true, domain, id);
    }
}

static bool resolve(void *library)
{
    bool all = true;
#define RESOLVE(name)                                                         \
    gw_cupti.name = (__typeof__(gw_cupti.name))dlsym(library, "cupti" #name); \
    all &= gw_cupti.name != NULL;
    GW_CUPTI_FUNCTIONS(RESOLVE)
    gw_cupti.GetGraphExecId =
        (__typeof__(gw_cupti.GetGraphExecId))dlsym(library, "cuptiGetGraphExecId");
    return all;
}

static void record_version(void)
{
    uint32_t version = 0;
    char text[16];
    Dl_info library;
    if (gw_cupti.GetVersion(&version) == CUPTI_SUCCESS) {
        snprintf(text, sizeof text, "%u", version);
        gw_record_setting("CUPTI API version", text);
    }
    if (dladdr((void *)gw_cupti.GetVersion, &library))
        gw_record_setting("CUPTI library", library.dli_fname);
}

static void attach_to(search *state, const char *path)
{
    CUptiResult result = state->attach();
    state->attached = result == CUPTI_SUCCESS;
    state->taken = result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    if (state->attached)
        record_version();
    else if (state->taken)
        gw_error_set("another profiler holds CUPTI, which serves one client at a time; run "
                     "without the other profiler");
    else
        gw_error_set("%s gave %s; set GPUWRAP_CUPTI to a libcupti that is no newer than the driver",
                     path, gw_cupti_result_name(result));
}

/* True if the search is over. A copy that has been called stays loaded: it may have threads. */
static bool try_file(void *data, const char *path)
{
    search *state = data;
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
    state->found = true;
    if (resolve(library)) {
        attach_to(state, path);
    } else {
        gw_error_set("%s is not the CUPTI of CUDA 12 or later; set GPUWRAP_CUPTI to one", path);
        dlclose(library);
    }
    return state->attached || state->taken;
}

gw_status gw_cupti_open(const char *named, CUptiResult (*attach)(void))
{
    search state = {.attach = attach};
    char path[PATH_MAX];
    if (named || !gw_loaded_path("libcupti.so", path) || !try_file(&state, path))
        gw_cupti_search(named, gw_loaded_path("libcudart.so.", path) ? path : NULL, try_file,
                        &state);
    if (state.found)
        return state.attached ? GW_OK : GW_FAILED;
    if (named)
        return gw_fail("no CUPTI loads from %s; correct GPUWRAP_CUPTI or --cupti", named);
    return gw_fail("found no libcupti.so.13 or libcupti.so.12; set GPUWRAP_CUPTI to its path");
}
