#include "wrapper/nccl/user_plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/loaded.h"
#include "wrapper/cuda/session.h"

static bool read_setting(const char *folder, const char *file, char name[PATH_MAX])
{
    static const char key[] = "NCCL_PROFILER_PLUGIN=";
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s%s", folder ? folder : "", file);
    FILE *settings = fopen(line, "re");
    if (!settings)
        return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, settings))
        found = strncmp(line, key, sizeof key - 1) == 0;
    fclose(settings);
    const char *value = line + sizeof key - 1;
    if (found)
        snprintf(name, PATH_MAX, "%.*s", (int)strcspn(value, "\r\n"), value);
    return found;
}

/* The variable as it was before gpuwrap, or else NCCL's files of settings. */
static bool find_name(char name[PATH_MAX])
{
    const char *saved = gw_cuda_settings()->nccl_plugin;
    const char *own_file = getenv("NCCL_CONF_FILE");
    if (saved)
        return snprintf(name, PATH_MAX, "%s", saved) > 0;
    return (own_file && *own_file ? read_setting(NULL, own_file, name)
                                  : read_setting(getenv("HOME"), "/.nccl.conf", name)) ||
           read_setting(NULL, "/etc/nccl.conf", name);
}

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

const gw_nccl_plugin *gw_user_plugin_open(int *version)
{
    char name[PATH_MAX];
    if (!find_name(name) || !*name) {
        const gw_nccl_plugin *table = table_in_file("libnccl-profiler.so", version);
        return table || !gw_loaded_path("libnccl-net", name) ? table : table_in_file(name, version);
    }
    if (strcasecmp(name, "none") == 0)
        return NULL;
    const gw_nccl_plugin *table = open_named(name, version);
    if (!table)
        gw_log("your NCCL profiler plugin %s is not run: it does not load, or has no interface of "
               "version 2 to %d; check its path, or leave nccl out of --trace",
               name, *version);
    return table;
}
