/* How a user's processes on one host agree without a message: by locks on bytes of an empty file in
 * /dev/shm. No call blocks, and a process that dies holds no lock. */
#ifndef GW_WRAPPER_CORE_LOCK_FILE_H
#define GW_WRAPPER_CORE_LOCK_FILE_H

#include <fcntl.h>

#include "base/error.h"
#include "wrapper/core/descriptor.h"

/* Once in a process for each topic: closing any descriptor of a file releases all its locks. */
gw_status gw_lock_file_open(gw_descriptor *file, const char *topic);

/* fcntl() on one byte. Returns the kind of lock that is then there, as F_GETLK gives it, or -1. */
int gw_lock_file_control(const gw_descriptor *file, int command, short kind, off_t place);

static inline bool gw_lock_file_try(const gw_descriptor *file, off_t place)
{
    return gw_lock_file_control(file, F_SETLK, F_WRLCK, place) == F_WRLCK;
}

#endif
