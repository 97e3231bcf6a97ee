/* Paths. Nothing here allocates. */
#ifndef GW_BASE_PATH_H
#define GW_BASE_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* Makes the folder that the first `length` bytes name, with its parents. Sets errno if it fails. */
bool gw_path_make_folders(const char *path, size_t length);

/* Whether `path` is the folder or lies below it, going by names alone. Both are absolute. */
bool gw_path_leads_to(const char *folder, const char *path);

/* Where the folder `to` is now, if it was moved together with `from`, which is now at `moved`.
 * `from` and `to` are absolute. The result is cut to `size`. */
void gw_path_follow_move(const char *from, const char *to, const char *moved, char *result,
                         size_t size);

#endif
