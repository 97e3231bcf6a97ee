#include "wrapper/metrics/host_locks.h"

#include <string.h>

#include "base/map.h"
#include "job/job.h"
#include "wrapper/core/lock_file.h"
#include "wrapper/core/recorder.h"

static gw_descriptor file;
static off_t flags, turn; /* places in it */

static off_t place_for(const char *name)
{
    return (off_t)(gw_hash_bytes(name, strlen(name)) >> 8 & ~(uint64_t)1);
}

gw_status gw_host_locks_open(void)
{
    if (gw_lock_file_open(&file, "metrics") != GW_OK)
        return GW_FAILED;
    gw_job job;
    gw_job_find(gw_recorder_settings(), &job);
    flags = place_for(job.key);
    return GW_OK;
}

void gw_host_flag_set(gw_host_flag flag, bool raised)
{
    gw_lock_file_control(&file, F_SETLK, raised ? F_RDLCK : F_UNLCK, flags + flag);
}

bool gw_host_flag_is_raised(gw_host_flag flag)
{
    return gw_lock_file_control(&file, F_GETLK, F_WRLCK, flags + flag) == F_RDLCK;
}

bool gw_host_take_turn(const char *bus_id)
{
    turn = place_for(bus_id);
    return gw_lock_file_try(&file, turn);
}

void gw_host_end_turn(void)
{
    gw_lock_file_control(&file, F_SETLK, F_UNLCK, turn);
}
