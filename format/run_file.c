/* A run file's life: created or opened, then committed or closed. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/temporary.h"
#include "format/run_file_private.h"

static const char *const MARK = "gpuwrap_run";

static gw_run *new_run(const char *path)
{
    gw_run *run = gw_allocate(1, sizeof *run);
    run->path = gw_copy_text(path);
    run->file = -1;
    for (size_t kind = 0; kind < GW_KIND_COUNT; kind++)
        pthread_mutex_init(&run->tables[kind].lock, NULL);
    pthread_mutex_init(&run->cache.lock, NULL);
    TAILQ_INIT(&run->cache.by_use);
    return run;
}

static gw_status hand_over(gw_run *made, gw_status status, gw_run **run)
{
    if (status == GW_OK)
        *run = made;
    else
        gw_run_close(made);
    return status;
}

gw_status gw_run_fail_write(const gw_run *run)
{
    const char *cause = errno ? strerror(errno) : "HDF5 failed";
    if (!run->temporary)
        return gw_fail("cannot write the merged run in %s: %s; set TMPDIR to another folder",
                       run->path, cause);
    return gw_fail("cannot write %s: %s; choose another place with -o", run->path, cause);
}

gw_status gw_run_fail_read(const gw_run *run, const char *group, const char *name)
{
    return gw_fail("%s is damaged: /%s%s%s cannot be read; merge the traces again", run->path,
                   group, *name ? "/" : "", name);
}

int64_t gw_run_row_limit(const gw_run *run)
{
    const int64_t best_ratio = 1032;
    return run->is_new ? INT64_MAX : run->size / (int64_t)sizeof(int32_t) * best_ratio;
}

/* Needs HDF5's lock. */
static gw_status mark_as_run(const gw_run *run)
{
    bool written = run->file >= 0 &&
                   gw_h5_set_text(run->file, MARK, "a multi-GPU job's merged profile") &&
                   gw_h5_set_integer(run->file, "format_version", GW_RUN_VERSION);
    return written ? GW_OK : gw_run_fail_write(run);
}

gw_status gw_run_create(const char *path, gw_run **run)
{
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return gw_fail("cannot write %s: it is not a regular file; name a file with -o", path);

    gw_run *made = new_run(path);
    made->is_new = true;
    made->temporary = gw_temporary_beside(path);
    gw_h5_lock();
    made->file = gw_h5_open_to_write(made->temporary, H5F_ACC_EXCL);
    gw_status status = mark_as_run(made);
    gw_h5_unlock();
    return hand_over(made, status, run);
}

/* HDF5 opens files by name only, so the file has one until then. */
gw_status gw_run_create_nameless(const char *folder, gw_run **run)
{
    gw_run *made = new_run(folder);
    made->is_new = true;
    char *inside = gw_format("%s/", folder);
    const char *name = gw_temporary_beside(inside);
    free(inside);
    gw_h5_lock();
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0 && close(file) == 0)
        made->file = gw_h5_open_to_write(name, H5F_ACC_TRUNC);
    gw_status status = mark_as_run(made);
    gw_h5_unlock();
    gw_temporary_release(name);
    return hand_over(made, status, run);
}

static gw_status check_readable(gw_run *run)
{
    struct stat about;
    if (stat(run->path, &about) != 0 || access(run->path, R_OK) != 0)
        return gw_fail("cannot read %s: %s; check its name and permissions", run->path,
                       strerror(errno));
    if (!S_ISREG(about.st_mode))
        return gw_fail("%s is not a regular file; name a run.h5 from gpuwrap-merge", run->path);
    run->size = about.st_size;
    return GW_OK;
}

static gw_status open_hdf5(gw_run *run)
{
    run->file = H5Fopen(run->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (run->file < 0)
        return gw_fail("%s is not an HDF5 file, or is cut short or damaged at its start; make one "
                       "from the traces with gpuwrap-merge",
                       run->path);
    int64_t version = gw_h5_get_integer(run->file, "format_version");
    htri_t has_mark = H5Aexists(run->file, MARK);
    if (has_mark < 0)
        return gw_run_fail_read(run, "", "");
    if (!has_mark || version < 1)
        return gw_fail("%s is an HDF5 file, but not one of gpuwrap's; name a run.h5 from "
                       "gpuwrap-merge",
                       run->path);
    if (version > GW_RUN_VERSION)
        return gw_fail("%s has format version %" PRId64 ", newer than this gpuwrap's %d; use a "
                       "newer gpuwrap",
                       run->path, version, GW_RUN_VERSION);
    return gw_run_find_contents(run);
}

gw_status gw_run_open(const char *path, gw_run **run)
{
    gw_run *made = new_run(path);
    gw_status status = check_readable(made);
    if (status == GW_OK) {
        gw_h5_lock();
        status = open_hdf5(made);
        gw_h5_unlock();
    }
    return hand_over(made, status, run);
}

static bool close_hdf5(gw_run *run)
{
    gw_h5_lock();
    bool closed = true;
    for (size_t kind = 0; kind < GW_KIND_COUNT; kind++)
        for (size_t i = 0; i < GW_MAX_COLUMNS; i++) {
            hid_t *dataset = &run->tables[kind].columns[i].dataset;
            if (*dataset > 0)
                closed &= gw_h5_close(*dataset);
            *dataset = 0;
        }
    closed &= gw_h5_close(run->file);
    run->file = -1;
    gw_h5_unlock();
    return closed;
}

gw_status gw_run_suspend(gw_run *run, char **path)
{
    return close_hdf5(run) && (*path = realpath(run->temporary, NULL)) ? GW_OK
                                                                       : gw_run_fail_write(run);
}

gw_status gw_run_resume(gw_run *run)
{
    gw_h5_lock();
    run->file = gw_h5_open_to_write(run->temporary, H5F_ACC_RDWR);
    gw_status status = run->file < 0 ? gw_run_fail_write(run) : GW_OK;
    for (gw_kind kind = 0; status == GW_OK && kind < GW_KIND_COUNT; kind++)
        status = gw_run_find_columns(run, kind);
    gw_h5_unlock();
    return status;
}

static bool reach_disk(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool synced = fsync(file) == 0 || errno == EINVAL; /* not every file system can */
    return close(file) == 0 && synced;
}

gw_status gw_run_commit(gw_run *run)
{
    bool named =
        close_hdf5(run) && reach_disk(run->temporary) && rename(run->temporary, run->path) == 0;
    gw_status status = named ? GW_OK : gw_run_fail_write(run);
    gw_run_close(run);
    return status;
}

static void free_table(gw_run_table *table)
{
    free(table->index.items);
    gw_slab_maker_free(table->pending);
    free(table->pieces);
    pthread_mutex_destroy(&table->lock);
}

void gw_run_close(gw_run *run)
{
    if (!run)
        return;
    close_hdf5(run);
    gw_temporary_release(run->temporary);
    for (size_t kind = 0; kind < GW_KIND_COUNT; kind++)
        free_table(&run->tables[kind]);
    gw_run_free_cache(run);
    gw_strings_free(&run->strings);
    free(run->path);
    free(run);
}
