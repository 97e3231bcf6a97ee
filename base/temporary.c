#include "base/temporary.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/units.h"

enum {
    MAX_NAMES = 64,
    MAX_SWEEPS = 100,
};

static char *_Atomic names[MAX_NAMES];

/* Uses only system calls, since opendir() may not be called from a signal handler. */
static void empty_folder(int folder)
{
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen)
            unlinkat(folder, entries + at + offsetof(struct dirent64, d_name), 0);
}

static void remove_name(const char *name)
{
    if (unlink(name) == 0)
        return;
    /* Other threads may still be adding files. */
    for (int sweep = 0; sweep < MAX_SWEEPS && rmdir(name) != 0; sweep++) {
        int folder = open(name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0)
            return;
        empty_folder(folder);
        close(folder);
    }
}

static void remove_all(void)
{
    for (size_t i = 0; i < MAX_NAMES; i++) {
        const char *name = atomic_load(&names[i]);
        if (name)
            remove_name(name);
    }
}

static void remove_all_and_die(int number)
{
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void install_handlers(void)
{
    static const int signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGPIPE, SIGQUIT,
                                  SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < GW_COUNT_OF(signals); i++) {
        struct sigaction old, action = {.sa_handler = remove_all_and_die};
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
    atexit(remove_all);
}

/* Removes what SIGKILL left: names that go on, after `prefix`, with the pid of no process. */
static void sweep(const char *folder, const char *prefix)
{
    DIR *listing = opendir(*folder ? folder : ".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        const char *pid = entry->d_name + strlen(prefix);
        char *path = gw_format("%s%s", folder, entry->d_name);
        struct stat about;
        if (gw_process_is_gone(gw_scan_count(&pid)) && lstat(path, &about) == 0 &&
            about.st_uid == geteuid())
            remove_name(path);
        free(path);
    }
    if (listing)
        closedir(listing);
}

const char *gw_temporary_beside(const char *neighbour)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_handlers);

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t unique =
        gw_hash_mix(gw_hash_mix((uint64_t)getpid(), (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
    const char *slash = strrchr(neighbour, '/');
    char *folder = gw_format("%.*s", slash ? (int)(slash + 1 - neighbour) : 0, neighbour);
    uint64_t space = gw_process_space();
    char *prefix = gw_format(".gpuwrap-%016" PRIx64 "-", space);
    if (space)
        sweep(folder, prefix);
    char *name = gw_format("%s%s%d-%016" PRIx64 ".tmp", folder, prefix, (int)getpid(), unique);
    free(prefix);
    free(folder);
    for (size_t i = 0; i < MAX_NAMES; i++)
        if (atomic_compare_exchange_strong(&names[i], &(char *){NULL}, name))
            return name;
    gw_out_of_memory();
}

void gw_temporary_release(const char *name)
{
    for (size_t i = 0; name && i < MAX_NAMES; i++)
        if (atomic_load(&names[i]) == name) {
            remove_name(name);
            free(atomic_exchange(&names[i], NULL));
            return;
        }
}
