#include "merge/write.h"

#include "merge/pass.h"
#include "merge/progress.h"
#include "merge/writing.h"
#include "team/team.h"

/* Items besides the slabs, which begin with their kind. */
static const gw_kind SPAN_BEGINS = GW_KIND_COUNT, FINDINGS = GW_KIND_COUNT + 1;

typedef struct {
    gw_merge *merge;
    gw_run *run;
    int64_t kernels, calls;         /* stored so far */
    int64_t kernels_off, calls_off; /* from what the span in hand expected */
} writing_pass;

/* What was found out while a rank was written. */
static void carry_findings(gw_merge *merge, gw_merge_rank *rank, gw_parcel *parcel)
{
    gw_carry(parcel, &rank->found);
    for (gw_trace *trace = rank->traces; trace < rank->traces + rank->trace_count; trace++) {
        gw_merge_process *process = &merge->processes.items[trace->owner];
        gw_trace *first = process->traces;
        gw_carry(parcel, process);
        process->traces = first;
        gw_trace_carry_faults(trace, parcel);
    }
}

static gw_parcel *tell_of_rank(gw_outbox *out, gw_kind what, size_t rank)
{
    gw_parcel *parcel = gw_outbox_item(out);
    gw_carry(parcel, &what);
    gw_carry(parcel, &rank);
    return parcel;
}

static void write_rank(gw_merge *merge, gw_merge_rank *rank, gw_rank_output *output, bool alone)
{
    gw_writing own = {.merge = merge, .rank = rank, .output = output};
    gw_reader_open(&own.reader, rank->traces, rank->trace_count);
    if (alone)
        gw_reader_spread(&own.reader);
    own.reader.fill_matches = gw_matches_fill;
    own.reader.fill_context = merge->matches;
    own.operations = (gw_operations){.reader = &own.reader, .first_process = rank->traces->owner};
    gw_write_plain(&own);
    gw_write_intervals(&own);
    gw_write_operations(&own);

    gw_operations_close(&own.operations);
    gw_reader_close(&own.reader);
    free(own.openings.items);
    free(own.kernels_before.items);
}

static void write_span(void *context, gw_rank_span ranks, gw_outbox *out, bool alone)
{
    gw_merge *merge = ((writing_pass *)context)->merge;
    gw_rank_output output = {.out = out};
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        output.tables[kind].next_row = ranks.items->first_rows[kind];
    tell_of_rank(out, SPAN_BEGINS, (size_t)(ranks.items - merge->ranks.items));
    GW_EACH (rank, &ranks) {
        write_rank(merge, rank, &output, alone);
        if (!gw_team_leads())
            carry_findings(merge, rank,
                           tell_of_rank(out, FINDINGS, (size_t)(rank - merge->ranks.items)));
    }
    gw_rank_output_finish(&output);
}

static gw_status store_shifted(const writing_pass *pass, const gw_slab *slab)
{
    gw_operation_row *rows = (gw_operation_row *)gw_slab_rows(slab);
    for (gw_operation_row *row = rows; row < rows + slab->count; row++)
        if (row->interval != GW_NULL)
            row->interval += row->library == GW_LIBRARY_NCCL ? pass->kernels_off : pass->calls_off;
    gw_status status = gw_run_append(pass->run, GW_OPERATIONS, rows, slab->count);
    free(rows);
    return status;
}

static gw_status store(writing_pass *pass, const gw_slab *slab)
{
    pass->kernels += slab->kind == GW_KERNELS ? (int64_t)slab->count : 0;
    pass->calls += slab->kind == GW_MPI_CALLS ? (int64_t)slab->count : 0;
    if (slab->kind == GW_OPERATIONS && (pass->kernels_off || pass->calls_off))
        return store_shifted(pass, slab);
    if (slab->kind != GW_NOTES)
        return gw_run_append_slab(pass->run, slab);
    gw_note_row *notes = (gw_note_row *)gw_slab_rows(slab);
    for (size_t i = 0; i < slab->count; i++)
        gw_push(&pass->merge->notes.rows, notes[i]);
    free(notes);
    return GW_OK;
}

static gw_status take_item(void *context, gw_parcel *parcel)
{
    writing_pass *pass = context;
    gw_slab slab = {0};
    gw_carry(parcel, &slab.kind);
    if (slab.kind < GW_KIND_COUNT) {
        gw_carry_slab(parcel, &slab);
        gw_status status = store(pass, &slab);
        gw_slab_free(&slab);
        return status;
    }
    size_t index = 0;
    gw_carry(parcel, &index);
    gw_merge_rank *rank = &pass->merge->ranks.items[index];
    if (slab.kind == FINDINGS) {
        carry_findings(pass->merge, rank, parcel);
    } else {
        pass->kernels_off = pass->kernels - rank->first_rows[GW_KERNELS];
        pass->calls_off = pass->calls - rank->first_rows[GW_MPI_CALLS];
    }
    return GW_OK;
}

gw_status gw_write_ranks(gw_merge *merge, gw_run *run)
{
    int64_t rows = 0;
    GW_EACH (rank, &merge->ranks) {
        for (gw_kind kind = 0; rank > merge->ranks.items && kind < GW_KIND_COUNT; kind++)
            rank->first_rows[kind] = rank[-1].first_rows[kind] + rank[-1].rows[kind];
        if (rank->member == gw_team_member())
            rows += gw_merge_rank_rows(rank) - rank->rows[GW_PROCESSES];
    }
    gw_progress_step("writing", rows);
    return gw_merge_run_pass(merge, &(gw_merge_pass){write_span, take_item},
                             &(writing_pass){.merge = merge, .run = run});
}
