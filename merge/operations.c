#include "merge/operations.h"

#include "base/search.h"

void gw_carriers_add_kernel(gw_carriers *carriers, const gw_kernel_row *kernel, int64_t process,
                            int64_t number)
{
    if (gw_stamp_is_sound(kernel->start) && gw_stamp_is_sound(kernel->end))
        gw_push(carriers,
                (gw_carrier){.key = {kernel->correlation, gw_known_or(kernel->graph_node, 0)},
                             .start = kernel->start,
                             .end = gw_max(kernel->start, kernel->end),
                             .number = number,
                             .process = (int32_t)process});
}

void gw_carriers_add_call(gw_carriers *carriers, const gw_mpi_call_row *call, int64_t number)
{
    gw_push(carriers, (gw_carrier){.key = {call->start, call->thread},
                                   .start = call->start,
                                   .end = call->end,
                                   .number = number,
                                   .process = (int32_t)call->process});
}

static int compare_keys(const gw_carrier *a, const gw_carrier *b)
{
    if (a->key[0] != b->key[0])
        return gw_compare(a->key[0], b->key[0]);
    return a->key[1] != b->key[1] ? gw_compare(a->key[1], b->key[1])
                                  : gw_compare(a->process, b->process);
}

static int compare_carriers(const void *left, const void *right)
{
    const gw_carrier *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : gw_compare(a->end, b->end);
}

static void sort_carriers(gw_carriers *carriers)
{
    for (size_t i = 1; i < carriers->count; i++)
        if (compare_carriers(&carriers->items[i - 1], &carriers->items[i]) > 0) {
            gw_sort(carriers->items, carriers->count, sizeof *carriers->items, compare_carriers);
            return;
        }
}

/* Correlation ids wrap, and a clock may give two calls one start. So of those with the wanted key
 * this takes the first that does not end before the wanted end, or else the last. */
static gw_carrier *find_carrier(gw_carriers *carriers, const gw_carrier *wanted)
{
    if (wanted->key[0] == GW_NULL)
        return NULL;
    size_t low =
        GW_SKIP_WHILE(i, 0, carriers->count, compare_carriers(&carriers->items[i], wanted) < 0);
    if (low < carriers->count && compare_keys(&carriers->items[low], wanted) == 0)
        return &carriers->items[low];
    return low > 0 && compare_keys(&carriers->items[low - 1], wanted) == 0
               ? &carriers->items[low - 1]
               : NULL;
}

static gw_carrier *tie(gw_operations *operations, gw_operation_row *row)
{
    gw_carrier wanted = {.key = {row->interval_start, row->thread},
                         .end = gw_known_or(row->end, row->posted),
                         .process = (int32_t)row->process};
    if (row->library != GW_LIBRARY_NCCL)
        return find_carrier(operations->calls, &wanted);

    wanted.key[0] = row->correlation;
    wanted.key[1] = gw_known_or(row->graph_node, 0);
    gw_carrier *kernel = find_carrier(operations->kernels, &wanted);
    if (kernel) {
        row->start = row->interval_start = kernel->start;
        row->end = kernel->end;
    }
    return kernel;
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
         gw_stream_next(stream))
        gw_push(&operations->posted, *(const gw_operation_row *)stream->row);
}

void gw_operations_open(gw_operations *operations, gw_reader *reader, gw_carriers *kernels,
                        gw_carriers *calls)
{
    *operations = (gw_operations){.kernels = kernels, .calls = calls};
    sort_carriers(kernels);
    sort_carriers(calls);
    gw_stream_open(&operations->stream, reader, GW_OPERATIONS);
}

gw_operation_row *gw_operations_next(gw_operations *operations, gw_carrier **carrier)
{
    gw_operation_row *row;
    do {
        if (operations->next == operations->posted.count)
            read_moment(operations);
        if (!operations->posted.count)
            return NULL;
        row = &operations->posted.items[operations->next++];
    } while (was_finished(operations, row));
    *carrier = tie(operations, row);
    return row;
}

void gw_operations_close(gw_operations *operations)
{
    gw_stream_close(&operations->stream);
    free(operations->posted.items);
}
