#include "wrapper/stacks/task.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "wrapper/core/proc.h"
#include "wrapper/stacks/timers.h"

enum {
    BLOCKED_SIGNALS = 29, /* field of stat, counted from the state */
    RUN_QUEUE = 1,        /* field of schedstat */
    CALL_WORDS = 8,       /* six arguments, sp and pc */
};

int64_t gw_task_cpu_time(const gw_task_files *task)
{
    struct timespec time;
    if (clock_gettime(gw_cpu_clock_of(task->id), &time) != 0)
        return GW_NULL;
    return time.tv_sec * GW_SECOND + time.tv_nsec;
}

bool gw_task_read_status(gw_task_files *task, gw_task_status *status)
{
    gw_proc_text text;
    const char *fields = gw_proc_read_stat(&task->stat, task->id, text);
    const char *name = fields ? strchr(text, '(') : NULL;
    if (!name || *fields == 'Z' || *fields == 'X')
        return false;
    size_t length = (size_t)gw_min(fields - strlen(") ") - (name + 1), sizeof status->name - 1);
    *(char *)mempcpy(status->name, name + 1, length) = '\0';
    status->state = *fields;
    status->blocked = (uint32_t)gw_proc_field(fields, BLOCKED_SIGNALS);
    return true;
}

int64_t gw_task_run_queue_time(gw_task_files *task)
{
    gw_proc_text text;
    return gw_proc_read(&task->schedstat, task->id, "schedstat", text)
               ? gw_proc_field(text, RUN_QUEUE)
               : GW_NULL;
}

bool gw_task_read_call(gw_task_files *task, gw_task_call *call)
{
    gw_proc_text text;
    if (!gw_proc_read(&task->syscall, task->id, "syscall", text))
        return false;
    char *at;
    uintptr_t words[CALL_WORDS];
    size_t count = 0;
    call->number = strtol(text, &at, 10);
    while (*at == ' ' && count < CALL_WORDS)
        words[count++] = strtoul(at + 1, &at, 16);
    if (count < 2)
        return false;
    call->first_argument = words[0];
    call->sp = words[count - 2];
    call->pc = words[count - 1];
    return true;
}

bool gw_task_calls_are_shown(void)
{
    return access("/proc/self/syscall", F_OK) == 0;
}

static bool is_one_of(int64_t number, const int64_t *numbers, size_t count)
{
    while (count > 0 && numbers[count - 1] != number)
        count--;
    return count > 0;
}

/* Disks make a thread sleep uninterruptibly, but so do drivers and the locks on its memory; and
 * file servers may not. */
bool gw_task_is_in_io(const gw_task_status *status, const gw_task_call *call)
{
    static const int64_t without_file[] = {SYS_ioctl,    SYS_futex,   SYS_clone,  SYS_mmap,
                                           SYS_mprotect, SYS_madvise, SYS_munmap, SYS_brk};
    static const int64_t on_descriptor[] = {SYS_read,    SYS_write,     SYS_readv,  SYS_writev,
                                            SYS_pread64, SYS_pwrite64,  SYS_preadv, SYS_pwritev,
                                            SYS_fsync,   SYS_fdatasync, SYS_flock};
    if (status->state == 'D')
        return !call || !is_one_of(call->number, without_file, GW_COUNT_OF(without_file));
    struct statx file;
    return call && is_one_of(call->number, on_descriptor, GW_COUNT_OF(on_descriptor)) &&
           gw_file_status((int)call->first_argument, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                          &file) &&
           S_ISREG(file.stx_mode);
}

void gw_task_close(gw_task_files *task)
{
    gw_descriptor_close(&task->stat);
    gw_descriptor_close(&task->schedstat);
    gw_descriptor_close(&task->syscall);
}

void gw_task_each(void (*see)(int64_t id))
{
    gw_descriptor folder = {0};
    if (!gw_descriptor_open(&folder, "/proc/self/task", O_RDONLY | O_DIRECTORY))
        return;
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, folder.number, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const void *)(entries + at);
            const char *name = entries + at + offsetof(struct dirent64, d_name);
            if (*name != '.')
                see(gw_scan_count(&name));
        }
    }
    gw_descriptor_close(&folder);
}
