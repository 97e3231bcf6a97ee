#include "merge/shipment.h"

#include <string.h>

typedef struct {
    int64_t *rows;
    size_t count;
    size_t room; /* until the chunk ends */
} open_chunk;

struct gw_shipment {
    gw_parcel *parcel;
    open_chunk chunks[GW_KIND_COUNT];
};

/* A load without rows ends the shipment. */
static void carry_load(gw_parcel *parcel, gw_load *load)
{
    gw_carry(parcel, &load->kind);
    gw_carry(parcel, &load->count);
    size_t width = gw_schemas[load->kind].column_count;
    if (load->count < GW_CHUNK_ROWS) {
        load->rows = gw_carry_array(parcel, load->rows, load->count * width, sizeof *load->rows);
        return;
    }
    load->slab.kind = load->kind;
    load->slab.count = load->count;
    for (gw_packed_chunk *chunk = load->slab.columns; chunk < load->slab.columns + width; chunk++) {
        gw_carry(parcel, &chunk->size);
        chunk->bytes = gw_carry_array(parcel, chunk->bytes, chunk->size, 1);
    }
}

gw_shipment *gw_shipment_new(gw_parcel *parcel, const int64_t first_rows[GW_KIND_COUNT])
{
    gw_shipment *shipment = gw_allocate(1, sizeof *shipment);
    shipment->parcel = parcel;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        shipment->chunks[kind].room = GW_CHUNK_ROWS - (size_t)first_rows[kind] % GW_CHUNK_ROWS;
    return shipment;
}

static void ship_chunk(gw_shipment *shipment, gw_kind kind)
{
    open_chunk *chunk = &shipment->chunks[kind];
    gw_load load = {.kind = kind, .count = chunk->count, .rows = chunk->rows};
    if (load.count == GW_CHUNK_ROWS) {
        gw_slab_maker *maker = gw_slab_maker_new(kind);
        gw_slab_maker_add(maker, chunk->rows, load.count);
        gw_slab_make(maker, load.count, &load.slab);
        gw_slab_maker_free(maker);
    }
    carry_load(shipment->parcel, &load);
    gw_slab_free(&load.slab);
    chunk->count = 0;
    chunk->room = GW_CHUNK_ROWS;
}

void gw_shipment_add(gw_shipment *shipment, gw_kind kind, const int64_t *rows, size_t count)
{
    open_chunk *chunk = &shipment->chunks[kind];
    size_t width = gw_schemas[kind].column_count;
    if (count && !chunk->rows)
        chunk->rows = gw_reallocate(NULL, GW_CHUNK_ROWS * width, sizeof *rows);
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = count - done < chunk->room ? count - done : chunk->room;
        memcpy(chunk->rows + chunk->count * width, rows + done * width,
               taken * width * sizeof *rows);
        chunk->count += taken;
        chunk->room -= taken;
        if (!chunk->room)
            ship_chunk(shipment, kind);
    }
}

void gw_shipment_finish(gw_shipment *shipment)
{
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        if (shipment->chunks[kind].count)
            ship_chunk(shipment, kind);
        free(shipment->chunks[kind].rows);
    }
    carry_load(shipment->parcel, &(gw_load){0});
    free(shipment);
}

bool gw_load_take(gw_parcel *parcel, gw_load *load)
{
    *load = (gw_load){0};
    carry_load(parcel, load);
    return load->count > 0;
}

int64_t *gw_load_rows(gw_load *load)
{
    if (!load->rows)
        load->rows = gw_slab_rows(&load->slab);
    return load->rows;
}

void gw_load_free(gw_load *load)
{
    free(load->rows);
    gw_slab_free(&load->slab);
}
