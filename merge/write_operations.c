/* Writes a rank's operations, and counts what lacks its counterpart. */
#include "base/search.h"
#include "format/operation.h"
#include "merge/gaps.h"
#include "merge/writing.h"

/* How often recording had been switched on by then. */
static int64_t window_at(const gw_writing *own, int64_t time)
{
    return (int64_t)GW_SKIP_WHILE(i, 0, own->openings.count, own->openings.items[i] <= time);
}

/* Partners stop at different moments, so each communicator and peer has edges of its own. */
typedef struct {
    GW_VEC(gw_gaps) gaps;
    gw_map numbers;
} channels;

static gw_gaps *channel_of(channels *all, const gw_operation_row *row)
{
    uint64_t key = gw_hash_mix((uint64_t)row->communicator,
                               (uint64_t)(gw_operation_is_message(row->kind) ? row->peer : -1));
    size_t number = gw_map_number(&all->numbers, key);
    if (number == all->gaps.count)
        gw_push(&all->gaps, (gw_gaps){0});
    return &all->gaps.items[number];
}

static void add_gaps(gw_unpaired *sum, const gw_gaps *gaps)
{
    sum->all += gaps->all;
    sum->inner += gaps->inner;
}

static void count_gaps(gw_writing *own, const gw_operation_row *row, channels *unmatched,
                       gw_gaps *untied)
{
    own->rank->found.nccl_operations += row->library == GW_LIBRARY_NCCL;
    if (row->posted < own->merge->counted_from || row->posted > own->merge->counted_to)
        return;
    if (row->communicator == GW_NULL || gw_operation_is_independent(row->kind))
        return;
    const gw_merge_communicator *communicator = &own->merge->communicators.items[row->communicator];
    if (communicator->row.size == 1)
        return;
    int64_t window = window_at(own, row->posted);
    if (row->library == GW_LIBRARY_NCCL)
        gw_gaps_add(untied, window, row->interval != GW_NULL);
    /* Where members left no trace, that is the warning. */
    if (communicator->recorded >= communicator->row.size)
        gw_gaps_add(channel_of(unmatched, row), window, row->match != GW_NULL);
}

static void write_operations(gw_writing *own)
{
    channels unmatched = {0};
    gw_gaps untied = {0};
    int64_t identity = GW_NULL, communicator = GW_NULL;
    for (gw_operation_row *row; (row = gw_operations_next(&own->operations));) {
        gw_operation_row *out = gw_rank_output_add(own->output, GW_OPERATIONS, row);
        if (row->communicator != identity)
            communicator = gw_merge_communicator_of(own->merge, identity = row->communicator);
        out->communicator = communicator;
        if (out->end != GW_NULL)
            out->end = gw_max(out->end, gw_max(out->start, out->interval_start));
        gw_writing_see(own, out->process, gw_max(out->posted, out->end));
        count_gaps(own, out, &unmatched, &untied);
    }
    add_gaps(&own->rank->found.without_kernel, &untied);
    GW_EACH (gaps, &unmatched.gaps)
        add_gaps(&own->rank->found.unmatched, gaps);
    free(unmatched.gaps.items);
    gw_map_free(&unmatched.numbers);
}

static void count_lone_kernels(gw_writing *own)
{
    gw_gaps lone = {0};
    for (size_t kernel = 0, window = 0; kernel < own->operations.kernel_count; kernel++) {
        while (window < own->kernels_before.count && own->kernels_before.items[window] <= kernel)
            window++;
        gw_gaps_add(&lone, (int64_t)window, gw_operations_used(&own->operations, kernel));
    }
    if (!own->merge->margin)
        add_gaps(&own->rank->found.without_operation, &lone);
    own->rank->found.nccl_kernels = (int64_t)own->operations.kernel_count;
}

void gw_write_operations(gw_writing *own)
{
    write_operations(own);
    count_lone_kernels(own);
}
