#include "analysis/report/output.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "analysis/report/recording.h"
#include "base/memory.h"
#include "base/temporary.h"

bool gw_is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

static gw_status cannot_write(const char *name)
{
    return gw_fail("%s: cannot write the report: %s; choose another place with -o", name,
                   strerror(errno));
}

static gw_status render_to(FILE *out, const char *name, const gw_report *report,
                           gw_renderer *render)
{
    gw_status status = render(out, report);
    return status == GW_OK && (fflush(out) != 0 || ferror(out)) ? cannot_write(name) : status;
}

/* As /dev/stdout is. */
static bool is_link_to_stdout(const char *path)
{
    struct stat link;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
           gw_is_same_file(path, "/proc/self/fd/1");
}

/* The file that a path's links lead to, which need not exist; to free. NULL if it can only be
 * written and not replaced: a device, a pipe, or a file that /proc names by its descriptor. */
static char *file_to_replace(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 ? !S_ISREG(about.st_mode) : errno == ELOOP)
        return NULL;
    char *file = gw_copy_text(path), next[PATH_MAX];
    for (ssize_t length; file && (length = readlink(file, next, sizeof next)) > 0;) {
        const char *slash = strrchr(file, '/');
        char *folder = gw_format("%.*s.", slash ? (int)(slash + 1 - file) : 0, file);
        struct statfs disk;
        free(file);
        if (statfs(folder, &disk) != 0 || disk.f_type == PROC_SUPER_MAGIC)
            file = NULL;
        else
            file = gw_format("%.*s%.*s", *next == '/' ? 0 : (int)strlen(folder) - 1, folder,
                             (int)length, next);
        free(folder);
    }
    return file;
}

gw_status gw_report_check_output(const char *path)
{
    gw_recording found = path && !is_link_to_stdout(path) ? gw_recording_at(path) : GW_NO_RECORDING;
    if (found == GW_NO_RECORDING)
        return GW_OK;
    return gw_fail_usage("%s is %s, which would be overwritten; name another file with -o", path,
                         found == GW_RECORDING_DATABASE ? "an HDF5 or SQLite file" : "a trace");
}

gw_status gw_report_write(const gw_report *report, gw_renderer *render)
{
    const char *path = report->output;
    if (!path || is_link_to_stdout(path))
        return render_to(stdout, "standard output", report, render);
    if (gw_report_check_output(path) != GW_OK)
        return GW_USAGE;

    char *target = file_to_replace(path);
    const char *temporary = target ? gw_temporary_beside(target) : NULL;
    FILE *out = temporary ? fopen(temporary, "wx") : fopen(path, "a");
    gw_status status = out ? render_to(out, path, report, render) : cannot_write(path);
    if (out && fclose(out) != 0 && status == GW_OK)
        status = cannot_write(path);
    if (status == GW_OK && temporary && rename(temporary, target) != 0)
        status = cannot_write(path);
    gw_temporary_release(temporary);
    free(target);
    return status;
}
