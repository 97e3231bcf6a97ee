#include "merge/import/builder.h"

#include <string.h>

#include "base/intern.h"
#include "format/gwt.h"
#include "format/operation.h"
#include "merge/import/decimal.h"

gw_builder *gw_builder_open(gw_import_source *source, gw_origin origin)
{
    if (source->captures.count == GW_IMPORT_MAX_RANKS_IN_FILE) {
        gw_error_set("%s holds more ranks than the limit of %d in one file. Give a file for each "
                     "rank or host.",
                     source->name, GW_IMPORT_MAX_RANKS_IN_FILE);
        return NULL;
    }
    gw_capture *capture = gw_allocate(1, sizeof *capture);
    *capture = (gw_capture){.source = source, .origin = origin, .siblings = 1};
    capture->rank = capture->size = capture->pid = capture->base = GW_NULL;
    capture->time = capture->steps = capture->correlations = GW_NO_EXTENT;
    capture->spill = gw_format("%s/import-%zu-%zu.spill", source->scratch, source->index,
                               source->captures.count);
    gw_push(&source->captures, capture);

    gw_builder *builder = gw_allocate(1, sizeof *builder);
    builder->capture = capture;
    gw_overlong_start(&builder->overlong);
    if (gw_spill_open(&builder->spill, capture->spill, true) == GW_OK)
        return builder;
    free(builder);
    return NULL;
}

/* A text goes into the spill ahead of the first row that uses it. */
static void spill_new_texts(gw_builder *builder)
{
    for (; builder->spilled_texts < builder->texts.count; builder->spilled_texts++) {
        const char *text = builder->texts.texts[builder->spilled_texts];
        size_t size = strlen(text) + 1;
        builder->text_bytes += size;
        gw_spill_put(&builder->spill, GW_SPILL_TEXT, text, size);
    }
}

int64_t gw_builder_text(gw_builder *builder, const char *text)
{
    int64_t number = gw_intern(&builder->texts, text, GW_GWT_MAX_TEXT);
    spill_new_texts(builder);
    return number;
}

gw_status gw_builder_check(gw_builder *builder)
{
    spill_new_texts(builder);
    if (builder->texts.count > GW_IMPORT_MAX_TEXTS ||
        builder->text_bytes > GW_IMPORT_MAX_TEXT_BYTES)
        return gw_fail("%s has more distinct names than the limit of %d, or %d MiB of them. "
                       "Capture fewer steps, or reuse the names of annotations.",
                       builder->capture->source->name, GW_IMPORT_MAX_TEXTS,
                       GW_IMPORT_MAX_TEXT_BYTES >> 20);
    return GW_OK;
}

/* A duration of 0 is sound: older releases of PyTorch round to microseconds. */
gw_extent gw_builder_time(gw_builder *builder, int64_t start, int64_t duration)
{
    if (start > 0 && duration >= 0 && duration < GW_DECIMAL_LIMIT - start)
        return (gw_extent){start, start + duration};
    builder->capture->unstamped++;
    return GW_NO_EXTENT;
}

static void add_to_fingerprint(gw_builder *builder, int64_t start, int64_t end)
{
    builder->capture->fingerprint += gw_hash_mix((uint64_t)start, (uint64_t)end);
}

static void add_gpu_event(gw_builder *builder, gw_extent time, int64_t *device, int64_t *stream)
{
    *device = gw_below(*device, GW_IMPORT_MAX_DEVICES);
    *stream = gw_below(*stream, INT32_MAX);
    if (*device != GW_NULL)
        builder->uses_device[*device] = true;
    if (time.first == GW_NULL)
        return;
    builder->capture->gpu_events++;
    add_to_fingerprint(builder, time.first, time.last);
    gw_overlong_add_gpu_event(&builder->overlong, time, *device, *stream);
}

gw_link_kernel *gw_builder_add_kernel(gw_builder *builder, gw_kernel_row *row)
{
    add_gpu_event(builder, (gw_extent){row->start, row->end}, &row->device, &row->stream);
    row->correlation = gw_below(row->correlation, GW_FIRST_MADE_CORRELATION);
    row->graph_node = row->graph_node > 0 ? row->graph_node : GW_NULL;
    for (size_t i = GW_COLUMN(gw_kernel_row, grid_x); i <= GW_COLUMN(gw_kernel_row, dynamic_shared);
         i++)
        ((int64_t *)row)[i] = gw_below(((int64_t *)row)[i], INT32_MAX);

    const char *name = gw_strings_text(&builder->texts, row->name);
    __typeof__(&builder->nccl.kernels) kept = &builder->nccl.kernels;
    if (!name || !gw_kernel_is_nccl(name)) {
        if (row->start != GW_NULL)
            gw_spill_put_row(&builder->spill, GW_KERNELS, row);
        return NULL;
    }
    row->correlation =
        gw_known_or(row->correlation, GW_FIRST_MADE_CORRELATION + (int64_t)kept->count);
    gw_push(kept, {.row = *row,
                   .external_id = GW_NULL,
                   .launch = GW_NULL,
                   .thread = GW_NULL,
                   .collective = gw_collective_unknown(),
                   .kind_by_name = gw_collective_kind_of_name(name)});
    return &kept->items[kept->count - 1];
}

void gw_builder_add_copy(gw_builder *builder, gw_copy_row *row)
{
    if (row->start == GW_NULL)
        return;
    add_gpu_event(builder, (gw_extent){row->start, row->end}, &row->device, &row->stream);
    row->correlation = gw_below(row->correlation, GW_FIRST_MADE_CORRELATION);
    row->graph_node = row->graph_node > 0 ? row->graph_node : GW_NULL;
    row->bytes = gw_below(row->bytes, INT64_MAX);
    gw_spill_put_row(&builder->spill, GW_COPIES, row);
}

static void add_host_row(gw_builder *builder, gw_kind kind, const void *row, gw_extent time,
                         bool waits_for_gpu)
{
    if (time.first == GW_NULL)
        return;
    builder->capture->calls += kind != GW_RANGES;
    add_to_fingerprint(builder, time.first, time.last);
    gw_overlong_add_host_event(&builder->overlong, time, waits_for_gpu);
    gw_spill_put_row(&builder->spill, kind, row);
}

void gw_builder_add_call(gw_builder *builder, gw_cuda_call_row *row)
{
    row->correlation = gw_below(row->correlation, GW_FIRST_MADE_CORRELATION);
    if (row->start != GW_NULL && row->correlation != GW_NULL)
        gw_extend(&builder->capture->correlations, row->correlation, row->correlation);
    add_host_row(builder, GW_CUDA_CALLS, row, (gw_extent){row->start, row->end},
                 row->kind == GW_CALL_SYNC);
}

void gw_builder_add_mpi_call(gw_builder *builder, const gw_mpi_call_row *row)
{
    add_host_row(builder, GW_MPI_CALLS, row, (gw_extent){row->start, row->end}, false);
}

void gw_builder_add_range(gw_builder *builder, const gw_range_row *row)
{
    add_host_row(builder, GW_RANGES, row, (gw_extent){row->start, row->end}, false);
}

/* Events come in any order, and only now is it known which of the launches are NCCL's. */
static void find_launches(gw_builder *builder)
{
    gw_map launchers = {0}; /* from a correlation to the kernel that keeps its launch */
    gw_link_kernel *kernels = builder->nccl.kernels.items;
    GW_EACH (kernel, &builder->nccl.kernels)
        gw_map_set(&launchers, (uint64_t)kernel->row.correlation, kernel - kernels);

    gw_spill_rewind(&builder->spill);
    int tag;
    for (const gw_cuda_call_row *call; (call = gw_spill_next(&builder->spill, &tag));) {
        int64_t index =
            tag == GW_CUDA_CALLS ? gw_map_get(&launchers, (uint64_t)call->correlation) : GW_NULL;
        if (index != GW_NULL) {
            kernels[index].launch = call->start;
            kernels[index].thread = call->thread;
        }
    }
    GW_EACH (kernel, &builder->nccl.kernels) {
        int64_t index = gw_map_get(&launchers, (uint64_t)kernel->row.correlation);
        kernel->launch = kernels[index].launch;
        kernel->thread = kernels[index].thread;
    }
    gw_map_free(&launchers);
}

void gw_builder_end_events(gw_builder *builder)
{
    gw_capture *capture = builder->capture;
    capture->overlong_duration = gw_overlong_finish(&builder->overlong);
    capture->overlong = (int64_t)builder->overlong.count;
    capture->time = builder->overlong.run;
    GW_EACH (kernel, &builder->nccl.kernels)
        if (kernel->row.end - kernel->row.start >= capture->overlong_duration)
            kernel->row.start = kernel->row.end = GW_NULL;
    if (builder->nccl.kernels.count > 0)
        find_launches(builder);
    builder->nccl.first_correlation = capture->correlations.first;
}

static void count_operation(gw_capture *capture, const gw_linked_operation *operation)
{
    const gw_collective *collective = &operation->collective;
    if (operation->correlation == GW_NULL)
        return;
    capture->operations++;
    capture->undescribed += collective->kind == GW_NULL && !operation->early;
    capture->unsequenced += gw_collective_names_group(collective) &&
                            !gw_operation_is_message(collective->kind) &&
                            collective->sequence == GW_NULL;
    capture->largest_group =
        gw_max(capture->largest_group, gw_below(collective->group_size, GW_IMPORT_MAX_RANKS + 1));
}

void gw_builder_add_operations(gw_builder *builder, gw_linked_operations operations)
{
    spill_new_texts(builder);
    GW_EACH (kernel, &builder->nccl.kernels)
        if (kernel->row.start != GW_NULL)
            gw_spill_put_row(&builder->spill, GW_KERNELS, &kernel->row);
    GW_EACH (operation, &operations) {
        count_operation(builder->capture, operation);
        gw_spill_put(&builder->spill, GW_SPILL_OPERATION, operation, sizeof *operation);
    }
    free(operations.items);
}

void gw_builder_add_device(gw_builder *builder, const gw_device_row *row)
{
    if (gw_below(row->device, GW_IMPORT_MAX_DEVICES) != GW_NULL &&
        builder->uses_device[row->device])
        gw_spill_put_row(&builder->spill, GW_DEVICES, row);
}

gw_status gw_builder_close(gw_builder *builder)
{
    spill_new_texts(builder);
    gw_status status = gw_spill_close(&builder->spill);
    gw_map_free(&builder->overlong.last_starts);
    free(builder->nccl.calls.items);
    free(builder->nccl.kernels.items);
    free(builder->nccl.steps.items);
    gw_strings_free(&builder->texts);
    free(builder);
    return status;
}
