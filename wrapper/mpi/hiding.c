/* Hides each wrapper for as long as no MPI that is loaded has its function. Programs test for MPI,
 * and mpi4py for the large-count forms, by weak references or dlsym, and must not find ours alone.
 *
 * At start-up, such a wrapper's symbol becomes an indirect function, whose resolver the dynamic
 * linker asks at each later look-up. It cannot be built as one: libraries that are relocated before
 * this one would call a resolver that is not ready. Weak references bound by then are cleared. */
#include <errno.h>

#include "wrapper/mpi/exports.h"
#include "wrapper/mpi/symbols.h"

static uintptr_t hidden[GW_MPI_EXPORT_COUNT]; /* each hidden wrapper's address */

typedef struct {
    bool provided[GW_MPI_EXPORT_COUNT];
    uintptr_t begin, end; /* of this library */
} survey;

void *gw_mpi_resolve_export(gw_mpi_export_id id)
{
    return gw_next_definition(gw_mpi_exports[id].symbol).address ? (void *)hidden[id] : NULL;
}

static bool note_provided(const gw_object *object, void *context)
{
    survey *found = context;
    for (size_t id = 0; object->is_after_ours && id < GW_MPI_EXPORT_COUNT; id++)
        if (!found->provided[id])
            found->provided[id] = gw_object_symbol(object, gw_mpi_exports[id].symbol);
    return false;
}

static bool make_indirect(const gw_object *object, void *context)
{
    if (!object->is_ours)
        return false;
    survey *found = context;
    found->begin = object->begin;
    found->end = object->end;

    ElfW(Sym) * symbols[GW_MPI_EXPORT_COUNT];
    uintptr_t begin = (uintptr_t)object->symbols, end = begin;
    for (size_t id = 0; id < GW_MPI_EXPORT_COUNT; id++) {
        const char *name = gw_mpi_exports[id].symbol;
        symbols[id] = found->provided[id] ? NULL : gw_object_symbol(object, name);
        if (symbols[id] && (uintptr_t)(symbols[id] + 1) > end)
            end = (uintptr_t)(symbols[id] + 1);
    }
    if (!gw_object_set_writable(object, begin, end, true))
        return true;
    for (size_t id = 0; id < GW_MPI_EXPORT_COUNT; id++) {
        if (!symbols[id])
            continue;
        hidden[id] = object->loaded->dlpi_addr + symbols[id]->st_value;
        symbols[id]->st_value = (uintptr_t)gw_mpi_exports[id].resolve - object->loaded->dlpi_addr;
        symbols[id]->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    }
    gw_object_set_writable(object, begin, end, false);
    return true;
}

static bool is_hidden(const survey *found, uintptr_t address)
{
    if (address < found->begin || address >= found->end)
        return false;
    for (size_t id = 0; id < GW_MPI_EXPORT_COUNT; id++)
        if (hidden[id] == address)
            return true;
    return false;
}

static bool clear_weak_references(const gw_object *object, void *context)
{
    for (size_t i = 0; object->relocations && i < object->relocation_count; i++) {
        const ElfW(Rela) *relocation = &object->relocations[i];
        const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
        uintptr_t slot = object->loaded->dlpi_addr + relocation->r_offset;
        if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_WEAK ||
            slot % sizeof slot != 0 || !is_hidden(context, *(uintptr_t *)slot))
            continue;
        if (gw_object_set_writable(object, slot, slot + sizeof slot, true)) {
            *(uintptr_t *)slot = 0;
            gw_object_set_writable(object, slot, slot + sizeof slot, false);
        }
    }
    return false;
}

__attribute__((constructor)) static void hide_wrappers(void)
{
    int saved = errno;
    survey found = {0};
    gw_each_object(note_provided, &found);
    gw_each_object(make_indirect, &found);
    gw_each_object(clear_weak_references, &found);
    errno = saved;
}
