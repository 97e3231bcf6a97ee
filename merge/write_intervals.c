/* Writes a rank's kernels, copies, calls and ranges. */
#include <string.h>

#include "merge/launches.h"
#include "merge/writing.h"

enum {
    /* GPU stamps are converted ones, and may put a kernel this far before its own launch. */
    LAUNCH_SLACK_NS = 10 * 1000 * 1000
};

/* The first columns of every kind that has an interval. */
typedef struct {
    GW_INTERVAL_COLUMNS(GW_ROW_FIELD)
} interval;

/* Moves the stream's row to the output. */
static void *take_interval(gw_writing *own, gw_stream *stream)
{
    void *row = gw_rank_output_add(own->output, stream->kind, stream->row);
    gw_stream_next(stream);
    interval head;
    memcpy(&head, row, sizeof head);
    if (head.end != GW_NULL && head.end < head.start)
        ((int64_t *)row)[GW_COLUMN(interval, end)] = head.start;
    gw_writing_see(own, head.process, gw_max(head.start, head.end));
    return row;
}

static void take_kernel(gw_writing *own, gw_stream *stream, const gw_launches *launches)
{
    int64_t number = own->output->tables[GW_KERNELS].next_row;
    gw_kernel_row *kernel = take_interval(own, stream);
    gw_launch_origin launch = gw_launches_find(launches, kernel->process, kernel->correlation);
    kernel->launch = launch.time;
    kernel->range = launch.range;
    if (kernel->kind != GW_KERNEL_NCCL)
        return;
    while (own->kernels_before.count < own->openings.count &&
           own->openings.items[own->kernels_before.count] <= kernel->start)
        gw_push(&own->kernels_before, own->operations.kernel_count);
    gw_operations_add_kernel(&own->operations, kernel, kernel->process, number);
}

static void take_copy(gw_writing *own, gw_stream *stream, const gw_launches *launches)
{
    gw_copy_row *copy = take_interval(own, stream);
    gw_launch_origin launch = gw_launches_find(launches, copy->process, copy->correlation);
    copy->launch = launch.time;
    copy->range = launch.range;
}

/* Walks the host's records and the GPU's side by side, the host's a little ahead. */
static void write_cuda(gw_writing *own)
{
    gw_stream ranges, calls, kernels, copies;
    gw_stream_open(&ranges, &own->reader, GW_RANGES);
    gw_stream_open(&calls, &own->reader, GW_CUDA_CALLS);
    gw_stream_open(&kernels, &own->reader, GW_KERNELS);
    gw_stream_open(&copies, &own->reader, GW_COPIES);
    gw_launches *launches = gw_launches_new(own->rank->rows[GW_CUDA_CALLS]);
    while (ranges.row || calls.row || kernels.row || copies.row) {
        int64_t host = gw_min(ranges.time, calls.time), gpu = gw_min(kernels.time, copies.time);
        bool gpu_is_due = gpu < INT64_MAX && gpu + LAUNCH_SLACK_NS < host;
        if (gpu_is_due && kernels.time == gpu)
            take_kernel(own, &kernels, launches);
        else if (gpu_is_due)
            take_copy(own, &copies, launches);
        else if (ranges.time == host)
            gw_launches_add_range(launches, take_interval(own, &ranges));
        else
            gw_launches_add_call(launches, take_interval(own, &calls));
    }
    gw_launches_free(launches);
    gw_stream_close(&copies);
    gw_stream_close(&kernels);
    gw_stream_close(&calls);
    gw_stream_close(&ranges);
}

static void write_mpi_calls(gw_writing *own)
{
    gw_stream calls;
    gw_stream_open(&calls, &own->reader, GW_MPI_CALLS);
    for (int64_t number = own->output->tables[GW_MPI_CALLS].next_row; calls.row; number++)
        gw_operations_add_call(&own->operations, take_interval(own, &calls), number);
    gw_stream_close(&calls);
}

void gw_write_intervals(gw_writing *own)
{
    write_cuda(own);
    write_mpi_calls(own);
}
