/* Finds and decodes the sound blocks of some traces. It never fails: what is cut, damaged or
 * unreadable is left out and marked in its trace. It holds one descriptor at most. */
#ifndef GW_MERGE_READER_H
#define GW_MERGE_READER_H

#include "format/gwt.h"
#include "merge/trace.h"

typedef struct {
    gw_trace *trace;
    int64_t offset; /* of its header */
    gw_gwt_block header;
} gw_block;

typedef GW_VEC(gw_block) gw_blocks;

/* For one thread at a time. Blocks are in the order of the traces, and of the bytes in each. */
typedef struct {
    gw_blocks blocks[GW_KIND_COUNT], string_blocks;
    gw_gwt_decoder *decoder;
    const gw_trace *open_trace;
    int descriptor;
    struct {
        uint8_t *bytes;
        size_t capacity;
        int64_t offset, size;
    } window; /* onto the open trace */
} gw_reader;

void gw_reader_open(gw_reader *reader, gw_trace *traces, size_t count);
void gw_reader_close(gw_reader *reader);

/* Fills `rows`, which has room for the block's. False if it is damaged. */
bool gw_reader_rows(gw_reader *reader, const gw_block *block, int64_t *rows);

/* Calls `visit` with each row of a kind, as it is in its file. */
void gw_reader_visit(gw_reader *reader, gw_kind kind,
                     void (*visit)(void *context, gw_trace *trace, const void *row), void *context);

/* A block's texts, one after another and valid until the reader's next use; NULL if damaged. */
const char *gw_reader_texts(gw_reader *reader, const gw_block *block);

/* A copy of the text with that number, for a reader of one trace; or NULL. */
char *gw_reader_find_text(gw_reader *reader, int64_t number);

/* Any other stamp is treated as unknown, so that sums of a few cannot overflow. It allows times
 * since 1970 until the year 2079. */
static inline bool gw_stamp_is_sound(int64_t stamp)
{
    return stamp > -(INT64_C(1) << 58) && stamp < INT64_C(3) << 60;
}

#endif
