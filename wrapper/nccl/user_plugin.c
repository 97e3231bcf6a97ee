#include "wrapper/nccl/user_plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/loaded.h"

static const gw_nccl_plugin *table_in(void *library, int *version)
{
    for (int each = *version; each >= 2; each--) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, "ncclProfiler_v%d", each);
        const gw_nccl_plugin *table = dlsym(library, symbol);
        if (table && !(table->name && strcmp(table->name, GW_NCCL_PLUGIN_NAME) == 0)) {
            *version = each;
            return table;
        }
    }
    return NULL;
}

static const gw_nccl_plugin *table_in_file(const char *file, int *version)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    return library ? table_in(library, version) : NULL;
}

static const gw_nccl_plugin *open_named(const char *name, int *version)
{
    bool linked_in = strcasecmp(name, "STATIC_PLUGIN") == 0;
    const gw_nccl_plugin *table =
        linked_in ? table_in(RTLD_DEFAULT, version) : table_in_file(name, version);
    char file[PATH_MAX];
    if (!table && linked_in)
        return table_in(RTLD_NEXT, version);
    if (!table && !strchr(name, '/') &&
        snprintf(file, sizeof file, "libnccl-profiler-%s.so", name) < PATH_MAX)
        return table_in_file(file, version);
    return table;
}

/* NCCL looks for a default name, and then inside its network plugin. */
static const gw_nccl_plugin *open_unnamed(int *version)
{
    char file[PATH_MAX];
    const gw_nccl_plugin *table = table_in_file("libnccl-profiler.so", version);
    return table || !gw_loaded_path("libnccl-net", file) ? table : table_in_file(file, version);
}

const gw_nccl_plugin *gw_user_plugin_open(int *version)
{
    const char *name = gw_recorder_settings()->nccl_plugin;
    if (!name)
        return open_unnamed(version);
    if (strcasecmp(name, "none") == 0)
        return NULL;
    const gw_nccl_plugin *table = open_named(name, version);
    if (!table)
        gw_log("your NCCL profiler plugin %s is not run: it does not load, or has no interface of "
               "version 2 to %d; check its path, or leave nccl out of --trace",
               name, *version);
    return table;
}
