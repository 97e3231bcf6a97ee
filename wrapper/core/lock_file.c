#include "wrapper/core/lock_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

gw_status gw_lock_file_open(gw_descriptor *file, const char *topic)
{
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/gpuwrap-%u-%s", (unsigned)geteuid(), topic);
    if (!gw_descriptor_open(file, path, O_RDWR | O_CREAT | O_NONBLOCK))
        return gw_fail("ranks take turns through %s, which cannot be opened: %s", path,
                       strerror(errno));
    if (!gw_file_is_own(file->number)) {
        gw_descriptor_close(file);
        return gw_fail("ranks take turns through %s, which is not yours; have it removed", path);
    }
    fchmod(file->number, 0600);
    return GW_OK;
}

int gw_lock_file_control(const gw_descriptor *file, int command, short kind, off_t place)
{
    struct flock byte = {.l_type = kind, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
    return gw_descriptor_is_ours(file) && fcntl(file->number, command, &byte) == 0 ? byte.l_type
                                                                                   : -1;
}
