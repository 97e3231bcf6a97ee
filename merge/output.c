#include "merge/output.h"

enum {
    HELD_ROWS = 64
};

void gw_carry_slab(gw_parcel *parcel, gw_slab *slab)
{
    gw_carry(parcel, &slab->count);
    for (size_t i = 0; i < gw_schemas[slab->kind].column_count; i++) {
        gw_packed_chunk *chunk = &slab->columns[i];
        gw_carry(parcel, &chunk->size);
        chunk->bytes = gw_carry_array(parcel, chunk->bytes, chunk->size, 1);
    }
}

static void pass_on(gw_rank_output *output, gw_kind kind, bool is_last)
{
    gw_rank_output_table *table = &output->tables[kind];
    gw_slab_maker_add(table->maker, table->rows, table->held);
    table->held = 0;
    size_t count = gw_slab_maker_count(table->maker);
    if (!count || (!is_last && table->next_row % GW_CHUNK_ROWS))
        return;
    gw_slab slab;
    gw_slab_make(table->maker, count, &slab);
    gw_parcel *parcel = gw_outbox_item(output->out);
    gw_carry(parcel, &kind);
    gw_carry_slab(parcel, &slab);
    gw_slab_free(&slab);
}

void gw_rank_output_make_room(gw_rank_output *output, gw_kind kind)
{
    gw_rank_output_table *table = &output->tables[kind];
    if (!table->maker) {
        table->maker = gw_slab_maker_new(kind);
        table->rows =
            gw_reallocate(NULL, HELD_ROWS * gw_schemas[kind].column_count, sizeof(int64_t));
    }
    pass_on(output, kind, false);
    table->room = (size_t)gw_min(HELD_ROWS, GW_CHUNK_ROWS - table->next_row % GW_CHUNK_ROWS);
}

void gw_rank_output_finish(gw_rank_output *output)
{
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        if (output->tables[kind].maker)
            pass_on(output, kind, true);
        gw_slab_maker_free(output->tables[kind].maker);
        free(output->tables[kind].rows);
    }
}
