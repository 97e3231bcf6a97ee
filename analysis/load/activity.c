#include "analysis/load/activity.h"

#define SPAN(type) (GW_WITH(type, start) | GW_WITH(type, end) | GW_WITH(type, name))
#define ON_GPU(type)                                                                       \
    (SPAN(type) | GW_WITH(type, launch) | GW_WITH(type, stream) | GW_WITH(type, process) | \
     GW_WITH(type, device) | GW_WITH(type, estimated))

static const gw_kind sources[GW_ACTIVITY_SOURCES] = {GW_KERNELS, GW_COPIES, GW_MPI_CALLS};

/* These fill each field in place: copying a whole activity took a tenth of the analysis. */
static void describe_kernel(const gw_kernel_row *kernel, gw_activity *to)
{
    to->doing = kernel->kind == GW_KERNEL_NCCL ? GW_DOING_NCCL : GW_DOING_COMPUTE;
    to->start = kernel->start;
    to->end = kernel->end;
    to->name = kernel->name;
    to->issued = gw_known_or(kernel->launch, kernel->start);
    to->launched = kernel->launch != GW_NULL;
    to->lane = (gw_lane){kernel->process, gw_known_or(kernel->device, 0), kernel->stream};
    to->correlation = kernel->correlation;
    to->graph_node = kernel->graph_node;
    to->is_estimated = kernel->estimated == 1;
    to->amount = gw_known_or(kernel->grid_x, 0) * gw_known_or(kernel->grid_y, 1) *
                 gw_known_or(kernel->grid_z, 1);
}

static void describe_copy(const gw_copy_row *copy, gw_activity *to)
{
    to->doing = GW_DOING_COPY;
    to->start = copy->start;
    to->end = copy->end;
    to->name = copy->name;
    to->issued = gw_known_or(copy->launch, copy->start);
    to->launched = copy->launch != GW_NULL;
    to->lane = (gw_lane){copy->process, gw_known_or(copy->device, 0), copy->stream};
    to->correlation = copy->correlation;
    to->graph_node = copy->graph_node;
    to->is_estimated = copy->estimated == 1;
    to->amount = gw_known_or(copy->bytes, 0);
}

static void describe_call(const gw_mpi_call_row *call, gw_activity *to)
{
    to->doing = GW_DOING_MPI;
    to->start = to->issued = call->start;
    to->end = call->end;
    to->name = call->name;
    to->launched = true;
    to->lane = (gw_lane){call->process, GW_NULL, call->thread};
    to->correlation = 0;
    to->graph_node = GW_NULL;
    to->is_estimated = false;
    to->amount = gw_known_or(call->calls, 1);
}

static void advance(gw_activities *stream, size_t source)
{
    gw_activity *head = &stream->heads[source];
    const void *row;
    while ((row = gw_cursor_next(stream->cursors[source]))) {
        if (sources[source] == GW_KERNELS)
            describe_kernel(row, head);
        else if (sources[source] == GW_COPIES)
            describe_copy(row, head);
        else
            describe_call(row, head);
        head->row = gw_cursor_row(stream->cursors[source]);
        head->is_elsewhere =
            !gw_input_has_gpu(stream->input, stream->rank, head->lane.process, head->lane.device);
        if (gw_input_includes(stream->input, head->start, head->end))
            break;
    }
    stream->filled[source] = row != NULL;
}

void gw_activities_open(gw_activities *stream, const gw_input *input, size_t rank, bool grids)
{
    uint64_t grid = GW_WITH(gw_kernel_row, grid_x) | GW_WITH(gw_kernel_row, grid_y) |
                    GW_WITH(gw_kernel_row, grid_z);
    _Static_assert(GW_COLUMN(gw_kernel_row, graph_node) == GW_COLUMN(gw_copy_row, graph_node),
                   "both tables go on alike");
    uint64_t nodes =
        gw_run_rank_rows(input->run, GW_DEPENDENCIES, gw_input_number(input, rank)).count
            ? GW_WITH(gw_kernel_row, correlation) | GW_WITH(gw_kernel_row, graph_node)
            : 0;
    const uint64_t columns[GW_ACTIVITY_SOURCES] = {
        ON_GPU(gw_kernel_row) | GW_WITH(gw_kernel_row, kind) | (grids ? grid : nodes),
        ON_GPU(gw_copy_row) | GW_WITH(gw_copy_row, bytes) | nodes,
        SPAN(gw_mpi_call_row) | GW_WITH(gw_mpi_call_row, calls) |
            GW_WITH(gw_mpi_call_row, process) | GW_WITH(gw_mpi_call_row, thread),
    };
    stream->input = input;
    stream->rank = rank;
    for (size_t i = 0; i < GW_ACTIVITY_SOURCES; i++) {
        stream->cursors[i] = gw_input_whole_cursor(input, sources[i], rank, columns[i]);
        advance(stream, i);
    }
}

bool gw_activities_next(gw_activities *stream, gw_activity *activity)
{
    int first = GW_NONE;
    for (int i = 0; i < GW_ACTIVITY_SOURCES; i++)
        if (stream->filled[i] &&
            (first == GW_NONE || stream->heads[i].start < stream->heads[first].start))
            first = i;
    if (first == GW_NONE)
        return false;
    *activity = stream->heads[first];
    advance(stream, (size_t)first);
    return true;
}

gw_status gw_activities_close(gw_activities *stream)
{
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_ACTIVITY_SOURCES; i++)
        if (gw_cursor_close(stream->cursors[i]) != GW_OK)
            status = GW_FAILED;
    return status;
}
