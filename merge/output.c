#include "merge/output.h"

#include <string.h>

enum {
    ROWS_AT_ONCE = 1024
};

gw_rank_output *gw_rank_output_new(gw_destination *destination, gw_merge_rank *rank, bool has_turn)
{
    gw_rank_output *output = gw_allocate(1, sizeof *output);
    *output = (gw_rank_output){.destination = destination, .rank = rank, .has_turn = has_turn};
    return output;
}

void gw_destination_add(gw_destination *to, gw_kind kind, const int64_t *rows, size_t count)
{
    if (to->shipment)
        gw_shipment_add(to->shipment, kind, rows, count);
    else if (kind == GW_NOTES)
        for (size_t i = 0; i < count; i++)
            gw_push(&to->merge->notes.rows, ((const gw_note_row *)rows)[i]);
    else if (to->status == GW_OK)
        to->status = gw_run_append(to->run, kind, rows, count);
}

void gw_shift_intervals(gw_operation_row *rows, size_t count, int64_t kernels, int64_t calls)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].interval != GW_NULL)
            rows[i].interval += rows[i].library == GW_LIBRARY_NCCL ? kernels : calls;
}

static void write_held(gw_rank_output *output, gw_kind kind)
{
    gw_destination *to = output->destination;
    gw_rank_output_table *table = &output->tables[kind];
    if (kind == GW_OPERATIONS)
        gw_shift_intervals((gw_operation_row *)table->rows, table->held, to->first_kernel,
                           to->first_call);
    gw_destination_add(to, kind, table->rows, table->held);
    table->held = 0;
}

static void make_room(gw_rank_output *output, gw_kind kind)
{
    gw_rank_output_table *table = &output->tables[kind];
    if (output->has_turn && table->held) {
        write_held(output, kind);
        return;
    }
    table->capacity = output->has_turn
                          ? ROWS_AT_ONCE
                          : (size_t)gw_max(output->rank->rows[kind], 2 * (int64_t)table->held + 1);
    table->rows = gw_reallocate(table->rows, table->capacity,
                                gw_schemas[kind].column_count * sizeof *table->rows);
}

void *gw_rank_output_add(gw_rank_output *output, gw_kind kind, const void *row)
{
    gw_rank_output_table *table = &output->tables[kind];
    if (table->held == table->capacity)
        make_room(output, kind);
    size_t width = gw_schemas[kind].column_count;
    table->count++;
    return memcpy(table->rows + table->held++ * width, row, width * sizeof *table->rows);
}

gw_status gw_rank_output_finish(gw_rank_output *output)
{
    gw_destination *to = output->destination;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        write_held(output, kind);
        free(output->tables[kind].rows);
    }
    to->first_kernel += output->tables[GW_KERNELS].count;
    to->first_call += output->tables[GW_MPI_CALLS].count;
    free(output);
    return to->status;
}
