/* The .gwt codec: rows to checksummed blocks of bytes and back. It does no I/O, never exits, and is
 * safe for wrapper/. docs/trace-format.md gives the byte layout.
 *
 * A file is a header and then blocks. Each block stands alone, except that text columns hold
 * numbers which blocks of strings define, before or after their use. */
#ifndef GW_FORMAT_GWT_H
#define GW_FORMAT_GWT_H

#include "base/error.h"
#include "format/schema.h"

enum {
    GW_GWT_VERSION = 2,
    GW_GWT_HEADER_SIZE = 16,
    GW_GWT_BLOCK_HEADER_SIZE = 48,
    GW_GWT_STRINGS = 0xffff, /* the `kind` of a block of strings */
    /* Limits, which a reader checks before it allocates. */
    GW_GWT_MAX_ROWS = 16384,
    GW_GWT_MAX_PAYLOAD = 16 << 20,
    GW_GWT_MAX_TEXT = 1 << 16, /* longer texts are cut */
    GW_GWT_MAX_STRINGS = 1 << 24,
};

void gw_gwt_header_write(uint8_t header[GW_GWT_HEADER_SIZE]);

/* The file's format version, or 0 if these bytes do not begin a .gwt. */
uint32_t gw_gwt_header_version(const uint8_t header[GW_GWT_HEADER_SIZE]);

typedef struct {
    const uint8_t *bytes;
    size_t size;
} gw_bytes;

typedef struct {
    uint32_t kind; /* a gw_kind, GW_GWT_STRINGS, or one to skip */
    uint32_t columns, rows;
    uint32_t raw_size, stored_size; /* of the payload, which follows the header */
    int64_t first, last; /* range of the ordering column, or of the strings' numbers; or GW_NULL */
} gw_gwt_block;

/* For one thread at a time. NULL when memory runs out. */
typedef struct gw_gwt_encoder gw_gwt_encoder;
gw_gwt_encoder *gw_gwt_encoder_new(void);
void gw_gwt_encoder_free(gw_gwt_encoder *encoder);

/* Makes one whole block of 1 to GW_GWT_MAX_ROWS rows. It is valid until the encoder's next use. */
gw_status gw_gwt_encode_rows(gw_gwt_encoder *encoder, gw_kind kind, const void *rows, size_t count,
                             gw_bytes *block);

/* A code for each row, as gwt_codes.h makes them; or no data, for a column that is null. */
typedef struct {
    gw_coding coding;
    gw_bytes data;
} gw_gwt_coded_column;

/* The same as gw_gwt_encode_rows(), with each of the kind's columns coded already, and with less
 * care for size than for speed. Of `header`, the kind, the rows and the range count. */
gw_status gw_gwt_encode_columns(gw_gwt_encoder *encoder, gw_gwt_block header,
                                const gw_gwt_coded_column *columns, gw_bytes *block);

/* Makes one block that defines `texts`, numbered from `first`, or as many of them as fit: `taken`.
 */
gw_status gw_gwt_encode_strings(gw_gwt_encoder *encoder, int64_t first, char *const *texts,
                                size_t count, gw_bytes *block, size_t *taken);

/* False unless the bytes are a sound block header within the limits. After damage, a reader finds
 * the next block by trying each later offset. */
bool gw_gwt_block_parse(const uint8_t header[GW_GWT_BLOCK_HEADER_SIZE], gw_gwt_block *block);

/* For one thread at a time. NULL when memory runs out. */
typedef struct gw_gwt_decoder gw_gwt_decoder;
gw_gwt_decoder *gw_gwt_decoder_new(void);
void gw_gwt_decoder_free(gw_gwt_decoder *decoder);

/* Fills `rows`, which has room for block->rows of a known kind. Columns that the block lacks are
 * null, and those that this release lacks are skipped. Fails if the payload is damaged. */
gw_status gw_gwt_decode_rows(gw_gwt_decoder *decoder, const gw_gwt_block *block,
                             const uint8_t *payload, void *rows);

/* Points `texts` at block->rows NUL-terminated texts, one after another and numbered from
 * block->first. They are valid until the decoder's next use. */
gw_status gw_gwt_decode_strings(gw_gwt_decoder *decoder, const gw_gwt_block *block,
                                const uint8_t *payload, const char **texts);

#endif
