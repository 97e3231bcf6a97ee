/* The executable and the libraries that are loaded. They are read from /proc, since a thread that
 * asks the loader holds its lock, and the program may fork just then. */
#ifndef GW_WRAPPER_STACKS_MODULES_H
#define GW_WRAPPER_STACKS_MODULES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GW_MAX_BUILD_ID = 64
};

/* The modules whose frames are treated apart. */
typedef enum {
    GW_MODULE_OTHER,
    GW_MODULE_OURS,
    GW_MODULE_RUNTIME, /* of C and C++ */
    GW_MODULE_CUDA,    /* those that call us back */
} gw_module_role;

/* Never freed. Offsets are addresses as its file counts them, which is without the bias. */
typedef struct {
    char *path;
    const char *name; /* the last part of the path */
    gw_module_role role;
    uint64_t inode;
    uintptr_t base, bias;
    uintptr_t frame_index; /* the address of .eh_frame_hdr, or 0 */
    size_t build_id_size;
    uint8_t build_id[GW_MAX_BUILD_ID];
    struct gw_module_files *object; /* see objects.h */
    bool has_site;                  /* a thread may remember a call site in it */

    /* For modules.c. */
    bool is_examined, is_elf;
    uint32_t loaded_by, last_scan;
} gw_module;

/* For any thread: how often the program has called dlclose(). */
extern _Atomic uint32_t gw_unloads;

/* For any thread: it changes when a module with `has_site` has gone. */
extern _Atomic uint32_t gw_site_epoch;

/* The module that held this code when gw_unloads was `unloads`. NULL if that is not known. */
gw_module *gw_module_at(uintptr_t address, uint32_t unloads);

/* For a word that may be no address of code at all, and so no reason to read /proc again. */
bool gw_modules_hold(uintptr_t address);

/* Reads /proc again if the program has unloaded something. */
void gw_modules_update(void);

/* The offset at which the function around this one begins; if that is not known, the same. */
uintptr_t gw_module_function_start(const gw_module *module, uintptr_t offset);

#endif
