/* Looks symbols up in the objects that are loaded, also those loaded RTLD_LOCAL, which dlsym would
 * not search. It leaves dlerror() alone, and is safe while the dynamic linker relocates. */
#ifndef GW_WRAPPER_MPI_SYMBOLS_H
#define GW_WRAPPER_MPI_SYMBOLS_H

#include <link.h>
#include <stdbool.h>

typedef struct {
    const struct dl_phdr_info *loaded;
    bool is_ours, is_after_ours; /* in load order */
    uintptr_t begin, end;
    ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *gnu_hash, *elf_hash;
    const ElfW(Half) * versions;
    const ElfW(Rela) * relocations; /* of data, without the leading relative ones */
    const ElfW(Rela) * calls;       /* those of its calls to other objects */
    size_t relocation_count, call_count;
} gw_object;

/* Visits the objects in load order, until `visit` returns true. */
void gw_each_object(bool (*visit)(const gw_object *object, void *context), void *context);

/* Opens these bytes for writing, or leaves them again as the dynamic linker did. */
bool gw_object_set_writable(const gw_object *object, uintptr_t begin, uintptr_t end, bool writable);

/* The object's own definition of a name, or NULL. */
ElfW(Sym) * gw_object_symbol(const gw_object *object, const char *name);

typedef struct {
    void *address;        /* NULL if there is none */
    uintptr_t begin, end; /* of the object that holds it */
} gw_definition;

/* The first definition in the process, and the first after this library's own. */
gw_definition gw_first_definition(const char *name);
gw_definition gw_next_definition(const char *name);

/* This library itself, with no address. */
gw_definition gw_own_object(void);

#endif
