#include "analysis/report/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

gw_status gw_report_write(const gw_report *report, gw_renderer *render)
{
    const char *path = report->output;
    if (!path || is_link_to_stdout(path))
        return render_to(stdout, "standard output", report, render);

    /* What a link leads to is replaced, and not the link. */
    char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    /* A device or a pipe cannot be replaced, only written. */
    struct stat old;
    bool in_place = stat(path, &old) == 0 && !S_ISREG(old.st_mode);
    const char *temporary = in_place ? NULL : gw_temporary_beside(target);
    FILE *out = in_place ? fopen(path, "w") : fopen(temporary, "wx");
    gw_status status = out ? render_to(out, path, report, render) : cannot_write(path);
    if (out && fclose(out) != 0 && status == GW_OK)
        status = cannot_write(path);
    if (status == GW_OK && temporary && rename(temporary, target) != 0)
        status = cannot_write(path);
    gw_temporary_release(temporary);
    free(resolved);
    return status;
}
