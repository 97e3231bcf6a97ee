/* A span's finished rows on their way into the run file. Whoever reads the ranks also compresses
 * their rows, in slabs that are expected to be the file's chunks. A wrong expectation, as after
 * damage, only costs the leader time. */
#ifndef GW_MERGE_OUTPUT_H
#define GW_MERGE_OUTPUT_H

#include <string.h>

#include "format/run_slab.h"
#include "merge/outbox.h"

typedef struct {
    int64_t *rows; /* the latest few */
    size_t held, room;
    int64_t next_row; /* in the run file, as expected */
    gw_slab_maker *maker;
} gw_rank_output_table;

/* Start one with `out`, and each table's `next_row`. */
typedef struct {
    gw_outbox *out;
    gw_rank_output_table tables[GW_KIND_COUNT];
} gw_rank_output;

void gw_rank_output_make_room(gw_rank_output *output, gw_kind kind);

/* Appends a copy of `row`, which may be changed until the next one of its kind is added. */
static inline void *gw_rank_output_add(gw_rank_output *output, gw_kind kind, const void *row)
{
    gw_rank_output_table *table = &output->tables[kind];
    if (table->held == table->room)
        gw_rank_output_make_room(output, kind);
    size_t width = gw_schemas[kind].column_count;
    table->next_row++;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a stream that is due has a row */
    return memcpy(table->rows + table->held++ * width, row, width * sizeof *table->rows);
}

/* Packs what is left. */
void gw_rank_output_finish(gw_rank_output *output);

/* An item of the outbox is a gw_kind and then this. What arrives is the caller's to free. */
void gw_carry_slab(gw_parcel *parcel, gw_slab *slab);

#endif
