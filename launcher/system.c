#include "launcher/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "gpu/cupti_places.h"

enum {
    LONGEST_TMPDIR = 128
};

void gw_export(const char *variable, const char *value)
{
    if ((value ? setenv(variable, value, 1) : unsetenv(variable)) != 0)
        gw_out_of_memory();
}

const char *gw_variable(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

void gw_append(char **text, const char *separator, const char *piece)
{
    char *longer = *text ? gw_format("%s%s%s", *text, separator, piece) : gw_copy_text(piece);
    free(*text);
    *text = longer;
}

cpu_set_t gw_own_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        CPU_ZERO(&cores);
    return cores;
}

static bool open_library(void *library, const char *path)
{
    return (*(void **)library = dlopen(path, RTLD_LAZY)) != NULL;
}

void *gw_open_cupti(const char *named)
{
    void *library = NULL;
    gw_cupti_search(named, NULL, open_library, (void *)&library);
    return library;
}

char *gw_private_folder(void)
{
    const char *parent = gw_variable("TMPDIR");
    if (!parent || parent[0] != '/' || strpbrk(parent, GW_LOADER_SPECIALS) ||
        strlen(parent) > LONGEST_TMPDIR)
        parent = "/tmp";
    char *folder = gw_format("%s/gpuwrap-user-%u", parent, (unsigned)geteuid());
    struct stat about;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &about) != 0)
        gw_error_set("cannot create %s: %s; set TMPDIR to a folder that you can write", folder,
                     strerror(errno));
    else if (!S_ISDIR(about.st_mode) || about.st_uid != geteuid() || about.st_mode & 0022)
        gw_error_set("%s is not a folder of yours alone; set TMPDIR to another place", folder);
    else
        return folder;
    free(folder);
    return NULL;
}
