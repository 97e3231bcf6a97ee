#include "wrapper/core/auto_merge.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "wrapper/core/descriptor.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"

#define MERGE "gpuwrap-merge"

enum {
    MAX_SIZE = 64 << 20,
    MAX_RANKS = 1024, /* each lists the marks of all */
    MAX_VARIABLES = 4096,
    MAX_CLOSED_ONE_BY_ONE = 4096,
    CLOCK_SLACK_SECONDS = 2,
};

typedef char long_path[PATH_MAX + 2 * GW_JOB_NAME_SIZE];

static struct {
    atomic_bool is_ready;
    long_path program;
    char folder[PATH_MAX];
    char *environment[MAX_VARIABLES];
} claimed;

gw_run gw_run_of(const gw_identity *identity)
{
    gw_run run = {.rank_count = gw_identity_rank_count(identity), .began = identity->wall};
    run.is_wanted =
        !gw_recorder_settings()->no_merge && run.rank_count > 0 && run.rank_count <= MAX_RANKS;
    memcpy(run.name, *identity->job.attempt ? identity->job.attempt : identity->job.key,
           sizeof run.name);
    memcpy(run.folder, identity->folder, sizeof run.folder);
    return run;
}

static const char *marks_of(const gw_run *run, long_path path)
{
    snprintf(path, sizeof(long_path), "%s/.ended-%s", run->folder, run->name);
    return path;
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void set_mark(const gw_run *run, int64_t rank, bool has_ended)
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

void gw_auto_merge_rank_begins(const gw_run *run, int64_t rank)
{
    set_mark(run, rank, false);
}

void gw_auto_merge_rank_ends(const gw_run *run, int64_t rank)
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

static bool take_marks(const gw_run *run)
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
static int64_t size_of(const gw_run *run)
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
        bool is_new = status.stx_mtime.tv_sec + CLOCK_SLACK_SECONDS >= run->began / GW_SECOND;
        *(is_new ? &size : &older) += (int64_t)status.stx_size;
    }
    closedir(listing);
    /* None is new if the file server's clock is behind. */
    return size ? size : older;
}

/* The way from the installed library to the commands, which holds also after a move. */
static void follow_installation(const char *library_folder, long_path path)
{
    const char *from = GW_WRAPPERDIR "/", *to = GW_BINDIR "/";
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    snprintf(path, sizeof(long_path), "%s/", library_folder);
    for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++)
        strncat(path, "../", sizeof(long_path) - strlen(path) - 1);
    snprintf(path + strlen(path), sizeof(long_path) - strlen(path), "%s" MERGE, to + shared);
}

static bool find_merge(long_path path)
{
    Dl_info library;
    char folder[PATH_MAX];
    if (dladdr(&claimed, &library) && realpath(library.dli_fname, folder)) {
        *strrchr(folder, '/') = '\0';
        snprintf(path, sizeof(long_path), "%s/" MERGE, folder);
        if (access(path, X_OK) == 0)
            return true;
        follow_installation(folder, path);
        if (access(path, X_OK) == 0)
            return true;
    }
    snprintf(path, sizeof(long_path), "%s", GW_BINDIR "/" MERGE);
    return access(path, X_OK) == 0;
}

void gw_auto_merge_claim(const gw_run *run)
{
    if (!run->is_wanted || (run->rank_count > 1 && !take_marks(run)))
        return;
    int64_t size = size_of(run);
    if (size == 0)
        return;
    bool is_installed = find_merge(claimed.program);
    if (is_installed && size < MAX_SIZE) {
        memcpy(claimed.folder, run->folder, sizeof claimed.folder);
        claimed.is_ready = true;
    } else if (!gw_recorder_settings()->quiet) {
        gw_log("%s: gpuwrap-report %s",
               is_installed ? "the run is too large to merge by itself; for the verdict, run"
                            : MERGE " is not installed here; for the verdict, run where it is",
               run->folder);
    }
}

/* The merge is neither to be recorded nor a rank of the job. */
static void choose_environment(void)
{
    static const char *const left_out[] = {"LD_PRELOAD=", "PMI_", "PMIX_", "OMPI_"};
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count + 1 < MAX_VARIABLES;
         variable++) {
        bool is_kept = true;
        for (size_t i = 0; i < GW_COUNT_OF(left_out); i++)
            is_kept &= strncmp(*variable, left_out[i], strlen(left_out[i])) != 0;
        if (is_kept)
            claimed.environment[count++] = *variable;
    }
}

/* Runs in the parent's memory, so it makes system calls only. */
static _Noreturn void become_merge(void)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) != 0)
#endif
        for (int file = STDERR_FILENO + 1; file < MAX_CLOSED_ONE_BY_ONE; file++)
            close(file);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    char *arguments[] = {claimed.program, "--verdict", claimed.folder, NULL};
    syscall(SYS_execve, claimed.program, arguments, claimed.environment);
    gw_log("cannot run %s; for the verdict, run: gpuwrap-report %s", claimed.program,
           claimed.folder);
    for (;;)
        syscall(SYS_exit, 127);
}

/* Not fork(), which would copy a large process's page tables and run its handlers, nor
 * posix_spawn(), whose file actions allocate. */
static __attribute__((noinline)) pid_t start_merge(void)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        become_merge(); /* NOLINT(clang-analyzer-unix.Vfork) */
    return child;
}

void gw_auto_merge_run(void)
{
    if (!atomic_exchange(&claimed.is_ready, false))
        return;
    choose_environment();
    /* The program is over, and must not hear of a child that it did not start. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = start_merge();
    if (child < 0)
        gw_log("cannot start " MERGE "; for the verdict, run: gpuwrap-report %s", claimed.folder);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}
