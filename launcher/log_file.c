#include "launcher/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "launcher/system.h"

static gw_status fail_to_write(const char *path, int error)
{
    return gw_fail("cannot write %s: %s; choose another --log-file", path, strerror(error));
}

/* The errno that opening it would give, or 0. */
static int probe(const char *path, const gw_folder *output)
{
    struct stat about;
    if (stat(path, &about) == 0)
        return S_ISDIR(about.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    int error = errno;
    char *folder = gw_format("%.*s", (int)gw_max(1, strrchr(path, '/') - path), path);
    if (error == ENOENT)
        error = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    if ((error == ENOENT || output->replaces_file) && output->is_final &&
        gw_path_leads_to(folder, output->path))
        error = 0;
    free(folder);
    return error;
}

gw_status gw_log_file_choose(const gw_settings *settings, const gw_job *job,
                             const gw_folder *output, gw_log_file *log)
{
    log->path[0] = '\0';
    char *name = settings->log_file;
    if (!name || strcmp(name, "%1") == 0 || strcmp(name, "%2") == 0)
        return GW_OK;
    gw_settings as_output = *settings;
    as_output.output = name;
    gw_folder place;
    if (gw_folder_resolve(&as_output, job, "GPUWRAP_LOG_FILE", &place) != GW_OK)
        return gw_fail_usage("--log-file: %s", gw_error_message());
    const char *fresh = gw_variable(GW_FRESH_LOG_VARIABLE);
    if (!place.is_final || (fresh && strcmp(fresh, place.path) == 0))
        return GW_OK;
    const char *ending = strrchr(place.path, '.');
    if (ending && (strcmp(ending, ".gwt") == 0 || strcmp(ending, ".h5") == 0) &&
        access(place.path, F_OK) == 0)
        return gw_fail_usage(
            "%s is a recording, which would be overwritten; choose another --log-file", place.path);
    int error = probe(place.path, output);
    if (error)
        return fail_to_write(place.path, error);
    memcpy(log->path, place.path, sizeof log->path);
    return GW_OK;
}

gw_status gw_log_file_empty(const gw_log_file *log)
{
    if (!log->path[0])
        return GW_OK;
    int file = open(log->path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_to_write(log->path, errno);
    close(file);
    gw_export(GW_FRESH_LOG_VARIABLE, log->path);
    return GW_OK;
}
