#include "wrapper/core/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    HIGH_NUMBER = 768
};

bool gw_file_status(int folder, const char *path, int flags, struct statx *status)
{
    *status = (struct statx){0};
    if (syscall(SYS_statx, folder, path, flags, STATX_BASIC_STATS, status) == 0)
        return true;
    /* Linux before 4.11 lacks it, and old containers forbid it. */
    struct stat old;
    if ((errno != ENOSYS && errno != EPERM) ||
        syscall(SYS_newfstatat, folder, path, &old, flags & ~AT_STATX_SYNC_TYPE) != 0)
        return false;
    status->stx_mode = (uint16_t)old.st_mode;
    status->stx_nlink = (uint32_t)old.st_nlink;
    status->stx_uid = old.st_uid;
    status->stx_ino = old.st_ino;
    status->stx_size = (uint64_t)old.st_size;
    status->stx_mtime.tv_sec = old.st_mtim.tv_sec;
    status->stx_mtime.tv_nsec = (uint32_t)old.st_mtim.tv_nsec;
    status->stx_dev_major = major(old.st_dev);
    status->stx_dev_minor = minor(old.st_dev);
    return true;
}

bool gw_file_is_own(int number)
{
    struct statx status;
    return gw_file_status(number, "", AT_EMPTY_PATH, &status) && S_ISREG(status.stx_mode) &&
           status.stx_uid == geteuid() && status.stx_nlink == 1;
}

/* From the cache, or NFS would write the file back first. */
static bool identify(int number, gw_descriptor *descriptor)
{
    struct statx status;
    if (!gw_file_status(number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, &status))
        return false;
    *descriptor = (gw_descriptor){true, number, makedev(status.stx_dev_major, status.stx_dev_minor),
                                  status.stx_ino};
    return true;
}

static int move_high(int number)
{
    struct rlimit limit;
    int lowest = HIGH_NUMBER;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur / 4 * 3 < HIGH_NUMBER)
        lowest = (int)(limit.rlim_cur / 4 * 3);
    int moved = fcntl(number, F_DUPFD_CLOEXEC, lowest);
    if (moved < 0)
        return number;
    close(number);
    return moved;
}

static bool open_high(gw_descriptor *descriptor, const char *path, int flags)
{
    int number = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (number < 0)
        return false;
    number = move_high(number);
    if (identify(number, descriptor))
        return true;
    close(number);
    return false;
}

bool gw_descriptor_open(gw_descriptor *descriptor, const char *path, int flags)
{
    return open_high(descriptor, path, flags | O_NOFOLLOW);
}

bool gw_descriptor_open_through_links(gw_descriptor *descriptor, const char *path)
{
    return open_high(descriptor, path, O_RDONLY | O_NONBLOCK);
}

bool gw_descriptor_is_ours(const gw_descriptor *descriptor)
{
    gw_descriptor now;
    return descriptor->opened && identify(descriptor->number, &now) &&
           now.device == descriptor->device && now.inode == descriptor->inode;
}

void gw_descriptor_close(gw_descriptor *descriptor)
{
    if (gw_descriptor_is_ours(descriptor))
        close(descriptor->number);
    descriptor->opened = false;
}
