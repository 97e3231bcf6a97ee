#include "wrapper/mpi/symbols.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HIDDEN_VERSION = 0x8000
};

typedef struct {
    bool (*visit)(const gw_object *object, void *context);
    void *context;
    bool passed_ours;
} walk;

static void read_dynamic_section(gw_object *object, const ElfW(Dyn) * entry)
{
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* glibc makes these addresses absolute, except where the section is read-only. */
        uintptr_t base = object->loaded->dlpi_addr, value = entry->d_un.d_ptr;
        void *address = (void *)(value < base ? base + value : value);
        if (entry->d_tag == DT_SYMTAB)
            object->symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            object->names = address;
        else if (entry->d_tag == DT_GNU_HASH)
            object->gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            object->elf_hash = address;
        else if (entry->d_tag == DT_VERSYM)
            object->versions = address;
        else if (entry->d_tag == DT_RELA)
            object->relocations = address;
        else if (entry->d_tag == DT_RELASZ)
            object->relocation_count = value / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_JMPREL)
            object->calls = address;
        else if (entry->d_tag == DT_PLTRELSZ)
            object->call_count = value / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_RELACOUNT)
            relative = value;
    }
    if (object->relocations && relative <= object->relocation_count) {
        object->relocations += relative;
        object->relocation_count -= relative;
    }
}

static int visit_loaded(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    walk *state = context;
    gw_object object = {.loaded = loaded, .begin = UINTPTR_MAX};
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        uintptr_t begin = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic_section(&object, (const ElfW(Dyn) *)begin);
        if (segment->p_type == PT_LOAD) {
            object.begin = begin < object.begin ? begin : object.begin;
            object.end = begin + segment->p_memsz;
        }
    }
    uintptr_t here = (uintptr_t)visit_loaded;
    object.is_ours = object.begin <= here && here < object.end;
    object.is_after_ours = state->passed_ours;
    state->passed_ours |= object.is_ours;
    return object.symbols && object.names && state->visit(&object, state->context);
}

void gw_each_object(bool (*visit)(const gw_object *object, void *context), void *context)
{
    dl_iterate_phdr(visit_loaded, &(walk){visit, context, false});
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* How the dynamic linker left the page with that address. */
static int protection_at(const gw_object *object, uintptr_t address)
{
    int protection = PROT_READ;
    for (size_t i = 0; i < object->loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->loaded->dlpi_phdr[i];
        uintptr_t begin = object->loaded->dlpi_addr + segment->p_vaddr;
        uintptr_t end = begin + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && page_of(begin) <= address && address < page_of(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && begin <= address && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

bool gw_object_set_writable(const gw_object *object, uintptr_t begin, uintptr_t end, bool writable)
{
    int protection = protection_at(object, begin) | (writable ? PROT_WRITE : 0);
    return mprotect((void *)page_of(begin), end - page_of(begin), protection) == 0;
}

static bool defines(const gw_object *object, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF &&
           !(object->versions && object->versions[index] & HIDDEN_VERSION) &&
           strcmp(object->names + symbol->st_name, name) == 0;
}

/* Both searches give the symbol's index, or 0. */
static uint32_t search_gnu_hash(const gw_object *object, const char *name)
{
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    const uint32_t *header = object->gnu_hash;
    uint32_t bucket_count = header[0], first_hashed = header[1], filter_words = header[2];
    const uint32_t *buckets = header + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *header);
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    for (bool last = index == 0; !last; index++) {
        uint32_t stored = buckets[bucket_count + index - first_hashed];
        if ((stored | 1) == (hash | 1) && defines(object, index, name))
            return index;
        last = stored & 1;
    }
    return 0;
}

static uint32_t search_elf_hash(const gw_object *object, const char *name)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t bucket_count = object->elf_hash[0];
    const uint32_t *buckets = object->elf_hash + 2;
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index && !defines(object, index, name))
        index = buckets[bucket_count + index];
    return index;
}

ElfW(Sym) * gw_object_symbol(const gw_object *object, const char *name)
{
    uint32_t index = object->gnu_hash   ? search_gnu_hash(object, name)
                     : object->elf_hash ? search_elf_hash(object, name)
                                        : 0;
    return index ? &object->symbols[index] : NULL;
}

typedef struct {
    const char *name;
    bool after_ours;
    gw_definition found;
} search;

static bool search_object(const gw_object *object, void *context)
{
    search *state = context;
    if (state->after_ours && !object->is_after_ours)
        return false;
    const ElfW(Sym) *symbol = gw_object_symbol(object, state->name);
    if (symbol)
        state->found = (gw_definition){(void *)(object->loaded->dlpi_addr + symbol->st_value),
                                       object->begin, object->end};
    return symbol;
}

static gw_definition find(const char *name, bool after_ours)
{
    search state = {.name = name, .after_ours = after_ours};
    gw_each_object(search_object, &state);
    return state.found;
}

gw_definition gw_first_definition(const char *name)
{
    return find(name, false);
}

gw_definition gw_next_definition(const char *name)
{
    return find(name, true);
}

static bool take_if_ours(const gw_object *object, void *found)
{
    *(gw_definition *)found = (gw_definition){NULL, object->begin, object->end};
    return object->is_ours;
}

gw_definition gw_own_object(void)
{
    gw_definition found = {0};
    gw_each_object(take_if_ours, &found);
    return found;
}
