#include <stdlib.h>
#include <string.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the number of one parameter */
#include <zstd.h>

#include "format/gwt_private.h"

enum {
    LEVEL = 1,
    /* Times have short repeats by chance, which are slow to find and save little. To be quick, zstd
     * looks for a repeat only once in so many bytes. */
    QUICK_STEP = 32,
    /* A column this long gets entropy tables of its own. */
    OWN_TABLES_SIZE = 512,
    /* What ending a zstd block early can add to the output. */
    FLUSH_OVERHEAD = 32,
    CACHED_ROWS = 64, /* that fit the first-level cache, to be read column by column */
    STRINGS_PER_BLOCK_SIZE = 1 << 20,
};

struct gw_gwt_encoder {
    ZSTD_CCtx *zstd;
    gw_gwt_scratch raw, block;
    gw_gwt_plan plan;
};

gw_gwt_encoder *gw_gwt_encoder_new(void)
{
    gw_gwt_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    encoder->zstd = ZSTD_createCCtx();
    if (!encoder->zstd) {
        free(encoder);
        return NULL;
    }
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_checksumFlag, 1);
    /* Always, where a step would turn it off. A zstd that refuses this only packs less. */
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_literalCompressionMode, 1);
    return encoder;
}

void gw_gwt_encoder_free(gw_gwt_encoder *encoder)
{
    if (!encoder)
        return;
    ZSTD_freeCCtx(encoder->zstd);
    free(encoder->raw.bytes);
    free(encoder->block.bytes);
    free(encoder);
}

static gw_status out_of_memory(void)
{
    return gw_fail("out of memory while packing records");
}

/* Compresses `pieces` into one frame, and puts the header, completed with its sizes, before it. */
static gw_status pack(gw_gwt_encoder *encoder, gw_gwt_block header, const gw_bytes *pieces,
                      size_t count, bool quickly, gw_bytes *block)
{
    size_t raw_size = 0;
    for (size_t i = 0; i < count; i++)
        raw_size += pieces[i].size;
    size_t room = ZSTD_compressBound(raw_size) + count * FLUSH_OVERHEAD;
    if (!gw_gwt_scratch_reserve(&encoder->block, GW_GWT_BLOCK_HEADER_SIZE + room))
        return out_of_memory();

    ZSTD_CCtx_reset(encoder->zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_targetLength, quickly ? QUICK_STEP : 0);
    ZSTD_CCtx_setPledgedSrcSize(encoder->zstd, raw_size);
    ZSTD_outBuffer output = {encoder->block.bytes + GW_GWT_BLOCK_HEADER_SIZE, room, 0};
    for (size_t i = 0; i < count; i++) {
        ZSTD_inBuffer input = {pieces[i].bytes, pieces[i].size, 0};
        ZSTD_EndDirective then = input.size >= OWN_TABLES_SIZE ? ZSTD_e_flush : ZSTD_e_continue;
        if (i + 1 == count)
            then = ZSTD_e_end;
        size_t left = ZSTD_compressStream2(encoder->zstd, &output, &input, then);
        if (ZSTD_isError(left) || input.pos < input.size || (then == ZSTD_e_end && left > 0))
            return gw_fail("cannot pack records: %s", ZSTD_getErrorName(left));
    }
    header.raw_size = (uint32_t)raw_size;
    header.stored_size = (uint32_t)output.pos;
    gw_gwt_block_write(encoder->block.bytes, &header);
    *block = (gw_bytes){encoder->block.bytes, GW_GWT_BLOCK_HEADER_SIZE + output.pos};
    return GW_OK;
}

static int64_t first_value(const gw_schema *schema, const int64_t *values, size_t column)
{
    return schema->columns[column].coding == GW_CODING_MERGED ? GW_NULL : values[column];
}

static bool any_differs(const int64_t *column, size_t count, size_t width, int64_t value)
{
    int64_t difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        difference |= column[i * width] ^ value;
    return difference != 0;
}

/* Marks the stored columns that have more than one value. Most that do show it in the first rows.
 */
static void find_varying(const gw_schema *schema, const int64_t *values, size_t count, bool *varies)
{
    size_t width = schema->column_count;
    for (size_t first = 0; first < count; first += CACHED_ROWS) {
        size_t rows = count - first < CACHED_ROWS ? count - first : CACHED_ROWS;
        for (size_t i = 0; i < width; i++)
            if (!varies[i] && schema->columns[i].coding != GW_CODING_MERGED)
                varies[i] = any_differs(values + first * width + i, rows, width, values[i]);
    }
}

/* Gives each column that varies a series, with room for its longest codes. */
static bool plan_columns(gw_gwt_encoder *encoder, gw_kind kind, const int64_t *values, size_t count)
{
    const gw_schema *schema = &gw_schemas[kind];
    bool varies[GW_MAX_COLUMNS] = {0};
    find_varying(schema, values, count, varies);

    gw_gwt_plan *plan = &encoder->plan;
    gw_gwt_plan_start(plan, kind);
    for (size_t i = 0; i < schema->column_count; i++) {
        if (varies[i])
            gw_gwt_plan_series(plan, i, schema->columns[i].coding);
        else
            gw_gwt_plan_constant(plan, i, first_value(schema, values, i));
    }
    /* The extra cache line keeps the series from competing for the same cache sets. */
    size_t room = count * GW_VARINT_MAX + 64;
    if (!gw_gwt_scratch_reserve(&encoder->raw, plan->series_count * room))
        return false;
    for (size_t i = 0; i < plan->series_count; i++)
        plan->series[i].at = plan->series[i].end = encoder->raw.bytes + i * room;
    return true;
}

static void write_series(gw_gwt_plan *plan, const int64_t *values, size_t count, size_t width)
{
    int64_t *history = plan->history;
    const int64_t *key = &history[plan->key_cell];
    const gw_gwt_series *series_end = plan->series + plan->series_count;
    for (const int64_t *row = values; row < values + count * width; row += width) {
        for (gw_gwt_series *series = plan->series; series < series_end; series++) {
            int64_t value = row[series->column];
            int64_t *cells = history + (*key & series->key_mask);
            uint64_t code = gw_gwt_code(value, cells[series->base]);
            if (code)
                cells[series->store] = value;
            series->end = gw_put_varint(series->end, code);
        }
    }
}

static size_t write_directory(const gw_gwt_plan *plan, const gw_schema *schema,
                              const int64_t *values, uint8_t *directory)
{
    uint8_t *at = directory;
    const gw_gwt_series *series = plan->series;
    for (size_t i = 0; i < schema->column_count; i++) {
        *at++ = (uint8_t)schema->columns[i].coding;
        if (series < plan->series + plan->series_count && series->column == i) {
            at = gw_put_varint(at, (uint64_t)(series->end - series->at));
            series++;
        } else {
            at =
                gw_put_varint(gw_put_varint(at, 0), gw_gwt_code(first_value(schema, values, i), 0));
        }
    }
    return (size_t)(at - directory);
}

static gw_gwt_block describe_rows(gw_kind kind, const int64_t *values, size_t count)
{
    size_t width = gw_schemas[kind].column_count;
    gw_gwt_block header = {kind, (uint32_t)width, (uint32_t)count, 0, 0, GW_NULL, GW_NULL};
    int column = gw_schema_time_column(kind);
    for (size_t i = 0; column >= 0 && i < count; i++) {
        int64_t time = values[i * width + (size_t)column];
        if (time == GW_NULL)
            continue;
        header.first = gw_min(gw_known_or(header.first, time), time);
        header.last = gw_max(header.last, time);
    }
    return header;
}

gw_status gw_gwt_encode_rows(gw_gwt_encoder *encoder, gw_kind kind, const void *rows, size_t count,
                             gw_bytes *block)
{
    if (count == 0 || count > GW_GWT_MAX_ROWS)
        return gw_fail("a block cannot hold %zu rows", count);
    if (!plan_columns(encoder, kind, rows, count))
        return out_of_memory();
    const gw_schema *schema = &gw_schemas[kind];
    gw_gwt_plan *plan = &encoder->plan;
    write_series(plan, rows, count, schema->column_count);

    uint8_t directory[GW_MAX_COLUMNS * (2 + GW_VARINT_MAX)];
    gw_bytes pieces[1 + GW_MAX_COLUMNS];
    pieces[0] = (gw_bytes){directory, write_directory(plan, schema, rows, directory)};
    for (size_t i = 0; i < plan->series_count; i++) {
        const gw_gwt_series *series = &plan->series[i];
        pieces[1 + i] = (gw_bytes){series->at, (size_t)(series->end - series->at)};
    }
    return pack(encoder, describe_rows(kind, rows, count), pieces, 1 + plan->series_count, false,
                block);
}

/* The length of the first code if all rows have its value, and else 0. Other columns may take a
 * time for their base, and are coded as if it varied. */
static size_t measure_constant(const gw_gwt_coded_column *column, gw_type type)
{
    const uint8_t *codes = column->data.bytes;
    size_t size = column->data.size, first = 1;
    while (codes[first - 1] & 0x80)
        first++;
    if (column->coding != GW_CODING_DELTA || type == GW_TYPE_TIME)
        return 0;
    bool is_constant =
        size == first || (codes[first] == (*codes != 0) &&
                          memcmp(codes + first, codes + first + 1, size - first - 1) == 0);
    return is_constant ? first : 0;
}

gw_status gw_gwt_encode_columns(gw_gwt_encoder *encoder, gw_gwt_block header,
                                const gw_gwt_coded_column *columns, gw_bytes *block)
{
    const gw_schema *schema = &gw_schemas[header.kind];
    uint8_t directory[GW_MAX_COLUMNS * (2 + GW_VARINT_MAX)], *at = directory;
    gw_bytes pieces[1 + GW_MAX_COLUMNS];
    size_t count = 1;
    for (size_t i = 0; i < schema->column_count; i++) {
        static const gw_gwt_coded_column null = {GW_CODING_DELTA, {(const uint8_t *)"", 1}};
        const gw_gwt_coded_column *column = columns[i].data.size ? &columns[i] : &null;
        size_t constant = column == &null ? 1 : measure_constant(column, schema->columns[i].type);
        *at++ = (uint8_t)column->coding;
        at = mempcpy(gw_put_varint(at, constant ? 0 : column->data.size), column->data.bytes,
                     constant);
        if (!constant)
            pieces[count++] = column->data;
    }
    pieces[0] = (gw_bytes){directory, (size_t)(at - directory)};
    header.columns = (uint32_t)schema->column_count;
    return pack(encoder, header, pieces, count, true, block);
}

gw_status gw_gwt_encode_strings(gw_gwt_encoder *encoder, int64_t first, char *const *texts,
                                size_t count, gw_bytes *block, size_t *taken)
{
    if (count == 0 || first < 0 || first >= GW_GWT_MAX_STRINGS)
        return gw_fail("a trace holds at most %d different texts", GW_GWT_MAX_STRINGS);
    if (!gw_gwt_scratch_reserve(&encoder->raw, STRINGS_PER_BLOCK_SIZE + GW_GWT_MAX_TEXT + 1))
        return out_of_memory();

    int64_t most = gw_min(gw_min((int64_t)count, GW_GWT_MAX_ROWS), GW_GWT_MAX_STRINGS - first);
    int64_t rows = 0;
    size_t size = 0;
    for (; rows < most && size <= STRINGS_PER_BLOCK_SIZE; rows++) {
        size_t length = strnlen(texts[rows], GW_GWT_MAX_TEXT);
        memcpy(encoder->raw.bytes + size, texts[rows], length);
        size += length;
        encoder->raw.bytes[size++] = '\0';
    }
    gw_gwt_block header = {GW_GWT_STRINGS, 1, (uint32_t)rows, 0, 0, first, first + rows - 1};
    gw_status status =
        pack(encoder, header, &(gw_bytes){encoder->raw.bytes, size}, 1, false, block);
    if (status == GW_OK)
        *taken = (size_t)rows;
    return status;
}
