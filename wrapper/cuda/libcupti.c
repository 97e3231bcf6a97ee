#include "wrapper/cuda/libcupti.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "config.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/loaded.h"

gw_cupti_functions gw_cupti;

enum {
    NEWEST_MAJOR = 13,
    OLDEST_MAJOR = 12,
};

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

static bool resolve(void *library)
{
    bool all = true;
#define RESOLVE(name)                                                         \
    gw_cupti.name = (__typeof__(gw_cupti.name))dlsym(library, "cupti" #name); \
    all &= gw_cupti.name != NULL;
    GW_CUPTI_FUNCTIONS(RESOLVE)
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
static bool try_file(search *state, const char *path)
{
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

/* Tries where toolkits, conda and pip put CUPTI, seen from a root or from libcudart's folder. */
static bool try_folder(search *state, const char *folder, int major)
{
    static const char *const below[] = {
        ".", "lib64", "lib", "extras/CUPTI/lib64", "../extras/CUPTI/lib64", "../../cuda_cupti/lib"};
    char path[PATH_MAX];
    for (size_t i = 0; folder && *folder && i < GW_COUNT_OF(below); i++)
        if (snprintf(path, sizeof path, "%s/%s/libcupti.so.%d", folder, below[i], major) <
                PATH_MAX &&
            try_file(state, path))
            return true;
    return false;
}

static bool try_major(search *state, const char *runtime_folder, int major)
{
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", major);
    if (try_folder(state, runtime_folder, major) || try_file(state, name))
        return true;
    const char *const roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                                 "/usr/local/cuda", GW_CUPTI_DIR};
    for (size_t i = 0; i < GW_COUNT_OF(roots); i++)
        if (try_folder(state, roots[i], major))
            return true;
    return false;
}

/* The CUPTI of the program's own CUDA runtime is the surest to suit the driver. */
static void try_usual_places(search *state)
{
    static const char runtime[] = "libcudart.so.";
    char folder[PATH_MAX];
    int own = 0;
    char *slash = gw_loaded_path(runtime, folder) ? strrchr(folder, '/') : NULL;
    if (slash) {
        own = (int)strtol(slash + sizeof runtime, NULL, 10);
        *slash = '\0';
    }
    if (own >= OLDEST_MAJOR && try_major(state, folder, own))
        return;
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--)
        if (major != own && try_major(state, NULL, major))
            return;
    if (!state->found)
        gw_error_set("found no libcupti.so.13 or libcupti.so.12; set GPUWRAP_CUPTI to its path");
}

static void try_named(search *state, const char *named)
{
    struct stat status;
    if (stat(named, &status) == 0 && S_ISDIR(status.st_mode)) {
        for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--)
            if (try_folder(state, named, major))
                return;
        if (!state->found)
            gw_error_set("GPUWRAP_CUPTI names the folder %s, which holds no libcupti", named);
    } else if (!try_file(state, named) && !state->found) {
        gw_error_set("GPUWRAP_CUPTI names a file that does not load: %s", dlerror());
    }
}

gw_status gw_cupti_open(const char *named, CUptiResult (*attach)(void))
{
    search state = {.attach = attach};
    char loaded[PATH_MAX];
    if (named)
        try_named(&state, named);
    else if (!gw_loaded_path("libcupti.so", loaded) || !try_file(&state, loaded))
        try_usual_places(&state);
    return state.attached ? GW_OK : GW_FAILED;
}
