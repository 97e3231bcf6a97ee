/* One rank's finished rows on their way into the run file. */
#ifndef GW_MERGE_OUTPUT_H
#define GW_MERGE_OUTPUT_H

#include "merge/shipment.h"
#include "merge/state.h"

/* What the ranks of a span share. */
typedef struct {
    gw_merge *merge;
    gw_run *run;           /* the leader's */
    gw_shipment *shipment; /* the other members' */
    gw_status status;
    int64_t first_kernel, first_call; /* the rows at which the rank whose turn it is begins */
} gw_destination;

typedef struct {
    int64_t *rows;
    size_t held, capacity;
    int64_t count; /* all so far */
} gw_rank_output_table;

typedef struct {
    gw_destination *destination;
    gw_merge_rank *rank;
    bool has_turn; /* so that it need not hold all its rows */
    gw_rank_output_table tables[GW_KIND_COUNT];
} gw_rank_output;

/* Stores rows, or ships them to the leader. Notes go to the merge's. */
void gw_destination_add(gw_destination *to, gw_kind kind, const int64_t *rows, size_t count);

/* Moves operations' `interval` on by so many kernels or MPI calls. */
void gw_shift_intervals(gw_operation_row *rows, size_t count, int64_t kernels, int64_t calls);

gw_rank_output *gw_rank_output_new(gw_destination *destination, gw_merge_rank *rank, bool has_turn);

/* Appends a copy of `row`, which may be changed until the next one of its kind is added. An
 * operation's `interval` counts from the rank's own first row. */
void *gw_rank_output_add(gw_rank_output *output, gw_kind kind, const void *row);

/* Writes what is left, when the rank's turn has come, and frees it. */
gw_status gw_rank_output_finish(gw_rank_output *output);

#endif
