/* Small files, such as those of /proc and /sys. Safe in a signal handler. */
#ifndef GW_BASE_FILE_H
#define GW_BASE_FILE_H

#include <stddef.h>

/* Returns `text`: as much of the file as fits, without its last newline; empty if it cannot be
 * read. */
const char *gw_file_text(const char *path, char *text, size_t size);

#endif
