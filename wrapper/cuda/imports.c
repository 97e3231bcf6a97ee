#include "wrapper/cuda/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "wrapper/mpi/symbols.h"

/* The next object that has not been seen. */
typedef struct {
    char path[PATH_MAX];
    uintptr_t begin;
} search;

typedef struct {
    gw_object object;
    struct dl_phdr_info loaded;
    uintptr_t begin;
} held_object;

static gw_map seen;

static bool find_unseen(const gw_object *object, void *context)
{
    search *found = context;
    const char *path = object->loaded->dlpi_name;
    uint64_t key = gw_hash_mix(gw_hash_bytes(path, strlen(path)), object->begin);
    if (object->is_ours || gw_map_get(&seen, key) != GW_NULL || !gw_map_put(&seen, key, 1))
        return false;
    snprintf(found->path, sizeof found->path, "%s", path);
    found->begin = object->begin;
    return true;
}

static bool copy_object(const gw_object *object, void *context)
{
    held_object *held = context;
    if (object->begin != held->begin)
        return false;
    held->loaded = *object->loaded;
    held->object = *object;
    held->object.loaded = &held->loaded;
    return true;
}

/* A slot that is bound lazily leads back into its object until the first call. */
static void redirect(const gw_object *object, void *library, uintptr_t slot,
                     const gw_import *import)
{
    uintptr_t bound = *(uintptr_t *)slot;
    void *target = (void *)bound;
    if (bound >= object->begin && bound < object->end) {
        target = dlsym(library, import->name);
        void *global = dlsym(RTLD_DEFAULT, import->name);
        if (global && global != target)
            return;
    }
    if (!*import->target)
        *import->target = target;
    if (!target || target != *import->target ||
        !gw_object_set_writable(object, slot, slot + sizeof slot, true))
        return;
    *(void *_Atomic *)slot = import->hook;
    gw_object_set_writable(object, slot, slot + sizeof slot, false);
}

static void redirect_calls(const gw_object *object, void *library, const gw_import *imports,
                           size_t count)
{
    for (size_t i = 0; object->calls && i < object->call_count; i++) {
        const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(object->calls[i].r_info)];
        for (size_t j = 0; j < count && symbol->st_shndx == SHN_UNDEF; j++)
            if (strcmp(object->names + symbol->st_name, imports[j].name) == 0)
                redirect(object, library, object->loaded->dlpi_addr + object->calls[i].r_offset,
                         &imports[j]);
    }
}

static int count_loads(struct dl_phdr_info *loaded, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = loaded->dlpi_adds;
    return 1;
}

/* Opening an object waits until another thread has relocated it, and then keeps it there. */
void gw_imports_redirect(const gw_import *imports, size_t count)
{
    static unsigned long long loads;
    unsigned long long before = loads;
    dl_iterate_phdr(count_loads, &loads);
    for (search next; loads != before;) {
        next.begin = UINTPTR_MAX;
        gw_each_object(find_unseen, &next);
        if (next.begin == UINTPTR_MAX)
            return;
        void *library = dlopen(*next.path ? next.path : NULL, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        held_object held = {.begin = next.begin};
        gw_each_object(copy_object, &held);
        redirect_calls(&held.object, library, imports, count);
        dlclose(library);
    }
}
