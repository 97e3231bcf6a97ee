#include "launcher/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "job/launchers.h"
#include "job/pattern.h"
#include "launcher/system.h"

static gw_status fail_to_write(const char *path, int error)
{
    return gw_fail("cannot write traces to %s: %s; choose another folder with -o", path,
                   strerror(error));
}

static char *absolute_pattern(const gw_settings *settings, const gw_job *job)
{
    if (settings->output && settings->output[0] == '/')
        return gw_copy_text(settings->output);
    char here[PATH_MAX], escaped[2 * PATH_MAX], *next = escaped;
    if (!getcwd(here, sizeof here))
        return NULL;
    for (const char *at = here[1] ? here : ""; *at; at++) {
        if (*at == '%')
            *next++ = '%';
        *next++ = *at;
    }
    *next = '\0';
    return settings->output ? gw_format("%s/%s", escaped, settings->output)
                            : gw_format("%s/gpuwrap-%s", escaped, job->key);
}

static bool is_first_in(const char *list, const char *variable)
{
    return list && strcspn(list, " ") == strlen(variable) &&
           strncmp(list, variable, strlen(variable)) == 0;
}

/* As with `gpuwrap -o out.%q{RANK} torchrun`, where the program is the launcher. */
static bool may_be_set_later(const char *variable, const gw_settings *settings, const gw_job *job)
{
    for (const gw_launcher *each = gw_launchers; each < gw_launchers + gw_launcher_count; each++)
        if ((job->alone || each->scripted) &&
            (is_first_in(each->rank, variable) || is_first_in(each->local_rank, variable)))
            return true;
    return settings->rank_from && strcmp(settings->rank_from, variable) == 0;
}

/* The pattern is well formed. */
static gw_status check_variables(const gw_settings *settings, const gw_job *job, gw_folder *folder)
{
    gw_status status = GW_OK;
    folder->is_final = true;
    for (const char *at = settings->output; status == GW_OK && at && (at = strchr(at, '%'));
         at += 2) {
        if (at[1] != 'q')
            continue;
        char *variable = gw_format("%.*s", (int)strcspn(at + 3, "}"), at + 3);
        if (!getenv(variable) && may_be_set_later(variable, settings, job))
            folder->is_final = false;
        else if (!getenv(variable))
            status = gw_fail_usage("output folder %s: the variable %s is not set", settings->output,
                                   variable);
        at += 2 + strlen(variable);
        free(variable);
    }
    return status;
}

gw_status gw_folder_resolve(const gw_settings *settings, const gw_job *job, const char *variable,
                            gw_folder *folder)
{
    char *absolute = absolute_pattern(settings, job);
    if (!absolute)
        return fail_to_write("the current folder", errno);
    gw_status status = gw_pattern_fill(absolute, folder->path, sizeof folder->path);
    if (status == GW_OK)
        status = check_variables(settings, job, folder);
    /* A variable at the start may hold an absolute path itself, as in %q{SCRATCH}/traces. */
    if (status == GW_OK && settings->output && settings->output[0] == '%') {
        char path[PATH_MAX];
        if (gw_pattern_fill(settings->output, path, sizeof path) == GW_OK && path[0] == '/') {
            memcpy(folder->path, path, sizeof path);
            free(absolute);
            absolute = gw_copy_text(settings->output);
        }
    }
    gw_export(variable, absolute);
    free(absolute);
    return status;
}

static bool is_sqlite(const char *path)
{
    static const char signature[] = "SQLite format 3";
    char start[sizeof signature];
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_signed = file >= 0 && pread(file, start, sizeof start, 0) == sizeof start &&
                     memcmp(start, signature, sizeof start) == 0;
    if (file >= 0)
        close(file);
    return is_signed;
}

gw_status gw_folder_choose(const gw_settings *settings, const gw_job *job, gw_folder *folder)
{
    gw_status status = gw_folder_resolve(settings, job, "GPUWRAP_OUTPUT", folder);
    folder->replaces_file =
        status == GW_OK && settings->output && folder->is_final && is_sqlite(folder->path);
    if (folder->replaces_file && !settings->force)
        return gw_fail("%s is an SQLite file, as nvprof writes them, and -o names a folder; "
                       "choose another name, or replace it with -f",
                       folder->path);
    return status;
}

static void go_to_parent(char *path)
{
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
}

static gw_status probe(const char *path, bool replaces_file, int64_t *free_bytes)
{
    char existing[PATH_MAX];
    snprintf(existing, sizeof existing, "%s", path);
    if (replaces_file)
        go_to_parent(existing);
    struct stat about;
    while (stat(existing, &about) != 0) {
        if (errno != ENOENT || !existing[1])
            return fail_to_write(path, errno);
        go_to_parent(existing);
    }
    if (!S_ISDIR(about.st_mode))
        return fail_to_write(path, ENOTDIR);
    if (access(existing, W_OK | X_OK) != 0)
        return fail_to_write(path, errno);
    struct statvfs disk;
    bool known = statvfs(existing, &disk) == 0 && disk.f_blocks > 0;
    *free_bytes = known ? (int64_t)(disk.f_bavail * disk.f_frsize) : GW_NULL;
    return GW_OK;
}

gw_status gw_folder_probe(const gw_folder *folder, int64_t *free_bytes)
{
    return probe(folder->path, folder->replaces_file, free_bytes);
}

gw_status gw_folder_create(const gw_folder *folder)
{
    if (folder->replaces_file)
        unlink(folder->path);
    /* Of thousands of ranks, all but the first find it there and need ask for nothing more. */
    if (folder->is_final && access(folder->path, F_OK) != 0) {
        if (!gw_path_make_folders(folder->path, strlen(folder->path)))
            return fail_to_write(folder->path, errno);
        gw_export(GW_NEW_FOLDER_VARIABLE, folder->path);
    }
    int64_t free_bytes;
    return probe(folder->path, false, &free_bytes);
}
