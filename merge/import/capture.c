#include "merge/import/capture.h"

#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "format/gwt.h"
#include "format/operation.h"
#include "merge/import/decimal.h"
#include "merge/import/link.h"
#include "merge/import/spill.h"

/* Correlations from here up are given to NCCL kernels that have none. */
#define FIRST_MADE_CORRELATION (INT64_C(1) << (GW_IMPORT_CORRELATION_BITS - 1))

enum {
    MAX_DEVICES = 256
};

typedef struct {
    gw_capture *capture;
    gw_spill spill;
    gw_strings texts;
    size_t spilled_texts, text_bytes;
    gw_link_input nccl;
    struct {
        bool used;
        int64_t name;
    } devices[MAX_DEVICES];
} reader;

static void extend(gw_extent *extent, int64_t first, int64_t last)
{
    extent->first = gw_min(gw_known_or(extent->first, first), first);
    extent->last = gw_max(extent->last, last);
}

static int64_t below(int64_t value, int64_t limit)
{
    return value >= 0 && value < limit ? value : GW_NULL;
}

/* A text goes into the spill ahead of the first row that uses it. */
static void spill_new_texts(reader *in)
{
    for (; in->spilled_texts < in->texts.count; in->spilled_texts++) {
        const char *text = in->texts.texts[in->spilled_texts];
        size_t size = strlen(text) + 1;
        in->text_bytes += size;
        gw_spill_put(&in->spill, GW_SPILL_TEXT, text, size);
    }
}

static int64_t name_of(reader *in, const gw_kineto_object *object)
{
    const char *name = gw_kineto_text_of(object, GW_KINETO_NAME);
    int64_t number = gw_intern(&in->texts, name, GW_GWT_MAX_TEXT);
    spill_new_texts(in);
    return number;
}

static int64_t correlation_of(const gw_kineto_object *event)
{
    return below(event->numbers[GW_KINETO_CORRELATION], FIRST_MADE_CORRELATION);
}

static int64_t device_of(reader *in, const gw_kineto_object *event)
{
    const int64_t *numbers = event->numbers;
    int64_t device = gw_known_or(numbers[GW_KINETO_DEVICE], numbers[GW_KINETO_PID]);
    if (below(device, MAX_DEVICES) == GW_NULL)
        return GW_NULL;
    in->devices[device].used = true;
    return device;
}

static int64_t stream_of(const gw_kineto_object *event)
{
    const int64_t *numbers = event->numbers;
    return below(gw_known_or(numbers[GW_KINETO_STREAM], numbers[GW_KINETO_THREAD]), INT32_MAX);
}

static int64_t graph_node_of(const gw_kineto_object *event)
{
    int64_t node = event->numbers[GW_KINETO_GRAPH_NODE];
    return node > 0 ? node : GW_NULL;
}

static void read_triple(const char *text, int64_t *x, int64_t *y, int64_t *z)
{
    if (!text)
        return;
    *x = below(gw_decimal_next(&text), INT32_MAX);
    *y = below(gw_decimal_next(&text), INT32_MAX);
    *z = below(gw_decimal_next(&text), INT32_MAX);
}

static void add_kernel(reader *in, const gw_kineto_object *event, gw_extent time)
{
    gw_kernel_row row;
    gw_row_clear(GW_KERNELS, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(in, event);
    row.device = device_of(in, event);
    row.stream = stream_of(event);
    row.correlation = correlation_of(event);
    row.graph_node = graph_node_of(event);
    read_triple(gw_kineto_text_of(event, GW_KINETO_GRID), &row.grid_x, &row.grid_y, &row.grid_z);
    read_triple(gw_kineto_text_of(event, GW_KINETO_BLOCK), &row.block_x, &row.block_y,
                &row.block_z);
    row.registers = below(event->numbers[GW_KINETO_REGISTERS], INT32_MAX);
    row.static_shared = below(event->numbers[GW_KINETO_SHARED_MEMORY], INT32_MAX);

    const char *name = gw_kineto_text_of(event, GW_KINETO_NAME);
    if (gw_kernel_is_nccl(name)) {
        row.correlation =
            gw_known_or(row.correlation, FIRST_MADE_CORRELATION + (int64_t)in->nccl.kernels.count);
        gw_push(&in->nccl.kernels, {.row = row,
                                    .external_id = event->numbers[GW_KINETO_EXTERNAL_ID],
                                    .launch = GW_NULL,
                                    .thread = GW_NULL,
                                    .collective = gw_collective_from_arguments(event, &in->texts),
                                    .kind_by_name = gw_collective_kind_of_kernel(name)});
    } else if (row.start != GW_NULL) {
        gw_spill_put_row(&in->spill, GW_KERNELS, &row);
    }
}

static void add_copy(reader *in, const gw_kineto_object *event, gw_extent time, gw_copy_kind kind)
{
    gw_copy_row row;
    gw_row_clear(GW_COPIES, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(in, event);
    row.kind = kind;
    row.device = device_of(in, event);
    row.stream = stream_of(event);
    row.correlation = correlation_of(event);
    row.graph_node = graph_node_of(event);
    row.bytes = below(event->numbers[GW_KINETO_BYTES], INT64_MAX);
    gw_spill_put_row(&in->spill, GW_COPIES, &row);
}

static void add_cuda_call(reader *in, const gw_kineto_object *event, gw_extent time)
{
    gw_cuda_call_row row;
    gw_row_clear(GW_CUDA_CALLS, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(in, event);
    row.kind = gw_kineto_call_kind(event);
    row.thread = event->numbers[GW_KINETO_THREAD];
    row.correlation = correlation_of(event);
    if (row.correlation != GW_NULL)
        extend(&in->capture->correlations, row.correlation, row.correlation);
    gw_spill_put_row(&in->spill, GW_CUDA_CALLS, &row);
}

static void add_range(reader *in, const gw_kineto_object *event, gw_extent time)
{
    gw_range_row row;
    gw_row_clear(GW_RANGES, &row);
    row.start = time.first;
    row.end = time.last;
    row.name = name_of(in, event);
    row.thread = event->numbers[GW_KINETO_THREAD];
    gw_spill_put_row(&in->spill, GW_RANGES, &row);
}

static void add_step(reader *in, const gw_kineto_object *event, gw_extent time)
{
    const char *name = gw_kineto_text_of(event, GW_KINETO_NAME);
    int64_t number = below(gw_decimal_next(&name), GW_IMPORT_MAX_STEP);
    add_range(in, event, time);
    if (number == GW_NULL)
        return;
    gw_push(&in->nccl.steps, {time.first, number});
    extend(&in->capture->steps, number, number);
}

static void add_nccl_call(reader *in, const gw_kineto_object *event, gw_extent time, bool is_title)
{
    gw_link_call call = {.start = time.first,
                         .end = time.last,
                         .thread = event->numbers[GW_KINETO_THREAD],
                         .external_id = event->numbers[GW_KINETO_EXTERNAL_ID],
                         .collective = is_title ? gw_collective_from_title(event)
                                                : gw_collective_from_arguments(event, &in->texts),
                         .is_title = is_title};
    /* The other record_param_comms are waits and set-up, or older ones that say nothing. */
    if (is_title || call.collective.kind != GW_NULL)
        gw_push(&in->nccl.calls, call);
}

/* A duration of 0 is sound: older releases round to microseconds. */
static gw_extent time_of(const gw_kineto_object *event)
{
    int64_t start = event->numbers[GW_KINETO_START], duration = event->numbers[GW_KINETO_DURATION];
    if (start <= 0 || duration < 0 || start + duration >= GW_DECIMAL_LIMIT)
        return (gw_extent){GW_NULL, GW_NULL};
    return (gw_extent){start, start + duration};
}

static void add_event(reader *in, gw_kineto_role role, const gw_kineto_object *event)
{
    gw_capture *capture = in->capture;
    gw_extent time = time_of(event);
    if (role == GW_KINETO_IS_KERNEL)
        add_kernel(in, event, time);
    if (time.first == GW_NULL) {
        capture->unstamped++;
        return;
    }
    extend(&capture->time, time.first, time.last);
    if (role == GW_KINETO_IS_MEMCPY || role == GW_KINETO_IS_MEMSET)
        add_copy(in, event, time, role == GW_KINETO_IS_MEMCPY ? GW_COPY_MEMCPY : GW_COPY_MEMSET);
    else if (role != GW_KINETO_IS_KERNEL)
        capture->pid = gw_known_or(capture->pid, event->numbers[GW_KINETO_PID]);

    if (role == GW_KINETO_IS_CALL)
        add_cuda_call(in, event, time);
    else if (role == GW_KINETO_IS_RANGE)
        add_range(in, event, time);
    else if (role == GW_KINETO_IS_STEP)
        add_step(in, event, time);
    else if (role == GW_KINETO_IS_NCCL_TITLE || role == GW_KINETO_IS_PARAMETERS)
        add_nccl_call(in, event, time, role == GW_KINETO_IS_NCCL_TITLE);
}

static char *copy_field(const gw_kineto_object *object, gw_kineto_text field)
{
    const char *text = gw_kineto_text_of(object, field);
    return text ? gw_copy_text(text) : NULL;
}

static gw_status read_header(gw_capture *capture, const gw_kineto_object *header)
{
    int64_t rank = header->numbers[GW_KINETO_RANK], size = header->numbers[GW_KINETO_SIZE];
    if (rank >= GW_IMPORT_MAX_RANKS || size > GW_IMPORT_MAX_RANKS)
        return gw_fail("%s: distributedInfo goes beyond the limit of %d ranks. Correct its rank "
                       "and world_size.",
                       capture->path, GW_IMPORT_MAX_RANKS);
    capture->rank = rank >= 0 ? rank : GW_NULL;
    capture->size = size > 0 ? size : GW_NULL;
    capture->base = header->numbers[GW_KINETO_BASE_TIME];
    capture->host = copy_field(header, GW_KINETO_HOST);
    capture->nccl_version = copy_field(header, GW_KINETO_NCCL_VERSION);
    if (capture->base != GW_NULL &&
        (capture->base < 0 || capture->base + gw_max(capture->time.last, 0) >= GW_DECIMAL_LIMIT))
        return gw_fail("%s: baseTimeNanoseconds %" PRId64 " puts the events outside the years 1970 "
                       "to 2116. Correct or remove it.",
                       capture->path, capture->base);
    return GW_OK;
}

static gw_status check_texts(reader *in)
{
    spill_new_texts(in);
    if (in->texts.count > GW_IMPORT_MAX_TEXTS || in->text_bytes > GW_IMPORT_MAX_TEXT_BYTES)
        return gw_fail("%s has more distinct names than the limit of %d, or %d MiB of them. "
                       "Capture fewer steps, or reuse the names of annotations.",
                       in->capture->path, GW_IMPORT_MAX_TEXTS, GW_IMPORT_MAX_TEXT_BYTES >> 20);
    return GW_OK;
}

static gw_status on_object(void *context, gw_kineto_role role, const gw_kineto_object *object)
{
    reader *in = context;
    if (role == GW_KINETO_IS_HEADER)
        return read_header(in->capture, object);
    if (role == GW_KINETO_IS_GROUP) {
        gw_collective group = gw_collective_from_arguments(object, &in->texts);
        gw_spill_put(&in->spill, GW_SPILL_GROUP, &group, sizeof group);
    } else if (role != GW_KINETO_IS_DEVICE) {
        add_event(in, role, object);
    } else if (below(object->numbers[GW_KINETO_DEVICE], MAX_DEVICES) != GW_NULL) {
        in->devices[object->numbers[GW_KINETO_DEVICE]].name = name_of(in, object);
    }
    return check_texts(in);
}

/* Events come in any order, and only now is it known which of the launches are NCCL's. */
static void find_launches(reader *in)
{
    gw_map launchers = {0}; /* from a correlation to the kernel that keeps its launch */
    gw_link_kernel *kernels = in->nccl.kernels.items;
    GW_EACH (kernel, &in->nccl.kernels)
        gw_map_set(&launchers, (uint64_t)kernel->row.correlation, kernel - kernels);

    gw_spill_rewind(&in->spill);
    int tag;
    for (const gw_cuda_call_row *call; (call = gw_spill_next(&in->spill, &tag));) {
        int64_t index =
            tag == GW_CUDA_CALLS ? gw_map_get(&launchers, (uint64_t)call->correlation) : GW_NULL;
        if (index != GW_NULL) {
            kernels[index].launch = call->start;
            kernels[index].thread = call->thread;
        }
    }
    GW_EACH (kernel, &in->nccl.kernels) {
        int64_t index = gw_map_get(&launchers, (uint64_t)kernel->row.correlation);
        kernel->launch = kernels[index].launch;
        kernel->thread = kernels[index].thread;
    }
    gw_map_free(&launchers);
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
        gw_max(capture->largest_group, below(collective->group_size, GW_IMPORT_MAX_RANKS + 1));
}

static void spill_operations(reader *in)
{
    find_launches(in);
    in->nccl.first_correlation = in->capture->correlations.first;
    gw_linked_operations operations = gw_link(&in->nccl);
    GW_EACH (kernel, &in->nccl.kernels)
        if (kernel->row.start != GW_NULL)
            gw_spill_put_row(&in->spill, GW_KERNELS, &kernel->row);
    GW_EACH (operation, &operations) {
        count_operation(in->capture, operation);
        gw_spill_put(&in->spill, GW_SPILL_OPERATION, operation, sizeof *operation);
    }
    free(operations.items);
}

static void spill_devices(reader *in)
{
    for (int device = 0; device < MAX_DEVICES; device++) {
        gw_device_row row;
        gw_row_clear(GW_DEVICES, &row);
        row.device = device;
        row.name = in->devices[device].name;
        if (in->devices[device].used)
            gw_spill_put_row(&in->spill, GW_DEVICES, &row);
    }
}

gw_status gw_capture_read(gw_capture *capture)
{
    capture->pid = GW_NULL;
    capture->time = capture->steps = capture->correlations = (gw_extent){GW_NULL, GW_NULL};
    capture->is_trace = true;
    reader in = {.capture = capture};
    for (int device = 0; device < MAX_DEVICES; device++)
        in.devices[device].name = GW_NULL;
    if (gw_spill_open(&in.spill, capture->spill, true) != GW_OK)
        return GW_FAILED;

    gw_kineto_outcome outcome;
    gw_status status =
        gw_kineto_read(capture->copy ? capture->copy : capture->path, on_object, &in, &outcome);
    capture->is_trace = outcome.is_trace;
    capture->cut = outcome.cut;
    spill_devices(&in);
    if (status == GW_OK && in.nccl.kernels.count > 0)
        spill_operations(&in);

    free(in.nccl.calls.items);
    free(in.nccl.kernels.items);
    free(in.nccl.steps.items);
    gw_strings_free(&in.texts);
    return gw_spill_close(&in.spill) == GW_OK ? status : GW_FAILED;
}
