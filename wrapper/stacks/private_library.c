#include "wrapper/stacks/private_library.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "wrapper/core/descriptor.h"

/* In place of "lib": a name must keep its length. */
#define PREFIX "gw_"

enum {
    PREFIX_LENGTH = sizeof PREFIX - 1,
    DEEPEST = 6, /* libraries may need each other */
};

/* Our own changeable mapping of a library's file. */
typedef struct {
    const char *folder;
    char *bytes;
    size_t size;
    const Elf64_Dyn *entries;
    size_t count, texts;
    int depth;
} image;

static struct {
    Dl_serinfo *folders; /* the loader's, but for those of ld.so.cache */
    const char *last_folder, *withheld;
} search;

static const void *part_of(const image *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static bool find_dynamic_section(image *file)
{
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    const Elf64_Shdr *sections = part_of(file, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_DYNAMIC && sections[i].sh_link < header->e_shnum) {
            file->entries = part_of(file, sections[i].sh_offset, sections[i].sh_size);
            file->count = sections[i].sh_size / sizeof(Elf64_Dyn);
            file->texts = sections[sections[i].sh_link].sh_offset;
        }
    }
    return file->entries != NULL;
}

static const char *text_of(const image *file, const Elf64_Dyn *entry)
{
    size_t offset = file->texts + entry->d_un.d_val;
    const char *text = part_of(file, offset, 1);
    return text && memchr(text, 0, file->size - offset) ? text : "";
}

/* Wherever it stands: the tables of symbol versions name libraries too. */
static void rename_in(const image *file, const char *name, size_t length)
{
    char *end = file->bytes + file->size;
    for (char *at = file->bytes; (at = memmem(at, (size_t)(end - at), name, length)); at += length)
        memcpy(at, PREFIX, PREFIX_LENGTH);
}

/* The descriptor stays open, as the loader knows the library by that path. */
static void *load_from_memory(const image *file, const char *name)
{
    struct rlimit limit; /* beyond it, the write would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < file->size)
        return NULL;
    int memory = memfd_create(name, MFD_CLOEXEC);
    if (memory < 0)
        return NULL;
    char path[64];
    gw_descriptor kept = {0};
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", memory);
    bool is_written = write(memory, file->bytes, file->size) == (ssize_t)file->size &&
                      gw_descriptor_open_through_links(&kept, path);
    close(memory);
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", kept.number);
    void *library = is_written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        gw_descriptor_close(&kept);
    return library;
}

static void *loaded(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
}

/* NOLINTBEGIN(misc-no-recursion): at most DEEPEST */
static void *load_copy(const char *name, const image *user);

static bool load_needed(const image *file)
{
    for (const Elf64_Dyn *entry = file->entries; entry < file->entries + file->count; entry++) {
        char name[NAME_MAX + 1];
        if (entry->d_tag != DT_NEEDED)
            continue;
        snprintf(name, sizeof name, "%s", text_of(file, entry));
        if (loaded(name))
            continue;
        if (!load_copy(name, file))
            return false;
        rename_in(file, name, strlen(name) + 1);
    }
    return true;
}

static void *load_from(const char *folder, const char *name, int depth)
{
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int number = open(path, O_RDONLY | O_CLOEXEC);
    if (number < 0)
        return NULL;
    image file = {.folder = folder, .size = (size_t)lseek(number, 0, SEEK_END), .depth = depth};
    file.bytes = mmap(NULL, file.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, number, 0);
    close(number);
    if (file.bytes == MAP_FAILED)
        return NULL;
    void *library = NULL;
    if (find_dynamic_section(&file) && load_needed(&file)) {
        rename_in(&file, name, strlen(name) + 1);
        if (search.withheld)
            rename_in(&file, search.withheld, strlen(search.withheld));
        library = load_from_memory(&file, name);
    }
    munmap(file.bytes, file.size);
    return library;
}

/* Where the library that needs it says, or else beside that, which is what $ORIGIN comes to. */
static void *load_near(const char *name, const image *user)
{
    void *library = NULL;
    for (const Elf64_Dyn *entry = user->entries; entry < user->entries + user->count; entry++) {
        if (entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH)
            continue;
        char *list = strdup(text_of(user, entry)), *rest = list;
        for (const char *folder; !library && (folder = strsep(&rest, ":"));)
            if (*folder == '/')
                library = load_from(folder, name, user->depth + 1);
        free(list);
    }
    return library ? library : load_from(user->folder, name, user->depth + 1);
}

static void *load_copy(const char *name, const image *user)
{
    int depth = user ? user->depth + 1 : 0;
    if (strlen(name) <= PREFIX_LENGTH || depth > DEEPEST)
        return NULL;
    char renamed[NAME_MAX + 1];
    snprintf(renamed, sizeof renamed, PREFIX "%s", name + PREFIX_LENGTH);
    void *library = loaded(renamed);
    if (!library && user)
        library = load_near(name, user);
    for (unsigned i = 0; !library && i < search.folders->dls_cnt; i++)
        library = load_from(search.folders->dls_serpath[i].dls_name, name, depth);
    return library || !search.last_folder ? library : load_from(search.last_folder, name, depth);
}
/* NOLINTEND(misc-no-recursion) */

void *gw_private_library_open(const char *soname, const char *last_folder, const char *withheld)
{
    void *library = loaded(soname), *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;
    if (library || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0 ||
        !(search.folders = malloc(size.dls_size)))
        return library;
    search.folders->dls_size = size.dls_size;
    search.folders->dls_cnt = size.dls_cnt;
    search.last_folder = last_folder;
    search.withheld = withheld;
    if (dlinfo(program, RTLD_DI_SERINFO, search.folders) == 0)
        library = load_copy(soname, NULL);
    free(search.folders);
    return library;
}
