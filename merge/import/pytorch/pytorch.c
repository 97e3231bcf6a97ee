#include "merge/import/pytorch/pytorch.h"

#include <inttypes.h>

#include "base/intern.h"
#include "merge/import/builder.h"
#include "merge/import/decimal.h"
#include "merge/import/pytorch/merged.h"
#include "merge/import/stacks.h"

enum {
    SHORTEST_FRAME = 2000 /* ns; most calls are shorter, and none of those holds a launch */
};

typedef struct {
    gw_import_source *source;
    gw_merged *merged;
    GW_VEC(gw_builder *) parts;
    /* What stands outside the events, and holds for every part. */
    gw_strings texts;
    int64_t device_names[GW_IMPORT_MAX_DEVICES];
    GW_VEC(gw_collective) groups;
} reader;

static int64_t name_of(gw_builder *part, const gw_kineto_object *event)
{
    return gw_builder_text(part, gw_kineto_text_of(event, GW_KINETO_NAME));
}

static int64_t device_of(const gw_kineto_object *event)
{
    return gw_known_or(event->numbers[GW_KINETO_DEVICE], gw_merged_pid(event));
}

static int64_t stream_of(const gw_kineto_object *event)
{
    return gw_known_or(event->numbers[GW_KINETO_STREAM], event->numbers[GW_KINETO_THREAD]);
}

static void read_triple(const char *text, int64_t *x, int64_t *y, int64_t *z)
{
    if (!text)
        return;
    *x = gw_decimal_next(&text);
    *y = gw_decimal_next(&text);
    *z = gw_decimal_next(&text);
}

static void add_kernel(gw_builder *part, const gw_kineto_object *event, gw_extent time)
{
    gw_kernel_row row;
    gw_row_clear(GW_KERNELS, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(part, event);
    row.device = device_of(event);
    row.stream = stream_of(event);
    row.correlation = event->numbers[GW_KINETO_CORRELATION];
    row.graph_node = event->numbers[GW_KINETO_GRAPH_NODE];
    read_triple(gw_kineto_text_of(event, GW_KINETO_GRID), &row.grid_x, &row.grid_y, &row.grid_z);
    read_triple(gw_kineto_text_of(event, GW_KINETO_BLOCK), &row.block_x, &row.block_y,
                &row.block_z);
    row.registers = event->numbers[GW_KINETO_REGISTERS];
    row.static_shared = event->numbers[GW_KINETO_SHARED_MEMORY];
    gw_link_kernel *nccl = gw_builder_add_kernel(part, &row);
    if (nccl) {
        nccl->external_id = event->numbers[GW_KINETO_EXTERNAL_ID];
        nccl->collective = gw_collective_from_arguments(event, &part->texts);
    }
}

static void add_copy(gw_builder *part, const gw_kineto_object *event, gw_extent time,
                     gw_copy_kind kind)
{
    gw_copy_row row;
    gw_row_clear(GW_COPIES, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(part, event);
    row.kind = kind;
    row.device = device_of(event);
    row.stream = stream_of(event);
    row.correlation = event->numbers[GW_KINETO_CORRELATION];
    row.graph_node = event->numbers[GW_KINETO_GRAPH_NODE];
    row.bytes = event->numbers[GW_KINETO_BYTES];
    gw_builder_add_copy(part, &row);
}

static void add_cuda_call(gw_builder *part, const gw_kineto_object *event, gw_extent time)
{
    gw_cuda_call_row row;
    gw_row_clear(GW_CUDA_CALLS, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(part, event);
    row.kind = gw_kineto_call_kind(event);
    row.thread = event->numbers[GW_KINETO_THREAD];
    row.correlation = event->numbers[GW_KINETO_CORRELATION];
    gw_builder_add_call(part, &row);
}

static void add_range(gw_builder *part, const gw_kineto_object *event, gw_extent time)
{
    gw_range_row row;
    gw_row_clear(GW_RANGES, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(part, event);
    row.thread = event->numbers[GW_KINETO_THREAD];
    gw_builder_add_range(part, &row);
}

static void add_step(gw_builder *part, const gw_kineto_object *event, gw_extent time)
{
    const char *name = gw_kineto_text_of(event, GW_KINETO_NAME);
    int64_t number = gw_below(gw_decimal_next(&name), GW_IMPORT_MAX_STEP);
    add_range(part, event, time);
    if (number == GW_NULL)
        return;
    gw_push(&part->nccl.steps, {time.first, number});
    gw_extend(&part->capture->steps, number, number);
}

static void add_nccl_call(gw_builder *part, const gw_kineto_object *event, gw_extent time,
                          bool is_title)
{
    gw_link_call call = {.start = time.first,
                         .end = time.last,
                         .thread = event->numbers[GW_KINETO_THREAD],
                         .external_id = event->numbers[GW_KINETO_EXTERNAL_ID],
                         .collective = is_title ? gw_collective_from_title(event)
                                                : gw_collective_from_arguments(event, &part->texts),
                         .is_title = is_title};
    gw_overlong_add_host_event(&part->overlong, time, false);
    /* The other record_param_comms are waits and set-up, or older ones that say nothing. */
    if (is_title || call.collective.kind != GW_NULL)
        gw_push(&part->nccl.calls, call);
}

/* It adds nothing to the capture's time, and one without stamps is no loss. */
static void add_frame(gw_builder *part, const gw_kineto_object *event, bool is_python)
{
    int64_t start = event->numbers[GW_KINETO_START], duration = event->numbers[GW_KINETO_DURATION];
    if (start <= 0 || duration < SHORTEST_FRAME || duration >= GW_DECIMAL_LIMIT - start)
        return;
    const char *name = gw_kineto_text_of(event, GW_KINETO_NAME);
    size_t length = (size_t)gw_min((int64_t)gw_traced_name_length(name), GW_GWT_MAX_TEXT);
    gw_traced_call call = {start, start + duration, event->numbers[GW_KINETO_THREAD],
                           (int32_t)gw_intern(&part->texts, name, length), is_python};
    gw_spill_put(&part->spill, GW_SPILL_TRACED_CALL, &call, sizeof call);
    part->capture->has_stacks = true;
}

static void add_event(gw_builder *part, gw_kineto_role role, const gw_kineto_object *event)
{
    if (gw_kineto_is_frame(role)) {
        add_frame(part, event, role == GW_KINETO_IS_PYTHON);
        return;
    }
    gw_extent time =
        gw_builder_time(part, event->numbers[GW_KINETO_START], event->numbers[GW_KINETO_DURATION]);
    if (role == GW_KINETO_IS_KERNEL)
        add_kernel(part, event, time);
    if (time.first == GW_NULL)
        return;
    if (role == GW_KINETO_IS_MEMCPY || role == GW_KINETO_IS_MEMSET)
        add_copy(part, event, time, role == GW_KINETO_IS_MEMCPY ? GW_COPY_MEMCPY : GW_COPY_MEMSET);
    else if (role != GW_KINETO_IS_KERNEL && part->capture->pid == GW_NULL)
        part->capture->pid = gw_merged_pid(event);

    if (role == GW_KINETO_IS_CALL)
        add_cuda_call(part, event, time);
    else if (role == GW_KINETO_IS_RANGE)
        add_range(part, event, time);
    else if (role == GW_KINETO_IS_STEP)
        add_step(part, event, time);
    else if (role == GW_KINETO_IS_NCCL_TITLE || role == GW_KINETO_IS_PARAMETERS)
        add_nccl_call(part, event, time, role == GW_KINETO_IS_NCCL_TITLE);
}

static gw_status open_parts(reader *in, size_t count)
{
    while (in->parts.count < count) {
        gw_builder *part = gw_builder_open(in->source, GW_ORIGIN_PYTORCH);
        in->source->is_trace |= !part; /* so that the failure is not taken for the file's */
        if (!part)
            return GW_FAILED;
        gw_push(&in->parts, part);
    }
    return GW_OK;
}

static char *copy_field(const gw_kineto_object *object, gw_kineto_text field)
{
    const char *text = gw_kineto_text_of(object, field);
    return text ? gw_copy_text(text) : NULL;
}

static gw_status take_header(gw_capture *capture, const gw_kineto_object *header)
{
    int64_t rank = header->numbers[GW_KINETO_RANK], size = header->numbers[GW_KINETO_SIZE];
    if (rank >= GW_IMPORT_MAX_RANKS || size > GW_IMPORT_MAX_RANKS)
        return gw_fail("%s: distributedInfo goes beyond the limit of %d ranks. Correct its rank "
                       "and world_size.",
                       capture->source->name, GW_IMPORT_MAX_RANKS);
    capture->rank = rank >= 0 ? rank : GW_NULL;
    capture->size = size > 0 ? size : GW_NULL;
    capture->base = header->numbers[GW_KINETO_BASE_TIME];
    capture->nccl_version = copy_field(header, GW_KINETO_NCCL_VERSION);
    if (!capture->merged)
        capture->host = copy_field(header, GW_KINETO_HOST);
    if (capture->base != GW_NULL &&
        (capture->base < 0 || capture->base + gw_max(capture->time.last, 0) >= GW_DECIMAL_LIMIT))
        return gw_fail("%s: baseTimeNanoseconds %" PRId64 " puts the events outside the years 1970 "
                       "to 2116. Correct or remove it.",
                       capture->source->name, capture->base);
    return GW_OK;
}

static int64_t own_text(const reader *in, gw_builder *part, int64_t number)
{
    return gw_intern(&part->texts, gw_strings_text(&in->texts, number), SIZE_MAX);
}

/* A merged file has the header of one of its ranks, whose groups and host are not the others'. */
static gw_status finish_part(const reader *in, gw_builder *part, const gw_kineto_object *header)
{
    part->capture->merged = in->parts.count > 1;
    gw_builder_end_events(part);
    for (int device = 0; device < GW_IMPORT_MAX_DEVICES; device++) {
        gw_device_row row;
        gw_row_clear(GW_DEVICES, &row);
        row.device = device;
        row.name = gw_builder_text(part, gw_strings_text(&in->texts, in->device_names[device]));
        gw_builder_add_device(part, &row);
    }
    for (size_t i = 0; i < in->groups.count && !part->capture->merged; i++) {
        gw_collective group = in->groups.items[i];
        group.group_name = own_text(in, part, group.group_name);
        group.group_ranks = own_text(in, part, group.group_ranks);
        gw_spill_put(&part->spill, GW_SPILL_GROUP, &group, sizeof group);
    }
    if (part->nccl.kernels.count > 0)
        gw_builder_add_operations(part, gw_link(&part->nccl));
    return take_header(part->capture, header);
}

static gw_status on_object(void *context, gw_kineto_role role, const gw_kineto_object *object)
{
    reader *in = context;
    gw_status status = GW_OK;
    int64_t device = gw_below(object->numbers[GW_KINETO_DEVICE], GW_IMPORT_MAX_DEVICES);
    if (role == GW_KINETO_IS_HEADER) {
        status = open_parts(in, 1);
        for (size_t i = 0; status == GW_OK && i < in->parts.count; i++)
            status = finish_part(in, in->parts.items[i], object);
    } else if (role == GW_KINETO_IS_GROUP) {
        gw_push(&in->groups, gw_collective_from_arguments(object, &in->texts));
    } else if (role != GW_KINETO_IS_DEVICE) {
        size_t part = gw_merged_part_of(in->merged, role, object);
        if (part == GW_NO_PART)
            return GW_OK;
        if (open_parts(in, part + 1) != GW_OK)
            return GW_FAILED;
        add_event(in->parts.items[part], role, object);
        status = gw_builder_check(in->parts.items[part]);
    } else if (device != GW_NULL) {
        in->device_names[device] =
            gw_intern(&in->texts, gw_kineto_text_of(object, GW_KINETO_NAME), SIZE_MAX);
    }
    return status;
}

/* Nothing says whose events were lost, so it holds for every part. */
static void note_faults(gw_capture *capture, const gw_json_faults *faults)
{
    capture->cut = faults->cut;
    capture->unreadable = faults->skipped;
    capture->lost = faults->lost;
    if (faults->damaged_header)
        gw_capture_warn(capture, "The JSON outside the list of events is not valid; what could be "
                                 "read of it was used.");
}

static gw_status read_once(gw_import_source *source, gw_merged *merged)
{
    reader in = {.source = source, .merged = merged};
    for (int device = 0; device < GW_IMPORT_MAX_DEVICES; device++)
        in.device_names[device] = GW_NULL;
    gw_kineto_outcome outcome;
    gw_status status = gw_kineto_read(source->path, source->name, on_object, &in, &outcome);
    source->is_trace |= outcome.is_trace;
    GW_EACH (part, &in.parts) {
        note_faults((*part)->capture, &outcome.faults);
        status = gw_builder_close(*part) == GW_OK ? status : GW_FAILED;
    }
    free((void *)in.parts.items);
    free(in.groups.items);
    gw_strings_free(&in.texts);
    return status;
}

gw_status gw_pytorch_read(gw_import_source *source)
{
    gw_merged *merged = gw_merged_new();
    gw_status status = GW_OK;
    for (bool again = true; again && status == GW_OK;) {
        gw_import_source_clear(source);
        if ((status = read_once(source, merged)) == GW_OK)
            status = gw_merged_review(merged, source->name, &again);
    }
    if (status == GW_OK && source->captures.count > 1)
        gw_merged_give_ranks(merged, source);
    gw_merged_free(merged);
    return status;
}
