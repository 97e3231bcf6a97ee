#include "launcher/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"

static const char *const container_tools[] = {
    "apptainer", "ch-run",     "docker", "enroot",  "nerdctl",
    "podman",    "podman-hpc", "sarus",  "shifter", "singularity",
};

/* 0, or the errno that running the file would give. */
static int refusal(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return errno;
    return S_ISREG(about.st_mode) && access(path, X_OK) == 0 ? 0 : EACCES;
}

char *gw_program_find(const char *name)
{
    if (!*name || strchr(name, '/')) {
        errno = refusal(name);
        return errno ? NULL : gw_copy_text(name);
    }
    int error = ENOENT;
    const char *at = getenv("PATH");
    if (!at)
        at = "/bin:/usr/bin";
    do {
        int length = (int)strcspn(at, ":");
        char *path = length ? gw_format("%.*s/%s", length, at, name) : gw_format("./%s", name);
        if (refusal(path) == 0)
            return path;
        if (access(path, F_OK) == 0)
            error = EACCES;
        free(path);
        at += length;
    } while (*at++);
    errno = error;
    return NULL;
}

/* The dynamic loader itself has no interpreter either, but it does obey LD_PRELOAD. */
static bool is_static(const char *path)
{
    int file = strncmp(basename(path), "ld-", 3) == 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    Elf64_Ehdr header;
    bool fixed = read(file, &header, sizeof header) == sizeof header &&
                 memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                 header.e_ident[EI_CLASS] == ELFCLASS64;
    for (size_t i = 0; fixed && i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header.e_phoff + i * header.e_phentsize);
        fixed = pread(file, &segment, sizeof segment, offset) == sizeof segment &&
                segment.p_type != PT_INTERP;
    }
    close(file);
    return fixed;
}

static bool gains_privileges(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 &&
           ((about.st_mode & S_ISUID && about.st_uid != getuid()) ||
            (about.st_mode & S_ISGID && about.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

static bool starts_container(const char *name)
{
    for (size_t i = 0; i < GW_COUNT_OF(container_tools); i++)
        if (strcmp(name, container_tools[i]) == 0)
            return true;
    return false;
}

char *gw_program_obstacle(const char *path, char *const *arguments)
{
    for (char *const *argument = arguments + 1; *argument; argument++)
        if (strcmp(basename(*argument), "gpuwrap") == 0)
            return NULL;
    const char *name = basename(path);
    if (starts_container(name))
        return gw_format(
            "gpuwrap cannot see into a container from outside. Put it inside, just before "
            "your program: %s ... IMAGE gpuwrap PROGRAM",
            name);
    if (gains_privileges(path))
        return gw_format(
            "%s is setuid, setgid or has capabilities, so the loader will not add gpuwrap's "
            "library to it. Run a plain copy, or put gpuwrap after it",
            path);
    if (is_static(path))
        return gw_format(
            "%s is statically linked, so its own MPI calls cannot be recorded. Link it "
            "dynamically, unless it only starts other programs",
            path);
    return NULL;
}
