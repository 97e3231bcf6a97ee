#include "merge/import/import.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/parallel.h"
#include "merge/import/convert.h"
#include "merge/import/nsight/nsight.h"
#include "merge/import/plan.h"
#include "merge/import/pytorch/pytorch.h"

typedef struct {
    const gw_import_file *files;
    size_t count;
    gw_import_source *sources;
    char **complaints; /* about files that broke off before they showed themselves to be traces */
    gw_import_job job;
    gw_import_results results; /* the windows', in their order, and then the omissions' */
} importer;

static gw_status read_file(void *context, size_t index)
{
    importer *all = context;
    gw_import_source *source = &all->sources[index];
    gw_status status = all->files[index].content == GW_FILE_SQLITE ? gw_nsight_read(source)
                                                                   : gw_pytorch_read(source);
    if (source->is_trace)
        return status;
    gw_import_source_clear(source);
    if (status != GW_OK)
        all->complaints[index] = gw_copy_text(gw_error_message());
    return GW_OK;
}

/* A log that begins with a brace must not stop the traces beside it from being read. */
static gw_status judge_complaints(const importer *all)
{
    bool has_trace = false;
    for (size_t i = 0; i < all->count; i++)
        has_trace |= all->sources[i].is_trace;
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
    gw_status status =
        gw_import_write_window(&all->job, window, all->results.items[index].converted);
    unlink(window->capture->spill);
    return status;
}

static gw_status convert(importer *all, const char *scratch)
{
    if (gw_parallel_try(all->count, read_file, all) != GW_OK || judge_complaints(all) != GW_OK ||
        gw_import_job_plan(all->sources, all->count, &all->job) != GW_OK)
        return GW_FAILED;
    GW_EACH (window, &all->job.windows)
        gw_push(&all->results,
                {.file = window->capture->source->index,
                 .converted = gw_format("%s/import-%zu.gwt", scratch, window->position)});
    GW_EACH (omission, &all->job.omissions)
        gw_push(&all->results, {.file = omission->capture->source->index,
                                .reason = gw_copy_text(omission->reason),
                                .gravity = omission->kind});
    return gw_parallel_try(all->job.windows.count, write_window, all);
}

static int compare_results(const void *left, const void *right)
{
    const gw_import_result *a = left, *b = right;
    if (a->file != b->file)
        return gw_compare((int64_t)a->file, (int64_t)b->file);
    if (!a->converted != !b->converted)
        return a->converted ? -1 : 1;
    return a->converted ? strverscmp(a->converted, b->converted) : strcmp(a->reason, b->reason);
}

gw_status gw_import_convert(const gw_import_file *files, size_t count, const char *scratch,
                            gw_import_results *results)
{
    importer all = {.files = files, .count = count};
    all.sources = gw_allocate(count, sizeof *all.sources);
    all.complaints = gw_allocate(count, sizeof *all.complaints);
    for (size_t i = 0; i < count; i++)
        all.sources[i] = (gw_import_source){
            .path = files[i].path, .name = files[i].name, .index = i, .scratch = scratch};

    gw_status status = convert(&all, scratch);
    gw_sort(all.results.items, all.results.count, sizeof *all.results.items, compare_results);
    GW_EACH (result, &all.results)
        if (status != GW_OK && result->converted)
            unlink(result->converted);
    if (status == GW_OK)
        *results = all.results;
    else
        gw_import_results_free(&all.results);
    gw_import_job_free(&all.job);
    for (size_t i = 0; i < count; i++) {
        gw_import_source_clear(&all.sources[i]);
        free(all.complaints[i]);
    }
    free((void *)all.complaints);
    free(all.sources);
    return status;
}

void gw_import_results_free(gw_import_results *results)
{
    GW_EACH (result, results) {
        free(result->converted);
        free(result->reason);
    }
    free(results->items);
}
