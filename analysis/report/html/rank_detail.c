#include "analysis/report/html/rank_detail.h"

#include <inttypes.h>

#include "analysis/report/events.h"

/* What lasts into a window from further back, such as a range around a whole run, is left out. */
enum {
    EARLIER_ROWS = 1 << 16
};

typedef struct {
    gw_map track_numbers;
    gw_map gpus; /* their numbers on the host, by process and device */
    GW_VEC(char *) tracks;
    gw_numbers events, operations, estimated;
    int64_t count, last_start;
} rank_detail;

/* As page/events.js lists them. */
static int64_t type_of(const gw_event *event)
{
    enum {
        RANGE,
        MPI,
        CALL,
        SYNC,
        KERNEL,
        NCCL,
        COPY,
        OPEN
    };
    switch (event->kind) {
    case GW_RANGES:
        return RANGE;
    case GW_MPI_CALLS:
        return MPI;
    case GW_CUDA_CALLS:
        return ((const gw_cuda_call_row *)event->row)->kind == GW_CALL_SYNC ? SYNC : CALL;
    case GW_KERNELS:
        return ((const gw_kernel_row *)event->row)->kind == GW_KERNEL_NCCL ? NCCL : KERNEL;
    case GW_COPIES:
        return COPY;
    default:
        return OPEN;
    }
}

/* A kernel's blocks, a copy's bytes, or the calls of a polling loop. */
static int64_t amount_of(const gw_event *event)
{
    const gw_kernel_row *kernel = (const gw_kernel_row *)event->row;
    if (event->kind == GW_KERNELS && kernel->grid_x != GW_NULL)
        return (int64_t)((uint64_t)kernel->grid_x * (uint64_t)gw_known_or(kernel->grid_y, 1) *
                         (uint64_t)gw_known_or(kernel->grid_z, 1));
    if (event->kind == GW_COPIES)
        return ((const gw_copy_row *)event->row)->bytes;
    return event->kind == GW_MPI_CALLS ? ((const gw_mpi_call_row *)event->row)->calls : GW_NULL;
}

static bool is_estimated(const gw_event *event)
{
    if (event->kind == GW_COPIES)
        return ((const gw_copy_row *)event->row)->estimated == 1;
    return event->kind == GW_KERNELS && ((const gw_kernel_row *)event->row)->estimated == 1;
}

static void add_numbers(gw_numbers *list, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gw_push(list, gw_known_or(values[i], -1));
}

static void add_operation(const gw_detail *d, rank_detail *r, const gw_carried *part)
{
    int64_t row =
        gw_map_get(&d->waits, gw_wait_key(part->library == GW_LIBRARY_MPI, part->interval));
    bool known = d->input->aligned && part->match != GW_NULL &&
                 gw_reach_needed(d->moments, part->start, part->end) <= d->waits_reach;
    gw_wait_result wait = {.wait_ns = known ? 0 : GW_NULL, .blocker = GW_NULL};
    if (row != GW_NULL)
        wait = *(gw_wait_result *)gw_result_row(d->results, GW_R_WAITS, (size_t)row);
    int64_t fields[] = {r->count,           part->match,  part->kind,   part->size,
                        part->communicator, wait.wait_ns, wait.blocker, wait.unresolved_ns};
    add_numbers(&r->operations, fields, GW_COUNT_OF(fields));
}

static uint64_t gpu_key(int64_t process, int64_t device)
{
    return gw_hash_mix((uint64_t)process, (uint64_t)device);
}

static void add_event(gw_detail *d, rank_detail *r, const gw_event *event)
{
    size_t track = gw_map_number(&r->track_numbers, gw_event_track_key(event));
    if (track == r->tracks.count) {
        int64_t gpu = gw_map_get(&r->gpus, gpu_key(event->process, gw_event_device(event)));
        gw_push(&r->tracks, gw_event_track_name(event, gpu));
    }
    size_t name = gw_map_number(&d->name_numbers, (uint64_t)event->name);
    if (name == d->names.count)
        gw_push(&d->names, event->name);
    int64_t fields[] = {(int64_t)track,
                        type_of(event),
                        (int64_t)name,
                        event->start - r->last_start,
                        event->end - event->start,
                        amount_of(event),
                        event->on_gpu && event->issued != GW_NULL ? event->start - event->issued
                                                                  : GW_NULL};
    add_numbers(&r->events, fields, GW_COUNT_OF(fields));
    for (size_t i = 0; i < event->operation_count; i++)
        add_operation(d, r, &event->operations[i]);
    if (is_estimated(event))
        gw_push(&r->estimated, r->count);
    r->last_start = event->start;
    r->count++;
}

/* Also frees them. */
static void print_numbers(FILE *out, const char *key, gw_numbers *numbers)
{
    fprintf(out, "\"%s\":[", key);
    for (size_t i = 0; i < numbers->count; i++)
        fprintf(out, "%s%" PRId64, i ? "," : "", numbers->items[i]);
    fputs("],", out);
    free(numbers->items);
}

/* An event that overlaps two windows is taken with the first. */
static gw_status add_windows(gw_detail *d, rank_detail *r, size_t rank, const gw_stretches *windows)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < windows->count && status == GW_OK; i++) {
        gw_input part = *d->input;
        part.from = gw_max(part.from, windows->items[i].start - 1);
        part.to = gw_min(part.to, windows->items[i].end + 1);
        gw_events events;
        gw_events_open(&events, &part, rank, EARLIER_ROWS);
        for (const gw_event *event; (event = gw_events_next(&events));)
            if (i == 0 || event->start > windows->items[i - 1].end)
                add_event(d, r, event);
        status = gw_events_close(&events);
    }
    return status;
}

/* The tables tell a rank's GPUs apart by these numbers, so the lanes must too. */
static void number_gpus(const gw_input *input, size_t rank, gw_map *gpus)
{
    gw_row_range own = gw_run_rank_rows(input->run, GW_DEVICES, gw_input_number(input, rank));
    for (size_t i = (size_t)own.first; i < input->devices.count && own.count-- > 0; i++) {
        const gw_device_row *row = &input->devices.items[i];
        gw_map_set(gpus, gpu_key(row->process, row->device), row->host_index);
    }
}

gw_status gw_print_rank_detail(FILE *out, gw_detail *detail, size_t rank,
                               const gw_stretches *windows)
{
    const gw_input *input = detail->input;
    rank_detail r = {.last_start = input->start};
    if (detail->several_gpus)
        number_gpus(input, rank, &r.gpus);
    gw_status status = add_windows(detail, &r, rank, windows);
    detail->kept += r.count;
    gw_numbers pauses = {0};
    GW_EACH (pause, &input->pauses[rank]) {
        int64_t ends[] = {pause->start - input->start,
                          gw_min(pause->end, input->end) - input->start};
        if (gw_stretches_overlap(windows, pause->start, pause->end) > 0)
            add_numbers(&pauses, ends, GW_COUNT_OF(ends));
    }

    print_numbers(out, "events", &r.events);
    print_numbers(out, "operations", &r.operations);
    print_numbers(out, "estimated", &r.estimated);
    print_numbers(out, "pauses", &pauses);
    fputs("\"tracks\":[", out);
    for (size_t i = 0; i < r.tracks.count; i++) {
        fprintf(out, "%s\"%s\"", i ? "," : "", r.tracks.items[i]);
        free(r.tracks.items[i]);
    }
    fputc(']', out);
    free(r.tracks.items);
    gw_map_free(&r.track_numbers);
    gw_map_free(&r.gpus);
    return status;
}
