/* A module's file, and the separate one with its debug information, through libdw. That is opened
 * at run time and privately, so that the wrapper loads on a host without it. */
#ifndef GW_WRAPPER_STACKS_OBJECTS_H
#define GW_WRAPPER_STACKS_OBJECTS_H

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>

#include "wrapper/core/descriptor.h"
#include "wrapper/stacks/native.h"

/* clang-format off */
#define GW_LIBDW_FUNCTIONS(X) \
    X(elf_version) X(elf_begin) X(elf_memory) X(elf_end) X(elf_cntl) X(elf_nextscn) X(elf_getdata) \
    X(elf_strptr) X(elf64_getshdr) X(dwelf_elf_gnu_build_id) X(dwelf_elf_gnu_debuglink) \
    X(dwarf_getcfi_elf) X(dwarf_cfi_addrframe) X(dwarf_frame_info) X(dwarf_frame_cfa) \
    X(dwarf_frame_register) X(dwarf_begin_elf) X(dwarf_new_oom_handler) X(dwarf_nextcu) \
    X(dwarf_offdie) X(dwarf_ranges) X(dwarf_getfuncs) X(dwarf_child) X(dwarf_siblingof) \
    X(dwarf_haspc) X(dwarf_tag) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) \
    X(dwarf_getsrc_die) X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_getsrcfiles) X(dwarf_filesrc)
/* clang-format on */

#define GW_LIBDW_MEMBER(name) __typeof__(name) *(name);
typedef struct {
    GW_LIBDW_FUNCTIONS(GW_LIBDW_MEMBER)
} gw_libdw_functions;

extern gw_libdw_functions gw_libdw;

typedef struct {
    Elf *elf; /* NULL if there is none, or no longer */
    gw_descriptor descriptor;
    uint64_t size;
    struct statx_timestamp modified;
} gw_elf_file;

typedef struct gw_module_files {
    gw_elf_file code, debug;
    int64_t checked;
    Dwarf_CFI *frames;
    struct gw_symbols *symbols; /* these two are made when first needed */
    struct gw_lines *lines;
} gw_module_files;

/* NULL if the file is not the one that was loaded, or has been written to since it was opened. */
gw_module_files *gw_module_files_of(gw_module *module);

#endif
