#include "wrapper/metrics/host_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "job/job.h"
#include "wrapper/core/descriptor.h"
#include "wrapper/core/recorder.h"

static gw_descriptor file;
static off_t flags, turn; /* places in it */

static off_t place_for(const char *name)
{
    return (off_t)(gw_hash_bytes(name, strlen(name)) >> 8 & ~(uint64_t)1);
}

gw_status gw_host_locks_open(void)
{
    char path[64];
    snprintf(path, sizeof path, "/dev/shm/gpuwrap-%u-metrics", (unsigned)geteuid());
    if (!gw_descriptor_open(&file, path, O_RDWR | O_CREAT | O_NONBLOCK))
        return gw_fail("ranks take turns through %s, which cannot be opened: %s", path,
                       strerror(errno));
    if (!gw_file_is_own(file.number))
        return gw_fail("ranks take turns through %s, which is not yours; have it removed", path);
    fchmod(file.number, 0600);
    gw_job job;
    gw_job_find(gw_recorder_settings(), &job);
    flags = place_for(job.key);
    return GW_OK;
}

/* The kind of lock that is then in `place`, as F_GETLK gives it; -1 on failure. */
static int control(int command, short kind, off_t place)
{
    struct flock byte = {.l_type = kind, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
    return gw_descriptor_is_ours(&file) && fcntl(file.number, command, &byte) == 0 ? byte.l_type
                                                                                   : -1;
}

void gw_host_flag_set(gw_host_flag flag, bool raised)
{
    control(F_SETLK, raised ? F_RDLCK : F_UNLCK, flags + flag);
}

bool gw_host_flag_is_raised(gw_host_flag flag)
{
    return control(F_GETLK, F_WRLCK, flags + flag) == F_RDLCK;
}

bool gw_host_take_turn(const char *bus_id)
{
    turn = place_for(bus_id);
    return control(F_SETLK, F_WRLCK, turn) == F_WRLCK;
}

void gw_host_end_turn(void)
{
    control(F_SETLK, F_UNLCK, turn);
}
