/* File and block headers, and the parts that encoder and decoder share. */
#include "format/gwt.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "format/gwt_private.h"

static const uint8_t file_magic[8] = {0x89, 'G', 'W', 'T', '\r', '\n', 0x1a, '\n'};
static const uint8_t block_magic[4] = {0xb7, 'G', 'W', 'B'};

/* Offsets in a block's header. */
enum {
    AT_KIND = 4,
    AT_COLUMNS = 6,
    AT_ROWS = 8,
    AT_RAW_SIZE = 12,
    AT_STORED_SIZE = 16,
    AT_FIRST = 24,
    AT_LAST = 32,
    AT_CHECKSUM = 40,
};

enum {
    ZERO_CELL = GW_MAX_COLUMNS
};

static void put_number(uint8_t *bytes, size_t size, uint64_t number)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
}

static uint64_t get_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

void gw_gwt_header_write(uint8_t header[GW_GWT_HEADER_SIZE])
{
    memcpy(header, file_magic, sizeof file_magic);
    put_number(header + sizeof file_magic, 8, GW_GWT_VERSION);
}

uint32_t gw_gwt_header_version(const uint8_t header[GW_GWT_HEADER_SIZE])
{
    if (memcmp(header, file_magic, sizeof file_magic) != 0)
        return 0;
    return (uint32_t)get_number(header + sizeof file_magic, 4);
}

void gw_gwt_block_write(uint8_t header[GW_GWT_BLOCK_HEADER_SIZE], const gw_gwt_block *block)
{
    memset(header, 0, GW_GWT_BLOCK_HEADER_SIZE);
    memcpy(header, block_magic, sizeof block_magic);
    put_number(header + AT_KIND, 2, block->kind);
    put_number(header + AT_COLUMNS, 2, block->columns);
    put_number(header + AT_ROWS, 4, block->rows);
    put_number(header + AT_RAW_SIZE, 4, block->raw_size);
    put_number(header + AT_STORED_SIZE, 4, block->stored_size);
    put_number(header + AT_FIRST, 8, (uint64_t)block->first);
    put_number(header + AT_LAST, 8, (uint64_t)block->last);
    put_number(header + AT_CHECKSUM, 8, gw_hash_bytes(header, AT_CHECKSUM));
}

static bool is_within_limits(const gw_gwt_block *block)
{
    if (block->rows == 0 || block->rows > GW_GWT_MAX_ROWS || block->raw_size > GW_GWT_MAX_PAYLOAD ||
        block->stored_size > GW_GWT_MAX_PAYLOAD || block->first > block->last)
        return false;
    return block->kind != GW_GWT_STRINGS ||
           (block->first >= 0 && block->last < GW_GWT_MAX_STRINGS &&
            block->last - block->first + 1 == block->rows);
}

bool gw_gwt_block_parse(const uint8_t header[GW_GWT_BLOCK_HEADER_SIZE], gw_gwt_block *block)
{
    if (memcmp(header, block_magic, sizeof block_magic) != 0 ||
        get_number(header + AT_CHECKSUM, 8) != gw_hash_bytes(header, AT_CHECKSUM))
        return false;
    gw_gwt_block parsed = {
        .kind = (uint32_t)get_number(header + AT_KIND, 2),
        .columns = (uint32_t)get_number(header + AT_COLUMNS, 2),
        .rows = (uint32_t)get_number(header + AT_ROWS, 4),
        .raw_size = (uint32_t)get_number(header + AT_RAW_SIZE, 4),
        .stored_size = (uint32_t)get_number(header + AT_STORED_SIZE, 4),
        .first = (int64_t)get_number(header + AT_FIRST, 8),
        .last = (int64_t)get_number(header + AT_LAST, 8),
    };
    if (!is_within_limits(&parsed))
        return false;
    *block = parsed;
    return true;
}

bool gw_gwt_scratch_reserve(gw_gwt_scratch *scratch, size_t size)
{
    if (scratch->bytes && size <= scratch->capacity)
        return true;
    free(scratch->bytes);
    scratch->capacity = size + size / 2 + 1;
    scratch->bytes = malloc(scratch->capacity);
    return scratch->bytes != NULL;
}

void gw_gwt_plan_start(gw_gwt_plan *plan, gw_kind kind)
{
    int time_column = gw_schema_time_column(kind);
    plan->series_count = 0;
    plan->time_cell = time_column < 0 ? ZERO_CELL : (uint32_t)time_column;
    plan->key_cell = ZERO_CELL;
    plan->cells_used = ZERO_CELL + 1;
    memset(plan->history, 0, plan->cells_used * sizeof *plan->history);
}

void gw_gwt_plan_constant(gw_gwt_plan *plan, size_t column, int64_t value)
{
    plan->history[column] = gw_known_or(value, 0);
}

gw_gwt_series *gw_gwt_plan_series(gw_gwt_plan *plan, size_t column, gw_coding coding)
{
    uint32_t own = (uint32_t)column;
    gw_gwt_series *series = &plan->series[plan->series_count++];
    *series = (gw_gwt_series){.column = own, .base = ZERO_CELL, .store = own};
    switch (coding) {
    case GW_CODING_DELTA:
        series->base = own;
        break;
    case GW_CODING_AFTER_END:
        series->base = own + 1;
        break;
    case GW_CODING_AFTER_START:
        series->base = plan->time_cell;
        break;
    case GW_CODING_KEY:
        plan->key_cell = own;
        break;
    case GW_CODING_BY_KEY:
        series->base = series->store = plan->cells_used;
        series->key_mask = GW_GWT_KEY_SLOTS - 1;
        memset(plan->history + plan->cells_used, 0, GW_GWT_KEY_SLOTS * sizeof *plan->history);
        plan->cells_used += GW_GWT_KEY_SLOTS;
        break;
    default:
        break;
    }
    return series;
}
