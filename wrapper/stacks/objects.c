#include "wrapper/stacks/objects.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/units.h"
#include "config.h"
#include "wrapper/core/recorder.h"
#include "wrapper/stacks/private_library.h"

/* A page of a mapped file that has shrunk, or that a file server has dropped, raises SIGBUS. */
#define CHECK_INTERVAL GW_MILLISECOND

enum {
    VDSO_SIZE = 64 << 10,
    SHARE_OF_DESCRIPTORS = 16,
};

gw_libdw_functions gw_libdw;
static bool is_loaded;

bool gw_native_load(void)
{
    /* Some versions load libdebuginfod as they start, and with it curl and OpenSSL. */
    void *library = gw_private_library_open("libdw.so.1", GW_LIBDW_FOLDER, "libdebuginfod");
    is_loaded = library != NULL;
#define FIND(name) is_loaded = is_loaded && (gw_libdw.name = dlsym(library, #name));
    GW_LIBDW_FUNCTIONS(FIND)
    is_loaded = is_loaded && gw_libdw.elf_version(EV_CURRENT) != EV_NONE;
    if (!is_loaded)
        gw_record_note(GW_NOTE_INFO, GW_NULL,
                       "C, C++ and Fortran have no stacks or names, as libdw.so.1 could not be "
                       "loaded; install elfutils, or add its folder to LD_LIBRARY_PATH");
    return is_loaded;
}

/* The program must not run short of descriptors because of ours. */
static bool may_keep_another(void)
{
    static rlim_t kept;
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && kept++ < limit.rlim_cur / SHARE_OF_DESCRIPTORS;
}

/* Without a build id, only the very file that is mapped will do. */
static bool belongs_to(const gw_module *module, Elf *elf, uint64_t inode)
{
    const void *id;
    if (module->build_id_size == 0)
        return inode == module->inode;
    return gw_libdw.dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)module->build_id_size &&
           memcmp(id, module->build_id, module->build_id_size) == 0;
}

static bool open_file(gw_elf_file *file, const gw_module *module, const char *path)
{
    struct statx status;
    if (!gw_descriptor_open_through_links(&file->descriptor, path))
        return false;
    int number = file->descriptor.number;
    Elf *elf = gw_file_status(number, "", AT_EMPTY_PATH, &status) && S_ISREG(status.stx_mode)
                   ? gw_libdw.elf_begin(number, ELF_C_READ_MMAP, NULL)
                   : NULL;
    if (elf && belongs_to(module, elf, status.stx_ino) && may_keep_another()) {
        gw_libdw.elf_cntl(elf, ELF_C_FDDONE);
        *file = (gw_elf_file){elf, file->descriptor, status.stx_size, status.stx_mtime};
        return true;
    }
    gw_libdw.elf_end(elf);
    gw_descriptor_close(&file->descriptor);
    return false;
}

/* The places that gdb knows. */
static void open_debug_file(gw_module_files *object, const gw_module *module)
{
    char path[2 * PATH_MAX], id[2 * GW_MAX_BUILD_ID + 1];
    if (module->build_id_size == 0)
        return;
    for (size_t i = 0; i < module->build_id_size; i++)
        snprintf(id + 2 * i, 3, "%02x", module->build_id[i]);
    snprintf(path, sizeof path, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    const char *link = gw_libdw.dwelf_elf_gnu_debuglink(object->code.elf, &(GElf_Word){0});
    for (int i = 0; !open_file(&object->debug, module, path) && link && i < 2; i++)
        snprintf(path, sizeof path, "%.*s%s%s", (int)(module->name - module->path), module->path,
                 i ? ".debug/" : "", link);
}

static void open_object(gw_module_files *object, const gw_module *module)
{
    static char vdso[VDSO_SIZE];
    struct iovec image = {(void *)module->base, sizeof vdso};
    if (strcmp(module->path, "[vdso]") == 0)
        object->code.elf = gw_libdw.elf_memory(vdso, gw_peek_pieces(&image, 1, vdso, sizeof vdso));
    else if (open_file(&object->code, module, module->path) ||
             open_file(&object->code, module, "/proc/thread-self/exe"))
        open_debug_file(object, module);
    if (object->code.elf)
        object->frames = gw_libdw.dwarf_getcfi_elf(object->code.elf);
}

static bool is_unchanged(const gw_elf_file *file)
{
    struct statx now;
    return !file->descriptor.opened ||
           (gw_file_status(file->descriptor.number, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC,
                           &now) &&
            now.stx_ino == file->descriptor.inode && now.stx_size == file->size &&
            now.stx_mtime.tv_sec == file->modified.tv_sec &&
            now.stx_mtime.tv_nsec == file->modified.tv_nsec);
}

gw_module_files *gw_module_files_of(gw_module *module)
{
    if (is_loaded && !module->object && (module->object = calloc(1, sizeof *module->object)))
        open_object(module->object, module);
    gw_module_files *object = module->object;
    if (object && object->code.elf && gw_now() - object->checked > CHECK_INTERVAL) {
        if (!is_unchanged(&object->code) || !is_unchanged(&object->debug))
            object->code.elf = NULL;
        object->checked = gw_now();
    }
    return object && object->code.elf ? object : NULL;
}
