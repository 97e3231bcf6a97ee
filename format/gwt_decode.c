#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "format/gwt_private.h"

struct gw_gwt_decoder {
    ZSTD_DCtx *zstd;
    gw_gwt_scratch raw;
    gw_gwt_plan plan;
};

gw_gwt_decoder *gw_gwt_decoder_new(void)
{
    gw_gwt_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return NULL;
    decoder->zstd = ZSTD_createDCtx();
    if (!decoder->zstd) {
        free(decoder);
        return NULL;
    }
    return decoder;
}

void gw_gwt_decoder_free(gw_gwt_decoder *decoder)
{
    if (!decoder)
        return;
    ZSTD_freeDCtx(decoder->zstd);
    free(decoder->raw.bytes);
    free(decoder);
}

static gw_status damaged(const char *why)
{
    return gw_fail("a block is damaged (%s)", why);
}

static gw_status unpack(gw_gwt_decoder *decoder, const gw_gwt_block *block, const uint8_t *payload)
{
    if (block->raw_size > GW_GWT_MAX_PAYLOAD)
        return damaged("it is too large");
    if (!gw_gwt_scratch_reserve(&decoder->raw, block->raw_size))
        return gw_fail("out of memory while unpacking records");
    size_t size = ZSTD_decompressDCtx(decoder->zstd, decoder->raw.bytes, block->raw_size, payload,
                                      block->stored_size);
    if (ZSTD_isError(size))
        return damaged(ZSTD_getErrorName(size));
    return size == block->raw_size ? GW_OK : damaged("it is shorter than it says");
}

/* The position after the varint, or NULL if that does not end in time. */
static inline uint8_t *get_varint(uint8_t *at, const uint8_t *end, uint64_t *number)
{
    if (at < end && *at < 0x80) {
        *number = *at;
        return at + 1;
    }
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && at < end; shift += 7) {
        sum |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            *number = sum;
            return at;
        }
    }
    return NULL;
}

/* Plans the columns that this release knows, and puts the constant ones into `model`. */
static bool read_directory(gw_gwt_decoder *decoder, const gw_gwt_block *block, int64_t *model)
{
    gw_gwt_plan *plan = &decoder->plan;
    uint8_t *at = decoder->raw.bytes;
    const uint8_t *end = at + block->raw_size;
    uint64_t sizes[GW_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < block->columns; i++) {
        uint64_t coding, size, code = 0;
        if (!(at = get_varint(at, end, &coding)) || !(at = get_varint(at, end, &size)) ||
            (size == 0 && !(at = get_varint(at, end, &code))))
            return false;
        if (i >= gw_schemas[block->kind].column_count)
            continue;
        if (size == 0) {
            model[i] = code ? gw_gwt_value(code, 0) : GW_NULL;
            gw_gwt_plan_constant(plan, i, model[i]);
        } else if (coding < GW_CODING_MERGED) {
            sizes[plan->series_count] = size;
            gw_gwt_plan_series(plan, i, (gw_coding)coding);
        } else {
            return false;
        }
    }
    for (size_t i = 0; i < plan->series_count; i++) {
        if (sizes[i] > (uint64_t)(end - at))
            return false;
        plan->series[i].at = at;
        plan->series[i].end = at += sizes[i];
    }
    return true;
}

static bool read_series(gw_gwt_plan *plan, const int64_t *model, int64_t *values, size_t count,
                        size_t width)
{
    int64_t *history = plan->history;
    const int64_t *key = &history[plan->key_cell];
    const gw_gwt_series *series_end = plan->series + plan->series_count;
    for (int64_t *row = values; row < values + count * width; row += width) {
        memcpy(row, model, width * sizeof *row);
        for (gw_gwt_series *series = plan->series; series < series_end; series++) {
            uint64_t code;
            if (!(series->at = get_varint(series->at, series->end, &code)))
                return false;
            int64_t *cells = history + (*key & series->key_mask);
            if (code)
                row[series->column] = cells[series->store] =
                    gw_gwt_value(code, cells[series->base]);
        }
    }
    for (const gw_gwt_series *series = plan->series; series < series_end; series++)
        if (series->at != series->end)
            return false;
    return true;
}

gw_status gw_gwt_decode_rows(gw_gwt_decoder *decoder, const gw_gwt_block *block,
                             const uint8_t *payload, void *rows)
{
    if (block->kind >= GW_KIND_COUNT)
        return gw_fail("a block holds records of an unknown kind, %u", block->kind);
    gw_status status = unpack(decoder, block, payload);
    if (status != GW_OK)
        return status;

    gw_kind kind = (gw_kind)block->kind;
    int64_t model[GW_MAX_COLUMNS];
    gw_row_clear(kind, model);
    gw_gwt_plan_start(&decoder->plan, kind);
    if (!read_directory(decoder, block, model))
        return damaged("its list of columns is not sound");
    if (!read_series(&decoder->plan, model, rows, block->rows, gw_schemas[kind].column_count))
        return damaged("a column does not have one value for each row");
    return GW_OK;
}

gw_status gw_gwt_decode_strings(gw_gwt_decoder *decoder, const gw_gwt_block *block,
                                const uint8_t *payload, const char **texts)
{
    gw_status status = unpack(decoder, block, payload);
    if (status != GW_OK)
        return status;

    const uint8_t *at = decoder->raw.bytes;
    const uint8_t *end = at + block->raw_size;
    for (uint32_t i = 0; i < block->rows; i++) {
        const uint8_t *nul = memchr(at, '\0', (size_t)gw_min(end - at, GW_GWT_MAX_TEXT + 1));
        if (!nul)
            return damaged("a text does not end");
        at = nul + 1;
    }
    if (at != end)
        return damaged("it holds more texts than it says");
    *texts = (const char *)decoder->raw.bytes;
    return GW_OK;
}
