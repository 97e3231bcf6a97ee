#include "format/run_slab.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"

enum {
    TILE_ROWS = 64,              /* stay in the cache while they become planes */
    STRIDE = GW_CHUNK_ROWS + 64, /* keeps the planes off each other's cache sets */
};

/* Many columns hold one value for long stretches. Those need no planes, and packing only once. */
typedef struct {
    size_t width;
    bool varies;
    int64_t value; /* unless it varies */
    uint8_t *planes;
    gw_packed_chunk constant; /* a full chunk of `constant_value` */
    int64_t constant_value;
} open_column;

struct gw_slab_maker {
    gw_kind kind;
    size_t count;
    open_column columns[GW_MAX_COLUMNS];
};

gw_slab_maker *gw_slab_maker_new(gw_kind kind)
{
    gw_slab_maker *maker = gw_allocate(1, sizeof *maker);
    maker->kind = kind;
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        maker->columns[i].width = gw_run_width(&gw_schemas[kind].columns[i]);
    return maker;
}

void gw_slab_maker_free(gw_slab_maker *maker)
{
    for (size_t i = 0; maker && i < GW_MAX_COLUMNS; i++) {
        free(maker->columns[i].planes);
        free(maker->columns[i].constant.bytes);
    }
    free(maker);
}

size_t gw_slab_maker_count(const gw_slab_maker *maker)
{
    return maker->count;
}

/* Fills the planes from the last of the `known` values on. */
static void repeat_last(open_column *column, size_t known, size_t count)
{
    for (uint8_t *plane = column->planes; plane < column->planes + column->width * STRIDE;
         plane += STRIDE)
        memset(plane + known, plane[known - 1], count - known);
}

static void spell_out(open_column *column, size_t count)
{
    if (!column->planes)
        column->planes = gw_reallocate(NULL, column->width, STRIDE);
    gw_chunk_shuffle(&column->value, 1, 1, column->width, column->planes, STRIDE);
    repeat_last(column, 1, count ? count : 1);
    column->varies = true;
}

static void add_values(open_column *column, size_t held, const int64_t *values, size_t step,
                       size_t count)
{
    if (!column->varies) {
        int64_t value = column->value = held ? column->value : *values, differing = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            differing |= values[i * step] ^ value;
        if (!differing)
            return;
        spell_out(column, held);
    }
    gw_chunk_shuffle(values, step, count, column->width, column->planes + held, STRIDE);
}

void gw_slab_maker_add(gw_slab_maker *maker, const int64_t *rows, size_t count)
{
    size_t width = gw_schemas[maker->kind].column_count;
    for (size_t done = 0, tile; done < count; done += tile) {
        tile = count - done < TILE_ROWS ? count - done : TILE_ROWS;
        for (size_t i = 0; i < width; i++)
            add_values(&maker->columns[i], maker->count, rows + done * width + i, width, tile);
        maker->count += tile;
    }
}

static gw_packed_chunk pack_planes(open_column *column, size_t held, size_t count)
{
    repeat_last(column, held, count);
    for (size_t i = 1; i < column->width; i++)
        memmove(column->planes + i * count, column->planes + i * STRIDE, count);
    column->varies = false;
    return gw_chunk_pack(column->planes, count, column->width);
}

static gw_packed_chunk pack_column(open_column *column, size_t held, size_t count)
{
    if (!column->varies && count < GW_CHUNK_ROWS)
        spell_out(column, held);
    if (column->varies)
        return pack_planes(column, held, count);
    if (!column->constant.bytes || column->constant_value != column->value) {
        free(column->constant.bytes);
        spell_out(column, 1);
        column->constant = pack_planes(column, 1, count);
        column->constant_value = column->value;
    }
    size_t size = column->constant.size;
    return (gw_packed_chunk){memcpy(gw_reallocate(NULL, size, 1), column->constant.bytes, size),
                             size};
}

void gw_slab_make(gw_slab_maker *maker, size_t count, gw_slab *slab)
{
    *slab = (gw_slab){.kind = maker->kind, .count = count};
    for (size_t i = 0; i < gw_schemas[maker->kind].column_count; i++)
        slab->columns[i] = pack_column(&maker->columns[i], maker->count, count);
    maker->count = 0;
}

void gw_slab_free(gw_slab *slab)
{
    for (size_t i = 0; i < GW_MAX_COLUMNS; i++)
        free(slab->columns[i].bytes);
}

gw_chunk *gw_slab_column(const gw_slab *slab, size_t column)
{
    const gw_schema *schema = &gw_schemas[slab->kind];
    gw_chunk *chunk =
        gw_chunk_unpack(slab->columns[column], slab->count, gw_run_width(&schema->columns[column]));
    if (!chunk) {
        gw_log("rows of /%s were damaged in memory or in transit; merge again", schema->name);
        exit(GW_FAILED);
    }
    return chunk;
}

int64_t *gw_slab_rows(const gw_slab *slab)
{
    size_t width = gw_schemas[slab->kind].column_count;
    int64_t *rows = gw_reallocate(NULL, slab->count * width, sizeof *rows);
    for (size_t column = 0; column < width; column++) {
        gw_chunk *chunk = gw_slab_column(slab, column);
        gw_chunk_get(chunk, 0, slab->count, rows + column, width);
        free(chunk);
    }
    return rows;
}
