/* Files, lines and inlined functions from DWARF. Only the units that stacks lead to are read. */
#include <dwarf.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/stacks/objects.h"

enum {
    LARGEST_COMPRESSED = 32 << 20, /* such a section is unpacked whole */
    MOST_UNITS_READ = 512,         /* in the process; each keeps its table of lines in memory */
    DEEPEST_SCOPE = 64,
};

typedef struct {
    Dwarf_Addr low, high;
    Dwarf_Die entry;
} span;

typedef struct {
    span *items;
    size_t count;
} spans;

struct gw_lines {
    spans units;
    gw_map functions; /* for each unit that was read, its spans */
};

/* Clang writes no .debug_aranges, and Fortran nests functions in others that do not contain their
 * code, so libdw's own searches would miss both. */
static int add_spans(Dwarf_Die *entry, void *context)
{
    spans *list = context;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; (at = gw_libdw.dwarf_ranges(entry, at, &base, &low, &high)) > 0;) {
        if (low == 0) /* code that the linker dropped */
            continue;
        if ((list->count & (list->count - 1)) == 0) {
            span *more = reallocarray(list->items, 2 * list->count + 1, sizeof *more);
            if (!more)
                return DWARF_CB_ABORT;
            list->items = more;
        }
        list->items[list->count++] = (span){low, high, *entry};
    }
    return DWARF_CB_OK;
}

static Dwarf_Die *entry_at(const spans *list, Dwarf_Addr offset)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].low <= offset && offset < list->items[i].high)
            return &list->items[i].entry;
    return NULL;
}

/* libdw would end the process. */
__attribute__((noreturn)) static void stop_for_lack_of_memory(void)
{
    gw_record_note(GW_NOTE_WARNING, GW_NULL, "stacks are no longer recorded: memory ran out");
    for (;;)
        pause();
}

static Dwarf *open_dwarf(Elf *elf)
{
    for (Elf_Scn *section = NULL; elf && (section = gw_libdw.elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = gw_libdw.elf64_getshdr(section);
        if (header && header->sh_flags & SHF_COMPRESSED && header->sh_size > LARGEST_COMPRESSED)
            return NULL;
    }
    return elf ? gw_libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
}

/* Lines within the system's libraries, Python and its packages, such as NCCL, would cost each
 * process tens of megabytes, and are not the user's to change. */
static bool is_installed(const gw_module *module)
{
    static const char places[] =
        "@(?(/usr)/lib?(64)/*|*/@(site|dist)-packages/*|*/@(bin/|lib/|lib)python3*)";
    return fnmatch(places, module->path, FNM_EXTMATCH) == 0;
}

static struct gw_lines *lines_of(gw_module *module)
{
    gw_module_files *object = gw_module_files_of(module);
    if (!object || object->lines || !(object->lines = calloc(1, sizeof *object->lines)))
        return object ? object->lines : NULL;
    Dwarf *dwarf = NULL;
    if (is_installed(module) ||
        (!(dwarf = open_dwarf(object->code.elf)) && !(dwarf = open_dwarf(object->debug.elf))))
        return object->lines;
    gw_libdw.dwarf_new_oom_handler(dwarf, stop_for_lack_of_memory);
    size_t header;
    Dwarf_Die unit;
    for (Dwarf_Off at = 0, next;
         gw_libdw.dwarf_nextcu(dwarf, at, &next, &header, NULL, NULL, NULL) == 0; at = next)
        if (gw_libdw.dwarf_offdie(dwarf, at + header, &unit))
            add_spans(&unit, &object->lines->units);
    return object->lines;
}

bool gw_native_has_lines(gw_module *module)
{
    const struct gw_lines *lines = module->object ? module->object->lines : NULL;
    return (lines || (lines = lines_of(module))) && lines->units.count > 0;
}

static const spans *functions_of(struct gw_lines *lines, Dwarf_Die *unit)
{
    static size_t units_read;
    spans *functions = gw_map_get_pointer(&lines->functions, (uintptr_t)unit->addr);
    if (functions || units_read == MOST_UNITS_READ || !(functions = calloc(1, sizeof *functions)))
        return functions;
    if (!gw_map_put_pointer(&lines->functions, (uintptr_t)unit->addr, functions)) {
        free(functions);
        return NULL;
    }
    units_read++;
    gw_libdw.dwarf_getfuncs(unit, add_spans, functions, 0);
    return functions;
}

static const char *text_in(Dwarf_Die *entry, unsigned name)
{
    return gw_libdw.dwarf_formstring(
        gw_libdw.dwarf_attr_integrate(entry, name, &(Dwarf_Attribute){0}));
}

static Dwarf_Word number_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Word number = 0;
    gw_libdw.dwarf_formudata(gw_libdw.dwarf_attr_integrate(entry, name, &(Dwarf_Attribute){0}),
                             &number);
    return number;
}

/* Only in C++ does the linker's name say more than the source's. */
static int64_t name_of(Dwarf_Die *function)
{
    const char *linked = text_in(function, DW_AT_linkage_name);
    return gw_record_text(linked && strncmp(linked, "_Z", 2) == 0 ? linked
                                                                  : text_in(function, DW_AT_name));
}

static void set_position(gw_code_place *place, Dwarf_Die *unit, const char *file, int64_t line)
{
    char path[2 * PATH_MAX];
    const char *folder = text_in(unit, DW_AT_comp_dir);
    if (file && *file != '/' && folder && *folder == '/') {
        snprintf(path, sizeof path, "%s/%s", folder, file);
        file = path;
    }
    place->file = gw_record_text(file);
    place->line = line > 0 && line <= INT32_MAX ? line : GW_NULL;
}

/* The function and those inlined into it, outermost first. Of too many, the innermost is last. */
static size_t find_scopes(Dwarf_Die scope, Dwarf_Addr offset, Dwarf_Die found[DEEPEST_SCOPE])
{
    size_t count = 0;
    found[count++] = scope;
    for (int depth = 1; depth < DEEPEST_SCOPE && gw_libdw.dwarf_child(&scope, &scope) == 0;
         depth++) {
        while (gw_libdw.dwarf_haspc(&scope, offset) != 1)
            if (gw_libdw.dwarf_siblingof(&scope, &scope) != 0)
                return count;
        if (gw_libdw.dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            found[count++] = scope;
    }
    return count;
}

size_t gw_native_lines(gw_native_frame frame, gw_code_place places[GW_MAX_INLINED])
{
    struct gw_lines *lines = gw_native_has_lines(frame.module) ? lines_of(frame.module) : NULL;
    Dwarf_Die *unit = lines ? entry_at(&lines->units, frame.offset) : NULL;
    const spans *functions = unit ? functions_of(lines, unit) : NULL;
    Dwarf_Line *row = functions ? gw_libdw.dwarf_getsrc_die(unit, frame.offset) : NULL;
    int line;
    Dwarf_Files *files;
    if (!row || gw_libdw.dwarf_lineno(row, &line) != 0 ||
        gw_libdw.dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return 0;
    set_position(places, unit, gw_libdw.dwarf_linesrc(row, NULL, NULL), line);

    Dwarf_Die scopes[DEEPEST_SCOPE], *function = entry_at(functions, frame.offset);
    size_t depth = function ? find_scopes(*function, frame.offset, scopes) : 0, count = 0;
    while (depth-- > 1) {
        /* Of too many, the innermost go: they are the library's. */
        if (depth < GW_MAX_INLINED)
            places[count++].function = name_of(&scopes[depth]);
        Dwarf_Word file = number_in(&scopes[depth], DW_AT_call_file);
        set_position(&places[count], unit, gw_libdw.dwarf_filesrc(files, file, NULL, NULL),
                     (int64_t)number_in(&scopes[depth], DW_AT_call_line));
    }
    int64_t name = function ? name_of(function) : GW_NULL;
    places[count].function = name != GW_NULL ? name : gw_native_symbol(frame);
    return count + 1;
}
