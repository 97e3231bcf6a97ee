#include "wrapper/core/auto_merge.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "wrapper/core/commands.h"
#include "wrapper/core/descriptor.h"
#include "wrapper/core/output.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"

#define MERGE "gpuwrap-merge"
#define TOO_LARGE "the run is too large to merge by itself; for the verdict, run"
/* More would take too long, so it is not tried. Size says little: calls compress to two bytes. */
#define MOST_RECORDS "2000000"

enum {
    MAX_SIZE = 64 << 20,
    MAX_RANKS = 1024, /* each lists the marks of all */
    CLOCK_SLACK_SECONDS = 2,
};

typedef char long_path[PATH_MAX + 2 * GW_JOB_NAME_SIZE];

static struct {
    atomic_bool is_ready;
    gw_command_path program;
    gw_attempt run;
    bool has_other_traces;
} claimed;

gw_attempt gw_attempt_of(const gw_identity *identity)
{
    gw_attempt run = {.rank_count = gw_identity_rank_count(identity), .began = identity->wall};
    bool merges = !gw_recorder_settings()->no_merge;
    run.is_wanted = merges && run.rank_count > 0 && run.rank_count <= MAX_RANKS;
    run.is_too_wide =
        merges && run.rank_count > MAX_RANKS && identity->job.rank == gw_identity_first_rank();
    char stem[PATH_MAX];
    gw_output_stem(identity, identity->pid, stem);
    const char *slash = strrchr(stem, '/');
    snprintf(run.trace, sizeof run.trace, "%.*s", NAME_MAX, slash ? slash + 1 : stem);
    memcpy(run.name, *identity->job.attempt ? identity->job.attempt : identity->job.key,
           sizeof run.name);
    memcpy(run.folder, identity->folder, sizeof run.folder);
    return run;
}

static const char *marks_of(const gw_attempt *run, long_path path)
{
    snprintf(path, sizeof(long_path), "%s/.ended-%s", run->folder, run->name);
    return path;
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void set_mark(const gw_attempt *run, int64_t rank, bool has_ended)
{
    if (!run->is_wanted || run->rank_count == 1)
        return;
    long_path path;
    marks_of(run, path);
    if (has_ended)
        mkdir(path, 0777);
    int marks = open_folder(path);
    if (marks < 0)
        return;
    char name[24];
    snprintf(name, sizeof name, "%" PRId64, rank);
    int mark = -1;
    if (has_ended)
        mark = openat(marks, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    else
        unlinkat(marks, name, 0);
    if (mark >= 0)
        close(mark);
    close(marks);
}

void gw_auto_merge_rank_begins(const gw_attempt *run, int64_t rank)
{
    set_mark(run, rank, false);
}

void gw_auto_merge_rank_ends(const gw_attempt *run, int64_t rank)
{
    set_mark(run, rank, true);
}

static int64_t count_marks(const char *path, bool removes)
{
    int marks = open_folder(path);
    DIR *listing = marks < 0 ? NULL : fdopendir(marks);
    if (!listing)
        return 0;
    int64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[strspn(entry->d_name, "0123456789")])
            continue;
        count++;
        if (removes)
            unlinkat(marks, entry->d_name, 0);
    }
    closedir(listing);
    return count;
}

static bool take_marks(const gw_attempt *run)
{
    long_path path, taken;
    snprintf(taken, sizeof taken, "%s/.claimed-%s-%d", run->folder, run->name, (int)getpid());
    if (count_marks(marks_of(run, path), false) < run->rank_count || rename(path, taken) != 0)
        return false;
    count_marks(taken, true);
    rmdir(taken);
    return true;
}

/* Of the traces that were written to since the run began: those of older attempts are not. */
static int64_t size_of(const gw_attempt *run, int64_t *all_files)
{
    DIR *listing = opendir(run->folder);
    if (!listing)
        return 0;
    int64_t size = 0, older = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct statx status;
        if (fnmatch("*.gwt", entry->d_name, 0) != 0 ||
            !gw_file_status(dirfd(listing), entry->d_name, 0, &status))
            continue;
        ++*all_files;
        bool is_new = status.stx_mtime.tv_sec + CLOCK_SLACK_SECONDS >= run->began / GW_SECOND;
        *(is_new ? &size : &older) += (int64_t)status.stx_size;
    }
    closedir(listing);
    /* None is new if the file server's clock is behind. */
    return size ? size : older;
}

static void print_command(const char *reason)
{
    static long_path folder, trace;
    if (!gw_recorder_settings()->quiet)
        gw_log("%s: gpuwrap-report %s%s%s", reason,
               gw_text_shell_word(claimed.run.folder, folder, sizeof folder),
               claimed.has_other_traces ? " --attempt " : "",
               claimed.has_other_traces ? gw_text_shell_word(claimed.run.trace, trace, sizeof trace)
                                        : "");
}

void gw_auto_merge_claim(const gw_attempt *run)
{
    if (!run->is_too_wide && (!run->is_wanted || (run->rank_count > 1 && !take_marks(run))))
        return;
    int64_t files = 0, size = run->is_too_wide ? MAX_SIZE : size_of(run, &files);
    if (size == 0)
        return;
    claimed.run = *run;
    claimed.has_other_traces = files > run->rank_count;
    if (!gw_command_find(MERGE, claimed.program))
        print_command(MERGE " is not installed here; for the verdict, run where it is");
    else if (size >= MAX_SIZE)
        print_command(TOO_LARGE);
    else
        claimed.is_ready = true;
}

void gw_auto_merge_run(void)
{
    if (!atomic_exchange(&claimed.is_ready, false))
        return;
    /* The folder's newest attempt may be another job's. */
    char *arguments[] = {
        claimed.program,    gw_recorder_settings()->quiet ? "--quiet" : "--verdict",
        claimed.run.folder, "--attempt",
        claimed.run.trace,  "--most-records",
        MOST_RECORDS,       NULL};
    if (!gw_command_try(arguments, false, "for the verdict, run gpuwrap-report on the traces"))
        print_command(TOO_LARGE);
}
