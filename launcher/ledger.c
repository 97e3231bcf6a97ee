#include "launcher/ledger.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "launcher/system.h"

#define ENDING ".ledger"

enum {
    MOST_RANKS = 4096,
    STALE_SECONDS = 600,
    LOOK_NS = 2000000,
};

/* A job that dies early, or wraps only some ranks, leaves its ledger behind. */
static void delete_stale_ledgers(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        if (strstr(entry->d_name, ENDING) &&
            fstatat(dirfd(listing), entry->d_name, &about, 0) == 0 &&
            about.st_mtime < time(NULL) - STALE_SECONDS)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

static char *path_of(const gw_job *job, const char *topic, uint64_t group)
{
    char *folder = gw_private_folder();
    if (!folder)
        return NULL;
    delete_stale_ledgers(folder);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    char *owners = gw_format("%s/%s/%s/%" PRId64 "/%" PRIx64, host, job->key, job->attempt,
                             job->local_size, group);
    char *path =
        gw_format("%s/%s-%016" PRIx64 ENDING, folder, topic, gw_hash_bytes(owners, strlen(owners)));
    free(owners);
    free(folder);
    return path;
}

gw_ledger gw_ledger_open(const gw_job *job, const char *topic, uint64_t group)
{
    gw_ledger ledger = {.count = 1, .file = -1};
    if (job->local_rank != GW_NULL && job->local_size > 1 && job->local_size <= MOST_RANKS) {
        ledger.count = (size_t)job->local_size;
        ledger.own = (size_t)job->local_rank;
        ledger.path = path_of(job, topic, group);
    }
    if (ledger.path)
        ledger.file = open(ledger.path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

    size_t size = ledger.count * sizeof *ledger.entries;
    ledger.entries = gw_allocate(size, 1);
    if (ledger.file < 0 || flock(ledger.file, LOCK_EX) != 0 ||
        read(ledger.file, ledger.entries, size) != (ssize_t)size)
        for (size_t i = 0; i < ledger.count; i++)
            ledger.entries[i] = GW_NULL;
    ledger.entries[ledger.own] = GW_NULL;
    return ledger;
}

bool gw_ledger_is_last(const gw_ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++)
        if (i != ledger->own && ledger->entries[i] == GW_NULL)
            return false;
    return true;
}

void gw_ledger_exchange(gw_ledger *ledger, int64_t entry, int64_t patience)
{
    size_t size = ledger->count * sizeof entry;
    ledger->entries[ledger->own] = entry;
    if (ledger->file < 0)
        return;
    if (pwrite(ledger->file, ledger->entries, size, 0) < 0 || gw_ledger_is_last(ledger))
        unlink(ledger->path);
    for (; patience > 0 && !gw_ledger_is_last(ledger); patience -= LOOK_NS) {
        flock(ledger->file, LOCK_UN);
        nanosleep(&(struct timespec){.tv_nsec = LOOK_NS}, NULL);
        if (flock(ledger->file, LOCK_SH) != 0 || pread(ledger->file, ledger->entries, size, 0) <= 0)
            return;
    }
}

void gw_ledger_free(gw_ledger *ledger)
{
    if (ledger->file >= 0)
        close(ledger->file);
    free(ledger->entries);
    free(ledger->path);
}

void gw_ledger_close(gw_ledger *ledger, int64_t entry)
{
    gw_ledger_exchange(ledger, entry, 0);
    gw_ledger_free(ledger);
}
