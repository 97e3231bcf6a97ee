/* Siblings may be recording already, and neither clocks nor job keys can be trusted to tell their
 * traces from old ones. But a trace of this very rank must be old, since this rank has not begun.
 * So each rank deletes its own, and rank 0 also what belongs to no rank of this job. */
#include "launcher/force.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"
#include "base/units.h"
#include "base/vector.h"

enum {
    RECENT_SECONDS = 3,
    TWO_HEARTBEATS_US = 600000,
};

typedef struct {
    char *name;
    off_t size;
} old_file;

/* Traces are named rankRANK.HOST.PID.gwt. */
static int64_t rank_in_name(const char *name)
{
    if (strncmp(name, "rank", 4) != 0)
        return GW_NULL;
    name += 4;
    return gw_scan_count(&name);
}

static bool is_for_this_rank_to_delete(const char *name, const gw_job *job)
{
    if (fnmatch("*.gwt", name, 0) != 0)
        return job->rank == 0 && strcmp(name, "run.h5") == 0;
    int64_t rank = rank_in_name(name);
    bool in_job = rank != GW_NULL && rank < gw_known_or(job->size, INT64_MAX);
    return in_job ? rank == job->rank : job->rank == 0;
}

static void delete_if_unchanged(const char *folder, int descriptor, const old_file *file)
{
    struct stat about;
    if (fstatat(descriptor, file->name, &about, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    if (about.st_size != file->size)
        gw_log("--force leaves %s/%s, which is still being written", folder, file->name);
    else if (unlinkat(descriptor, file->name, 0) != 0 && errno != ENOENT)
        gw_log("--force cannot delete %s/%s: %s", folder, file->name, strerror(errno));
}

void gw_force_clear(const char *folder, const gw_job *job)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    GW_VEC(old_file) files = {0};
    bool any_recent = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat about;
        if (is_for_this_rank_to_delete(entry->d_name, job) &&
            fstatat(dirfd(listing), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(about.st_mode)) {
            gw_push(&files, (old_file){gw_copy_text(entry->d_name), about.st_size});
            any_recent |= about.st_mtime > time(NULL) - RECENT_SECONDS;
        }
    }
    /* Another job may share the folder, and a launcher that we do not know makes every rank rank 0.
     */
    if (any_recent)
        usleep(TWO_HEARTBEATS_US);
    GW_EACH (file, &files) {
        delete_if_unchanged(folder, dirfd(listing), file);
        free(file->name);
    }
    free(files.items);
    closedir(listing);
}
