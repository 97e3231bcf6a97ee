#include "wrapper/cuda/loaded.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "wrapper/mpi/symbols.h"

typedef struct {
    const char *prefix;
    char *path; /* these two may be NULL */
    const char *name;
    void *symbol;
    bool is_found;
} search;

static bool visit(const gw_object *object, void *data)
{
    search *wanted = data;
    const char *path = object->loaded->dlpi_name, *slash = strrchr(path, '/');
    if (strncmp(slash ? slash + 1 : path, wanted->prefix, strlen(wanted->prefix)) != 0)
        return false;
    const ElfW(Sym) *symbol = wanted->name ? gw_object_symbol(object, wanted->name) : NULL;
    wanted->symbol = symbol ? (void *)(object->loaded->dlpi_addr + symbol->st_value) : NULL;
    wanted->is_found = !wanted->path || snprintf(wanted->path, PATH_MAX, "%s", path) < PATH_MAX;
    return wanted->is_found;
}

bool gw_loaded_path(const char *prefix, char path[PATH_MAX])
{
    search wanted = {prefix, .path = path};
    path[0] = '\0';
    gw_each_object(visit, &wanted);
    return wanted.is_found;
}

void *gw_loaded_symbol(const char *prefix, const char *name)
{
    search wanted = {prefix, .name = name};
    gw_each_object(visit, &wanted);
    return wanted.symbol;
}

void *gw_loaded_symbol_near(const void *address, const char *name)
{
    Dl_info holder;
    void *library =
        dladdr(address, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return NULL;
    void *symbol = dlsym(library, name);
    dlclose(library);
    return symbol;
}
