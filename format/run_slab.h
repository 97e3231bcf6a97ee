/* Up to GW_CHUNK_ROWS rows of a table, compressed as the run file stores them. A thread or process
 * that does not have the file can thus do most of the work of writing it. */
#ifndef GW_FORMAT_RUN_SLAB_H
#define GW_FORMAT_RUN_SLAB_H

#include "format/run_chunk.h"
#include "format/schema.h"

typedef struct gw_slab {
    gw_kind kind;
    size_t count;
    gw_packed_chunk columns[GW_MAX_COLUMNS];
} gw_slab;

/* Collects the rows of one slab after another. */
typedef struct gw_slab_maker gw_slab_maker;
gw_slab_maker *gw_slab_maker_new(gw_kind kind);
void gw_slab_maker_free(gw_slab_maker *maker); /* accepts NULL */
void gw_slab_maker_add(gw_slab_maker *maker, const int64_t *rows, size_t count);
size_t gw_slab_maker_count(const gw_slab_maker *maker);

/* Takes the maker's rows, of which there must be some, and repeats the last up to `count`. */
void gw_slab_make(gw_slab_maker *maker, size_t count, gw_slab *slab);
void gw_slab_free(gw_slab *slab);

/* The caller frees both. */
gw_chunk *gw_slab_column(const gw_slab *slab, size_t column);
int64_t *gw_slab_rows(const gw_slab *slab);

/* Bytes that a value takes in the file. */
static inline size_t gw_run_width(const gw_column *column)
{
    gw_type type = column->type;
    return type == GW_TYPE_INT32 || type == GW_TYPE_ENUM || type == GW_TYPE_TEXT ? 4 : 8;
}

#endif
