#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool gw_path_make_folders(const char *path, size_t length)
{
    char part[PATH_MAX];
    errno = ENAMETOOLONG;
    if (length >= sizeof part)
        return false;
    for (size_t end = 1; end <= length; end++) {
        part[end - 1] = path[end - 1];
        part[end] = '\0';
        if ((end == length || path[end] == '/') && access(part, F_OK) != 0 &&
            mkdir(part, 0777) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

/* Moves to the next name in a path other than ".", and returns its length. */
static size_t next_name(const char **path)
{
    for (;; ++*path) {
        *path += strspn(*path, "/");
        size_t length = strcspn(*path, "/");
        if (length != 1 || **path != '.')
            return length;
    }
}

/* Moves both past the names with which they begin alike. */
static void skip_shared(const char **a, const char **b)
{
    for (size_t length; (length = next_name(a)) == next_name(b) && length > 0;
         *a += length, *b += length)
        if (strncmp(*a, *b, length) != 0)
            return;
}

bool gw_path_leads_to(const char *folder, const char *path)
{
    skip_shared(&folder, &path);
    return !*folder;
}

void gw_path_follow_move(const char *from, const char *to, const char *moved, char *result,
                         size_t size)
{
    skip_shared(&from, &to);
    snprintf(result, size, "%s/", moved);
    for (size_t length; (length = next_name(&from)); from += length)
        strncat(result, "../", size - strlen(result) - 1);
    strncat(result, to, size - strlen(result) - 1);
}
