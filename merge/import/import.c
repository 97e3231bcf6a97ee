#include "merge/import/import.h"

#include <unistd.h>

#include "base/log.h"
#include "base/parallel.h"
#include "merge/import/convert.h"
#include "merge/import/json.h"

typedef struct {
    gw_import_file *files;
    size_t count;
    const char *scratch;
    gw_capture *captures;
    char **complaints; /* about files that broke off before they showed themselves to be traces */
    gw_import_job job;
} importer;

bool gw_import_recognises(const char *path)
{
    return gw_json_begins(path);
}

static gw_status read_file(void *context, size_t index)
{
    importer *all = context;
    gw_capture *capture = &all->captures[index];
    capture->path = all->files[index].path;
    capture->copy = all->files[index].copy;
    capture->spill = gw_format("%s/import-%zu.spill", all->scratch, index);
    gw_status status = gw_capture_read(capture);
    if (status == GW_OK || capture->is_trace)
        return status;
    all->complaints[index] = gw_copy_text(gw_error_message());
    return GW_OK;
}

/* A log that begins with a brace must not stop the traces beside it from being read. */
static gw_status judge_complaints(const importer *all)
{
    bool has_trace = false;
    for (size_t i = 0; i < all->count; i++)
        has_trace |= all->captures[i].is_trace;
    for (size_t i = 0; i < all->count; i++) {
        if (all->complaints[i] && !has_trace)
            return gw_fail("%s", all->complaints[i]);
        if (all->complaints[i])
            gw_log("not taken for a trace: %s", all->complaints[i]);
    }
    return GW_OK;
}

static gw_status write_window(void *context, size_t index)
{
    importer *all = context;
    const gw_import_window *window = &all->job.windows.items[index];
    char *path = gw_format("%s/import-%zu.gwt", all->scratch, window->file);
    all->files[window->file].converted = path;
    gw_status status = gw_import_write_window(&all->job, window, path);
    unlink(window->capture->spill);
    return status;
}

static gw_status convert(importer *all)
{
    if (gw_parallel_try(all->count, read_file, all) != GW_OK || judge_complaints(all) != GW_OK ||
        gw_import_job_plan(all->captures, all->count, &all->job) != GW_OK)
        return GW_FAILED;
    return gw_parallel_try(all->job.windows.count, write_window, all);
}

gw_status gw_import_convert(gw_import_file *files, size_t count, const char *scratch)
{
    importer all = {.files = files, .count = count, .scratch = scratch};
    all.captures = gw_allocate(count, sizeof *all.captures);
    all.complaints = gw_allocate(count, sizeof *all.complaints);
    for (size_t i = 0; i < count; i++)
        files[i].converted = NULL;

    gw_status status = convert(&all);
    for (size_t i = 0; i < count; i++) {
        if (all.captures[i].spill)
            unlink(all.captures[i].spill);
        if (status != GW_OK && files[i].converted) {
            unlink(files[i].converted);
            free(files[i].converted);
            files[i].converted = NULL;
        }
        free(all.captures[i].spill);
        free(all.captures[i].host);
        free(all.captures[i].nccl_version);
        free(all.complaints[i]);
    }
    free(all.job.windows.items);
    free(all.complaints);
    free(all.captures);
    return status;
}
