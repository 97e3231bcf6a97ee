#include "wrapper/cuda/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *prefix;
    char *path;
} search;

static int visit(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    const search *wanted = data;
    const char *slash = strrchr(library->dlpi_name, '/');
    const char *file = slash ? slash + 1 : library->dlpi_name;
    if (strncmp(file, wanted->prefix, strlen(wanted->prefix)) != 0)
        return 0;
    return snprintf(wanted->path, PATH_MAX, "%s", library->dlpi_name) < PATH_MAX;
}

bool gw_loaded_path(const char *prefix, char path[PATH_MAX])
{
    path[0] = '\0';
    return dl_iterate_phdr(visit, &(search){prefix, path}) != 0;
}

static void *symbol_of(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *symbol = dlsym(library, name);
    dlclose(library);
    return symbol;
}

void *gw_loaded_symbol(const char *prefix, const char *name)
{
    char path[PATH_MAX];
    return gw_loaded_path(prefix, path) ? symbol_of(path, name) : NULL;
}

void *gw_loaded_symbol_near(const void *address, const char *name)
{
    Dl_info holder;
    return dladdr(address, &holder) ? symbol_of(holder.dli_fname, name) : NULL;
}
