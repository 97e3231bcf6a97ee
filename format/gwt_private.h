/* What the two halves of the .gwt codec share. Private to format/gwt*.c.
 *
 * A block of rows unpacks to a directory and then the columns' data. A directory entry is the
 * coding (a byte) and the data's size (a varint). Size 0 marks a column with a single value, whose
 * code follows at once. Data is one varint code for each row. */
#ifndef GW_FORMAT_GWT_PRIVATE_H
#define GW_FORMAT_GWT_PRIVATE_H

#include "format/gwt.h"
#include "format/gwt_codes.h"

enum {
    GW_GWT_KEY_SLOTS = 1024, /* keys that are equal modulo this share their last values */
};

void gw_gwt_block_write(uint8_t header[GW_GWT_BLOCK_HEADER_SIZE], const gw_gwt_block *block);

/* Makes sure of `size` bytes, without keeping the contents. False when memory runs out. */
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} gw_gwt_scratch;
bool gw_gwt_scratch_reserve(gw_gwt_scratch *scratch, size_t size);

/* A column whose values vary. Every coding reads one cell of the history and writes one, so the
 * loops over rows need not branch on it. */
typedef struct {
    uint8_t *at, *end; /* its data */
    uint32_t column;
    uint32_t base, store; /* cells of the history */
    uint32_t key_mask;    /* 0 unless the key picks among the cells from there on */
} gw_gwt_series;

/* The columns of one block, and the earlier values that their codings refer to: each column's last
 * known one, a zero, and a stretch for each BY_KEY column. */
typedef struct {
    gw_gwt_series series[GW_MAX_COLUMNS];
    size_t series_count;
    uint32_t time_cell, key_cell, cells_used;
    int64_t history[GW_MAX_COLUMNS + 1 + GW_MAX_COLUMNS * GW_GWT_KEY_SLOTS];
} gw_gwt_plan;

/* Start, then add the columns in order. */
void gw_gwt_plan_start(gw_gwt_plan *plan, gw_kind kind);
void gw_gwt_plan_constant(gw_gwt_plan *plan, size_t column, int64_t value);
gw_gwt_series *gw_gwt_plan_series(gw_gwt_plan *plan, size_t column, gw_coding coding);

#endif
