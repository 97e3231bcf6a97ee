#include "wrapper/stacks/modules.h"

#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "wrapper/core/descriptor.h"
#include "wrapper/core/next.h"
#include "wrapper/core/recorder.h"
#include "wrapper/stacks/budget.h"
#include "wrapper/stacks/peek.h"

enum {
    MOST_RANGES = 4096,
    MOST_MODULES = 8192,
    MOST_SEGMENTS = 32,
    NOTES_SIZE = 512,
    MAPS_BUFFER = 16384,
};

typedef struct {
    uintptr_t start, end;
    gw_module *module; /* NULL for code that was generated */
} code_range;

_Atomic uint32_t gw_unloads, gw_site_epoch;

static code_range ranges[MOST_RANGES];
static struct {
    size_t count;
    gw_map modules;
    uint32_t scans, unloads;
    gw_budget budget;
    int64_t next_search;
    uintptr_t base; /* the last mapping of a file's beginning */
    uint64_t base_inode;
} maps;

GW_DEFINE_NEXT(dlclose)

/* Counted on both sides, so that a stack from during the call is in doubt as well. */
GW_EXPORT int dlclose(void *handle)
{
    gw_unloads++;
    int result = next_dlclose()(handle);
    gw_unloads++;
    return result;
}

static gw_module_role role_of(const char *name)
{
    if (fnmatch("@(lib@(c|pthread|stdc++)[.-]*|\\[vdso])", name, FNM_EXTMATCH) == 0)
        return GW_MODULE_RUNTIME;
    if (fnmatch("lib@(cuda|cudart|cupti|nccl).so*", name, FNM_EXTMATCH) == 0)
        return GW_MODULE_CUDA;
    return GW_MODULE_OTHER;
}

static gw_module *module_for(char *path, uint64_t inode)
{
    char *deleted = strstr(path, " (deleted)");
    if (deleted)
        *deleted = '\0';
    uint64_t key = gw_hash_mix(gw_hash_mix(gw_hash_bytes(path, strlen(path)), inode), maps.base);
    gw_module *module = gw_map_get_pointer(&maps.modules, key);
    if (!module && maps.modules.count < MOST_MODULES && (module = calloc(1, sizeof *module))) {
        *module = (gw_module){.path = strdup(path), .inode = inode, .base = maps.base};
        if (!module->path || !gw_map_put_pointer(&maps.modules, key, module)) {
            free(module->path);
            free(module);
            return NULL;
        }
        module->name = basename(module->path);
        module->role = role_of(module->name);
    }
    /* Only after an unloading can it have taken the place of another. */
    if (module && module->last_scan + 1 < maps.scans)
        module->loaded_by = maps.unloads;
    if (module)
        module->last_scan = maps.scans;
    return module;
}

static void read_mapping(char *line)
{
    uintptr_t start, end, offset;
    uint64_t inode;
    char rights[5];
    int path = 0;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
    if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNxPTR " %*s %" SCNu64 " %n", &start, &end,
               rights, &offset, &inode, &path) != 5)
        return;
    if (offset == 0 && line[path] && (rights[0] == 'r' || rights[2] == 'x')) {
        maps.base = start;
        maps.base_inode = inode;
    }
    if (rights[2] != 'x' || maps.count == MOST_RANGES)
        return;
    gw_module *module =
        line[path] && inode == maps.base_inode ? module_for(line + path, inode) : NULL;
    if (module && (uintptr_t)read_mapping - start < end - start)
        module->role = GW_MODULE_OURS;
    ranges[maps.count++] = (code_range){start, end, module};
}

static void read_mappings(int file)
{
    static char text[MAPS_BUFFER];
    size_t kept = 0;
    for (ssize_t size; (size = read(file, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *end = text + kept + size;
        for (char *next; (next = memchr(line, '\n', (size_t)(end - line))); line = next + 1) {
            *next = '\0';
            read_mapping(line);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
}

static void scan(void)
{
    static gw_module *with_sites[MOST_RANGES];
    gw_descriptor file = {0};
    int64_t began = gw_now();
    if (gw_budget_wait(&maps.budget, began) > 0 ||
        !gw_descriptor_open(&file, "/proc/thread-self/maps", O_RDONLY))
        return;
    size_t count = 0;
    for (size_t i = 0; i < maps.count; i++)
        if (ranges[i].module && ranges[i].module->has_site)
            with_sites[count++] = ranges[i].module;
    maps.unloads = gw_unloads;
    maps.scans++;
    maps.count = 0;
    int64_t cpu = gw_budget_clock();
    read_mappings(file.number);
    gw_descriptor_close(&file);
    gw_budget_spend(&maps.budget, began, gw_budget_clock() - cpu);
    while (count-- > 0)
        if (with_sites[count]->last_scan != maps.scans)
            gw_site_epoch++;
}

void gw_modules_update(void)
{
    if (maps.unloads != gw_unloads)
        scan();
}

static void find_build_id(gw_module *module, const Elf64_Phdr *segment)
{
    uint8_t notes[NOTES_SIZE];
    size_t size = (size_t)gw_min((int64_t)segment->p_filesz, sizeof notes);
    if (!gw_peek(module->bias + segment->p_vaddr, notes, size))
        return;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t data = at + sizeof note + ((size_t)note.n_namesz + 3) / 4 * 4;
        at = data + ((size_t)note.n_descsz + 3) / 4 * 4;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" && at <= size &&
            note.n_descsz <= GW_MAX_BUILD_ID)
            memcpy(module->build_id, notes + data, module->build_id_size = note.n_descsz);
    }
}

/* From memory, as the file may have been rebuilt or removed. */
static bool examine(gw_module *module)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    if (!gw_peek(module->base, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MOST_SEGMENTS ||
        !gw_peek(module->base + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return false;
    for (size_t i = header.e_phnum; i-- > 0;)
        if (segments[i].p_type == PT_LOAD)
            module->bias = module->base - (segments[i].p_vaddr - segments[i].p_offset);
    for (size_t i = 0; i < header.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            find_build_id(module, &segments[i]);
        else if (segments[i].p_type == PT_GNU_EH_FRAME)
            module->frame_index = module->bias + segments[i].p_vaddr;
    return true;
}

static int compare_with_range(const void *address, const void *range)
{
    const code_range *code = range;
    return (*(const uintptr_t *)address >= code->end) - (*(const uintptr_t *)address < code->start);
}

static const code_range *range_at(uintptr_t address)
{
    return bsearch(&address, ranges, maps.count, sizeof *ranges, compare_with_range);
}

bool gw_modules_hold(uintptr_t address)
{
    return range_at(address) != NULL;
}

gw_module *gw_module_at(uintptr_t address, uint32_t unloads)
{
    if ((int32_t)(unloads - maps.unloads) > 0)
        scan();
    const code_range *range = range_at(address);
    /* It is in a new library, or else code without call frame information has misled us. */
    if (!range && gw_now() >= maps.next_search) {
        scan();
        if (!(range = range_at(address)))
            maps.next_search = gw_now() + GW_SECOND / 2;
    }
    gw_module *module = range ? range->module : NULL;
    if (!module || (int32_t)(unloads - maps.unloads) > 0 ||
        (module->loaded_by && (int32_t)(module->loaded_by - unloads) > 0))
        return NULL;
    if (!module->is_examined && maps.unloads == gw_unloads) {
        module->is_examined = true;
        module->is_elf = examine(module);
    }
    return module->is_elf ? module : NULL;
}

uintptr_t gw_module_function_start(const gw_module *module, uintptr_t offset)
{
    /* Version 1, with the encodings that every linker writes: pairs of 32 bits, from the header. */
    enum {
        USUAL_ENCODINGS = 0x3b031b01
    };
    uint32_t header[3];
    if (!gw_peek(module->frame_index, header, sizeof header) || header[0] != USUAL_ENCODINGS)
        return offset;
    uintptr_t found = offset;
    for (size_t low = 0, high = header[2]; low < high;) {
        size_t middle = low + (high - low) / 2;
        int32_t distance = (int32_t)gw_peek_word(module->frame_index + sizeof header + 8 * middle);
        uintptr_t start = module->frame_index - module->bias + (uintptr_t)(intptr_t)distance;
        if (start <= offset) {
            found = start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}
