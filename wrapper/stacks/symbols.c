/* Function names from symbol tables. libdw's own lookup reads the whole table each time, which for
 * PyTorch's libraries is half a million symbols. */
#include <stdlib.h>
#include <string.h>

#include "wrapper/core/recorder.h"
#include "wrapper/stacks/objects.h"

enum {
    LONGEST_NAME = 4096 /* longer ones could not be demangled */
};

struct gw_symbols {
    Elf *elf;
    size_t names; /* the section */
    const Elf64_Sym *table;
    size_t count;
    uint64_t sorted[]; /* a function's offset in the upper half, its place in `table` below */
};

static Elf_Scn *section_of_type(Elf *elf, Elf64_Word type)
{
    for (Elf_Scn *section = NULL; elf && (section = gw_libdw.elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = gw_libdw.elf64_getshdr(section);
        if (header && header->sh_type == type)
            return section;
    }
    return NULL;
}

static int compare_entries(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static struct gw_symbols *index_symbols(Elf *elf, Elf64_Word type)
{
    Elf_Scn *section = section_of_type(elf, type);
    const Elf_Data *data = section ? gw_libdw.elf_getdata(section, NULL) : NULL;
    size_t count = data && data->d_buf ? data->d_size / sizeof(Elf64_Sym) : 0;
    struct gw_symbols *symbols = count ? malloc(sizeof *symbols + count * sizeof(uint64_t)) : NULL;
    if (!symbols)
        return NULL;
    *symbols = (struct gw_symbols){elf, gw_libdw.elf64_getshdr(section)->sh_link, data->d_buf, 0};
    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *symbol = &symbols->table[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size > 0 &&
            symbol->st_shndx != SHN_UNDEF && symbol->st_value <= UINT32_MAX)
            symbols->sorted[symbols->count++] = symbol->st_value << 32 | i;
    }
    qsort(symbols->sorted, symbols->count, sizeof(uint64_t), compare_entries);
    return symbols;
}

/* Without a version, or the ending that a compiler gives to a part or a copy of a function. */
static size_t length_of(const char *name)
{
    return strcspn(name, "@.");
}

/* Of several names the shortest, which is the public one: nanosleep, not __nanosleep. */
static const char *name_at(const struct gw_symbols *symbols, uintptr_t offset)
{
    size_t after = 0;
    for (size_t end = symbols->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols->sorted[middle] >> 32 <= offset)
            after = middle + 1;
        else
            end = middle;
    }
    const char *best = NULL;
    for (size_t i = after;
         i-- > 0 && symbols->sorted[i] >> 32 == symbols->sorted[after - 1] >> 32;) {
        const Elf64_Sym *symbol = &symbols->table[(uint32_t)symbols->sorted[i]];
        const char *name = gw_libdw.elf_strptr(symbols->elf, symbols->names, symbol->st_name);
        if (name && length_of(name) > 0 && offset - symbol->st_value < symbol->st_size &&
            (!best || length_of(name) < length_of(best)))
            best = name;
    }
    return best;
}

int64_t gw_native_symbol(gw_native_frame frame)
{
    static struct gw_symbols none;
    gw_module_files *object = gw_module_files_of(frame.module);
    if (!object)
        return GW_NULL;
    if (!object->symbols && !(object->symbols = index_symbols(object->code.elf, SHT_SYMTAB)) &&
        !(object->symbols = index_symbols(object->debug.elf, SHT_SYMTAB)) &&
        !(object->symbols = index_symbols(object->code.elf, SHT_DYNSYM)))
        object->symbols = &none;
    const char *name = name_at(object->symbols, frame.offset);
    if (!name)
        return GW_NULL;
    char text[LONGEST_NAME + 1] = "";
    return gw_record_text(
        strncat(text, name, (size_t)gw_min((int64_t)length_of(name), LONGEST_NAME)));
}
