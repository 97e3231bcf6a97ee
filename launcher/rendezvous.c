#include "launcher/rendezvous.h"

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

#define ENDING ".rendezvous"

enum {
    MOST_RANKS = 4096,
    STALE_SECONDS = 600,
    LOOK_NS = 2000000,
};

/* A job that dies early, or wraps only some ranks, leaves its rendezvous behind. */
static void delete_stale_rendezvouss(const char *folder)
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
    delete_stale_rendezvouss(folder);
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

gw_rendezvous gw_rendezvous_open(const gw_job *job, const char *topic, uint64_t group)
{
    gw_rendezvous rendezvous = {.count = 1, .file = -1};
    if (job->local_rank != GW_NULL && job->local_size > 1 && job->local_size <= MOST_RANKS) {
        rendezvous.count = (size_t)job->local_size;
        rendezvous.own = (size_t)job->local_rank;
        rendezvous.path = path_of(job, topic, group);
    }
    if (rendezvous.path)
        rendezvous.file = open(rendezvous.path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

    size_t size = rendezvous.count * sizeof *rendezvous.entries;
    rendezvous.entries = gw_allocate(size, 1);
    if (rendezvous.file < 0 || flock(rendezvous.file, LOCK_EX) != 0 ||
        read(rendezvous.file, rendezvous.entries, size) != (ssize_t)size)
        for (size_t i = 0; i < rendezvous.count; i++)
            rendezvous.entries[i] = GW_NULL;
    rendezvous.entries[rendezvous.own] = GW_NULL;
    return rendezvous;
}

bool gw_rendezvous_is_last(const gw_rendezvous *rendezvous)
{
    for (size_t i = 0; i < rendezvous->count; i++)
        if (i != rendezvous->own && rendezvous->entries[i] == GW_NULL)
            return false;
    return true;
}

void gw_rendezvous_exchange(gw_rendezvous *rendezvous, int64_t entry, int64_t patience)
{
    size_t size = rendezvous->count * sizeof entry;
    rendezvous->entries[rendezvous->own] = entry;
    if (rendezvous->file < 0)
        return;
    if (pwrite(rendezvous->file, rendezvous->entries, size, 0) < 0 ||
        gw_rendezvous_is_last(rendezvous))
        unlink(rendezvous->path);
    for (; patience > 0 && !gw_rendezvous_is_last(rendezvous); patience -= LOOK_NS) {
        flock(rendezvous->file, LOCK_UN);
        nanosleep(&(struct timespec){.tv_nsec = LOOK_NS}, NULL);
        if (flock(rendezvous->file, LOCK_SH) != 0 ||
            pread(rendezvous->file, rendezvous->entries, size, 0) <= 0)
            return;
    }
}

void gw_rendezvous_free(gw_rendezvous *rendezvous)
{
    if (rendezvous->file >= 0)
        close(rendezvous->file);
    free(rendezvous->entries);
    free(rendezvous->path);
}

void gw_rendezvous_close(gw_rendezvous *rendezvous, int64_t entry)
{
    gw_rendezvous_exchange(rendezvous, entry, 0);
    gw_rendezvous_free(rendezvous);
}
