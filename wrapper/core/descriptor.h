/* Descriptors inside a program that may close or reuse any number. Ours lie far above the numbers
 * that open() hands out, and are checked before each use. */
#ifndef GW_WRAPPER_CORE_DESCRIPTOR_H
#define GW_WRAPPER_CORE_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Start one as {0}. */
typedef struct {
    bool opened;
    int number;
    uint64_t device, inode;
} gw_descriptor;

/* As open(), with errno; never follows a final symlink, and closes on exec. */
bool gw_descriptor_open(gw_descriptor *descriptor, const char *path, int flags);

/* The same for reading, where a symlink does no harm. */
bool gw_descriptor_open_through_links(gw_descriptor *descriptor, const char *path);

/* Whether the number still leads to the file that was opened. */
bool gw_descriptor_is_ours(const gw_descriptor *descriptor);

/* Leaves a number alone that has become the program's. */
void gw_descriptor_close(gw_descriptor *descriptor);

/* statx(), with errno, straight from the kernel: we still run when other preloaded libraries that
 * wrap the stat functions have shut down. Sure to set the mode, links, owner, inode, size,
 * mtime and device. */
bool gw_file_status(int folder, const char *path, int flags, struct statx *status);

/* Whether it is a plain file of this user's with one name. In a folder where anybody can create
 * files, no other will do. */
bool gw_file_is_own(int number);

#endif
