#include "gpu/cupti_places.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "config.h"

#ifndef GW_CUPTI_DIR
#define GW_CUPTI_DIR ""
#endif

/* The folder for this processor in a toolkit that serves several. */
#ifdef __aarch64__
#define TARGET_LIB "/targets/sbsa-linux/lib"
#else
#define TARGET_LIB "/targets/x86_64-linux/lib"
#endif

enum {
    NEWEST_MAJOR = 13,
    OLDEST_MAJOR = 12,
};

typedef struct {
    gw_cupti_visitor *visit;
    void *context;
} search;

/* Where toolkits, conda and pip put CUPTI, seen from a root or from libcudart's folder. */
static bool visit_below(const search *each, const char *folder, long major)
{
    static const char *const below[] = {"",
                                        "/lib64",
                                        "/lib",
                                        TARGET_LIB,
                                        "/extras/CUPTI/lib64",
                                        "/../extras/CUPTI/lib64",
                                        "/../../cuda_cupti/lib"};
    char path[PATH_MAX];
    for (size_t i = 0; folder && *folder && i < GW_COUNT_OF(below); i++)
        if (snprintf(path, sizeof path, "%s%s/libcupti.so.%ld", folder, below[i], major) <
                PATH_MAX &&
            each->visit(each->context, path))
            return true;
    return false;
}

/* A toolkit keeps libcudart in a target, to which lib64 is a link, and may keep CUPTI outside. */
static bool visit_near_runtime(const search *each, const char *folder, long major)
{
    char root[PATH_MAX];
    char *target = realpath(folder, root) ? strstr(root, TARGET_LIB) : NULL;
    if (target)
        *target = '\0';
    return visit_below(each, folder, major) || (target && visit_below(each, root, major));
}

static bool visit_usual_places(const search *each, long major)
{
    char name[48];
    snprintf(name, sizeof name, "libcupti.so.%ld", major);
    if (each->visit(each->context, name))
        return true;
    const char *const roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                                 "/usr/local/cuda", GW_CUPTI_DIR};
    for (size_t i = 0; i < GW_COUNT_OF(roots); i++)
        if (visit_below(each, roots[i], major))
            return true;
    return false;
}

/* Splits the path of libcudart into its folder and its major version, which is 0 if unknown. */
static long split_runtime(const char *runtime, char folder[PATH_MAX])
{
    static const char name[] = "/libcudart.so.";
    const char *at = runtime ? strstr(runtime, name) : NULL;
    if (!at)
        return 0;
    snprintf(folder, PATH_MAX, "%.*s", (int)(at - runtime), runtime);
    return strtol(at + strlen(name), NULL, 10);
}

bool gw_cupti_search(const char *named, const char *runtime, gw_cupti_visitor *visit, void *context)
{
    const search each = {visit, context};
    struct stat about;
    if (named && (stat(named, &about) != 0 || !S_ISDIR(about.st_mode)))
        return visit(context, named);

    char folder[PATH_MAX];
    long own = named ? 0 : split_runtime(runtime, folder);
    if (own >= OLDEST_MAJOR &&
        (visit_near_runtime(&each, folder, own) || visit_usual_places(&each, own)))
        return true;
    for (long major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--)
        if (named ? visit_below(&each, named, major)
                  : major != own && visit_usual_places(&each, major))
            return true;
    return false;
}
