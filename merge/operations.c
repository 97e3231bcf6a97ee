#include "merge/operations.h"

#include <string.h>

static void add(gw_carriers_by_process *all, size_t process, const gw_carrier *carrier)
{
    while (all->count <= process)
        gw_push(all, NULL);
    if (!all->items[process])
        all->items[process] = gw_carriers_new();
    gw_carriers_add(all->items[process], carrier);
}

void gw_operations_add_kernel(gw_operations *operations, const gw_kernel_row *kernel,
                              int64_t process, int64_t number)
{
    if (!gw_stamp_is_sound(kernel->start) || !gw_stamp_is_sound(kernel->end))
        return;
    int64_t end = gw_max(kernel->start, kernel->end);
    if (operations->kernel_count % 8 == 0)
        gw_push(&operations->used, 0);
    add(&operations->kernels, (size_t)process - operations->first_process,
        &(gw_carrier){kernel->correlation, gw_known_or(kernel->graph_node, 0), end,
                      end - kernel->start, number, (int64_t)operations->kernel_count++});
}

void gw_operations_add_call(gw_operations *operations, const gw_mpi_call_row *call, int64_t number)
{
    add(&operations->calls, (size_t)call->process - operations->first_process,
        &(gw_carrier){call->start, call->thread, call->end, .number = number});
}

static void tie(gw_operations *operations, gw_operation_row *row)
{
    bool is_nccl = row->library == GW_LIBRARY_NCCL;
    const gw_carriers_by_process *all = is_nccl ? &operations->kernels : &operations->calls;
    size_t process = (size_t)row->process - operations->first_process;
    gw_carrier found = {is_nccl ? row->correlation : row->interval_start,
                        is_nccl ? gw_known_or(row->graph_node, 0) : row->thread,
                        .end = gw_known_or(row->end, row->posted)};
    bool is_found = found.key != GW_NULL && process < all->count && all->items[process] &&
                    gw_carriers_find(all->items[process], &found);
    row->interval = is_found ? found.number : GW_NULL;
    operations->kernel = is_found && is_nccl ? found.serial : GW_NULL;
    operations->shares_kernel =
        is_found && is_nccl && gw_operations_used(operations, (size_t)found.serial);
    if (is_found && is_nccl) {
        operations->used.items[found.serial / 8] |= 1U << found.serial % 8;
        row->start = row->interval_start = found.end - found.length;
        row->end = found.end;
    }
}

static bool equal_or_open(int64_t pending, int64_t finished)
{
    return pending == GW_NULL || pending == finished;
}

static bool finishes(const gw_operation_row *finished, const gw_operation_row *pending)
{
    return finished->end != GW_NULL && finished->process == pending->process &&
           finished->kind == pending->kind && finished->communicator == pending->communicator &&
           finished->round == pending->round && equal_or_open(pending->peer, finished->peer) &&
           equal_or_open(pending->tag, finished->tag) &&
           equal_or_open(pending->ordinal, finished->ordinal);
}

static bool was_finished(gw_operations *operations, const gw_operation_row *row)
{
    if (row->library == GW_LIBRARY_MPI && row->end == GW_NULL)
        GW_EACH (other, &operations->posted)
            if (finishes(other, row))
                return true;
    return false;
}

static void read_moment(gw_operations *operations)
{
    gw_stream *stream = &operations->stream;
    operations->posted.count = operations->next = 0;
    for (int64_t moment = stream->time; stream->row && stream->time == moment;
         gw_stream_next(stream)) {
        __typeof__(operations->posted) *posted = &operations->posted;
        posted->items =
            gw_vector_grow(posted->items, posted->count, &posted->capacity, sizeof *posted->items);
        memcpy(&posted->items[posted->count++], stream->row, stream->width * sizeof(int64_t));
    }
}

gw_operation_row *gw_operations_next(gw_operations *operations)
{
    if (!operations->stream.reader)
        gw_stream_open(&operations->stream, operations->reader, GW_OPERATIONS);
    gw_operation_row *row;
    do {
        if (operations->next == operations->posted.count)
            read_moment(operations);
        if (!operations->posted.count)
            return NULL;
        row = &operations->posted.items[operations->next++];
    } while (was_finished(operations, row));
    tie(operations, row);
    return row;
}

static void free_carriers(gw_carriers_by_process *all)
{
    GW_EACH (carriers, all)
        gw_carriers_free(*carriers);
    free((void *)all->items);
}

void gw_operations_close(gw_operations *operations)
{
    gw_stream_close(&operations->stream);
    free_carriers(&operations->kernels);
    free_carriers(&operations->calls);
    free(operations->used.items);
    free(operations->posted.items);
}
