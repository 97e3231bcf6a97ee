#include "merge/write.h"

#include "merge/pass.h"
#include "merge/progress.h"
#include "merge/shares.h"
#include "merge/writing.h"

static void *prepare(void *context, gw_merge_rank *rank, bool alone)
{
    gw_destination *destination = context;
    gw_writing own = {.merge = destination->merge,
                      .rank = rank,
                      .output = gw_rank_output_new(destination, rank, alone)};
    gw_reader_open(&own.reader, rank->traces, rank->trace_count);
    if (alone)
        gw_reader_spread(&own.reader);
    gw_write_plain(&own);
    gw_write_intervals(&own);
    gw_write_operations(&own);

    gw_reader_close(&own.reader);
    free(own.kernels.items);
    free(own.calls.items);
    free(own.openings.items);
    return own.output;
}

static gw_status deliver(void *context, void *prepared)
{
    (void)context;
    return gw_rank_output_finish(prepared);
}

static int64_t weigh(const gw_merge_rank *rank)
{
    int64_t bytes = 0;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        bytes += rank->rows[kind] * (int64_t)(gw_schemas[kind].column_count * sizeof(int64_t));
    return bytes;
}

/* What was found out while the ranks were written. */
static void carry_findings(gw_merge *merge, gw_rank_span ranks, gw_parcel *parcel)
{
    GW_EACH (rank, &ranks) {
        gw_trace *traces = rank->traces;
        gw_carry(parcel, rank);
        rank->traces = traces;
        for (gw_trace *trace = traces; trace < traces + rank->trace_count; trace++) {
            gw_merge_process *process = &merge->processes.items[trace->owner];
            gw_trace *first = process->traces;
            gw_carry(parcel, process);
            process->traces = first;
            gw_trace_carry_faults(trace, parcel);
        }
    }
}

typedef struct {
    gw_destination to;
    size_t counted;                    /* ranks */
    int64_t first_rows[GW_KIND_COUNT]; /* of the rank after those, if no block is damaged */
} writing_pass;

static void expect_rows_before(writing_pass *pass, const gw_merge_rank *rank)
{
    for (const gw_merge_rank *all = pass->to.merge->ranks.items; all + pass->counted < rank;
         pass->counted++)
        for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
            pass->first_rows[kind] += all[pass->counted].rows[kind];
}

static gw_status write_span(void *context, gw_rank_span ranks, gw_parcel *parcel)
{
    static const gw_merge_pass steps = {weigh, prepare, deliver};
    writing_pass *pass = context;
    if (!parcel)
        return gw_merge_each_rank(ranks, &steps, &pass->to);

    expect_rows_before(pass, ranks.items);
    gw_destination to = {.merge = pass->to.merge,
                         .shipment = gw_shipment_new(parcel, pass->first_rows),
                         .first_kernel = pass->first_rows[GW_KERNELS],
                         .first_call = pass->first_rows[GW_MPI_CALLS]};
    gw_merge_each_rank(ranks, &steps, &to);
    gw_shipment_finish(to.shipment);
    carry_findings(to.merge, ranks, parcel);
    return GW_OK;
}

static gw_status take_span(void *context, gw_rank_span ranks, gw_parcel *parcel)
{
    writing_pass *pass = context;
    gw_destination *to = &pass->to;
    expect_rows_before(pass, ranks.items);
    int64_t kernels_off = to->first_kernel - pass->first_rows[GW_KERNELS];
    int64_t calls_off = to->first_call - pass->first_rows[GW_MPI_CALLS];
    for (gw_load load; to->status == GW_OK && gw_load_take(parcel, &load); gw_load_free(&load)) {
        bool shifted = load.kind == GW_OPERATIONS && (kernels_off || calls_off);
        if (load.rows || shifted || load.kind == GW_NOTES) {
            int64_t *rows = gw_load_rows(&load);
            if (shifted)
                gw_shift_intervals((gw_operation_row *)rows, load.count, kernels_off, calls_off);
            gw_destination_add(to, load.kind, rows, load.count);
        } else {
            to->status = gw_run_append_slab(to->run, &load.slab);
        }
        to->first_kernel += load.kind == GW_KERNELS ? (int64_t)load.count : 0;
        to->first_call += load.kind == GW_MPI_CALLS ? (int64_t)load.count : 0;
        gw_progress_add((int64_t)load.count);
    }
    if (to->status == GW_OK)
        carry_findings(to->merge, ranks, parcel);
    return to->status;
}

gw_status gw_write_ranks(gw_merge *merge, gw_run *run)
{
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks)
        for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
            rows += kind == GW_PROCESSES ? 0 : rank->rows[kind];
    gw_progress_step("writing", rows);
    return gw_shares_work(merge, write_span, take_span,
                          &(writing_pass){.to = {.merge = merge, .run = run}});
}
