#include "wrapper/core/family.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/map.h"
#include "base/process.h"
#include "base/units.h"
#include "wrapper/core/auto_merge.h"
#include "wrapper/core/output.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"

#define REGISTER_FOLDER "/dev/shm"

typedef struct {
    int64_t pid, rank;
    int64_t has_announced;
    uint64_t space; /* in which its pid holds */
    gw_attempt run;
} member;

static struct {
    int64_t root;   /* 0 if the library was loaded without gpuwrap */
    int64_t loaded; /* on the wall clock */
    char register_path[128];
    member self; /* another pid than ours before joining */
    bool is_registered;
} family;

void gw_family_start(void)
{
    const char *root = getenv(GW_PID_VARIABLE), *job = getenv(GW_JOB_VARIABLE);
    family.root = root ? gw_known_or(gw_scan_count(&root), 0) : 0;
    family.loaded = gw_wall_clock();
    snprintf(family.register_path, sizeof family.register_path,
             REGISTER_FOLDER "/gpuwrap-%u-%" PRId64 "-%" PRIx64, (unsigned)geteuid(), family.root,
             job ? gw_hash_bytes(job, strlen(job)) : 0);
}

bool gw_family_is_root(void)
{
    return family.root == getpid();
}

static bool has_joined(void)
{
    return family.self.pid == getpid();
}

static bool is_alive(int64_t pid)
{
    return kill((pid_t)pid, 0) == 0;
}

static int open_register(const char *path, int flags)
{
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (file < 0 || gw_file_is_own(file))
        return file;
    close(file);
    return -1;
}

static bool read_member(int file, int64_t index, member *found)
{
    if (pread(file, found, sizeof *found, index * (off_t)sizeof *found) != sizeof *found)
        return false;
    found->run.name[sizeof found->run.name - 1] = '\0';
    found->run.trace[sizeof found->run.trace - 1] = '\0';
    found->run.folder[sizeof found->run.folder - 1] = '\0';
    return true;
}

static bool is_same_run(const gw_attempt *a, const gw_attempt *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->folder, b->folder) == 0;
}

void gw_family_remember_self(void)
{
    if (!family.root || !has_joined() || family.is_registered)
        return;
    int file = open_register(family.register_path, O_WRONLY | O_APPEND | O_CREAT);
    if (file < 0)
        return;
    family.is_registered = write(file, &family.self, sizeof family.self) == sizeof family.self;
    close(file);
}

static bool is_first_of_its_rank(const gw_identity *identity)
{
    char stem[PATH_MAX], roots_trace[PATH_MAX + 8];
    gw_output_stem(identity, family.root, stem);
    snprintf(roots_trace, sizeof roots_trace, "%s.gwt", stem);
    if (!gw_family_is_root() && access(roots_trace, F_OK) == 0)
        return false;
    int file = open_register(family.register_path, O_RDONLY);
    bool is_first = true;
    member other;
    for (int64_t i = 0; is_first && read_member(file, i, &other); i++)
        is_first = !other.has_announced || strcmp(other.run.name, family.self.run.name) != 0;
    if (file >= 0)
        close(file);
    return is_first;
}

static bool was_killed(const char *path, int64_t root)
{
    int file = gw_process_is_gone(root) ? open_register(path, O_RDONLY) : -1;
    if (file < 0)
        return false;
    int64_t count = 0, gone = 0;
    for (member other; read_member(file, count, &other); count++)
        gone += other.space == family.self.space && gw_process_is_gone(other.pid);
    close(file);
    return count > 0 && gone == count;
}

/* A family that was killed could not remove its register. */
static void sweep_registers(void)
{
    char prefix[32], path[sizeof REGISTER_FOLDER + NAME_MAX + 1];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, "gpuwrap-%u-", (unsigned)geteuid());
    DIR *listing = family.self.space ? opendir(REGISTER_FOLDER) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, prefix, length) != 0)
            continue;
        const char *root = entry->d_name + length;
        snprintf(path, sizeof path, REGISTER_FOLDER "/%s", entry->d_name);
        if (was_killed(path, gw_scan_count(&root)))
            unlink(path);
    }
    if (listing)
        closedir(listing);
}

void gw_family_join(const gw_identity *identity)
{
    family.self = (member){identity->pid, identity->job.rank, false, gw_process_space(),
                           gw_attempt_of(identity)};
    family.is_registered = false;
    gw_auto_merge_rank_begins(&family.self.run, family.self.rank);
    family.self.has_announced =
        identity->job.rank == gw_identity_first_rank() && is_first_of_its_rank(identity);
    if (family.self.has_announced && !gw_recorder_settings()->quiet)
        gw_log("recording into %s", identity->folder);
    if (!gw_family_is_root())
        gw_family_remember_self();
    if (gw_known_or(identity->job.local_rank, 0) == 0)
        sweep_registers();
}

static bool has_changed_since_loading(const char *folder)
{
    struct statx status;
    return gw_file_status(AT_FDCWD, folder, 0, &status) &&
           status.stx_mtime.tv_sec * GW_SECOND + status.stx_mtime.tv_nsec > family.loaded;
}

void gw_family_say_why_idle(void)
{
    gw_identity identity;
    if (gw_identity_find(&identity) != GW_OK || access(REGISTER_FOLDER, W_OK) != 0)
        return;
    /* A lone root may have started a whole job, on other hosts or under another gpuwrap. */
    if (identity.job.alone && has_changed_since_loading(identity.folder))
        return;
    if (identity.selected)
        gw_log("rank %" PRId64 ": nothing was recorded: %s and its children %s", identity.job.rank,
               program_invocation_short_name,
               gw_recorder_settings()->trace == GW_TRACE_ALL
                   ? "did not use CUDA, NCCL or a dynamically linked MPI (see gpuwrap --check)"
                   : "used nothing that --trace names");
    const char *made = getenv(GW_NEW_FOLDER_VARIABLE);
    if (identity.job.size == 1 && made && strcmp(made, identity.folder) == 0)
        rmdir(identity.folder);
}

/* Of several runs, such as torchrun's restarts, only the last is merged. Each rank is marked once:
 * another may claim the marks as soon as all are there, and a later one would be left behind. */
static void end_ranks(int file, const member *last)
{
    gw_attempt run = last->run;
    gw_map marked = {0};
    member other;
    for (int64_t i = 0; read_member(file, i, &other); i++) {
        if (!is_same_run(&other.run, &run))
            continue;
        run.began = gw_min(run.began, other.run.began);
        if (other.rank != last->rank && gw_map_get(&marked, (uint64_t)other.rank) == GW_NULL) {
            (void)gw_map_put(&marked, (uint64_t)other.rank, true);
            gw_auto_merge_rank_ends(&run, other.rank);
        }
    }
    gw_map_free(&marked);
    gw_auto_merge_rank_ends(&run, last->rank);
    gw_auto_merge_claim(&run);
}

/* The member whose run the family stands for; pid 0 if there is none. */
static member find_leader(int file, bool *others_go_on)
{
    member last = {0}, other;
    for (int64_t i = 0; read_member(file, i, &other); i++) {
        *others_go_on |= other.pid != getpid() && is_alive(other.pid);
        last = other;
    }
    /* A root that did the work itself does not wait for its helpers. */
    bool did_the_work = has_joined() && (!family.root || gw_family_is_root()) &&
                        (!last.pid || family.self.run.rank_count >= last.run.rank_count);
    *others_go_on &= !did_the_work;
    return did_the_work ? family.self : last;
}

bool gw_family_leave(void)
{
    if (family.root && !gw_family_is_root() && is_alive(family.root))
        return true;
    int file = family.root ? open_register(family.register_path, O_RDONLY) : -1;
    bool others_go_on = false;
    member leader = find_leader(file, &others_go_on);
    if (leader.pid && !others_go_on && (file < 0 || unlink(family.register_path) == 0))
        end_ranks(file, &leader);
    if (file >= 0)
        close(file);
    return leader.pid != 0;
}
