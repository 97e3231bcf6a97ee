/* Finds and decodes the sound blocks of some traces. It never fails: what is cut, damaged or
 * unreadable is left out and marked in its trace. It holds one descriptor for each core that it
 * uses. */
#ifndef GW_MERGE_READER_H
#define GW_MERGE_READER_H

#include <sys/stat.h>

#include "merge/blocks.h"

typedef void gw_match_filler(void *context, const gw_block *block, gw_operation_row *rows);

/* For one thread at a time. Blocks are in the order of the traces, and of the bytes in each. */
typedef struct gw_reader {
    gw_blocks blocks[GW_KIND_COUNT], string_blocks;
    gw_match_filler *fill_matches; /* for its streams of operations; or NULL */
    void *fill_context;
    gw_gwt_decoder *decoder;
    const gw_trace *open_trace;
    int descriptor;
    struct {
        uint8_t *bytes;
        size_t capacity;
        int64_t offset, size;
    } window;                  /* onto the open trace */
    struct gw_reader *workers; /* readers without blocks of their own, for other cores */
    size_t worker_count;
} gw_reader;

void gw_reader_open(gw_reader *reader, gw_trace *traces, size_t count);
void gw_reader_close(gw_reader *reader);

/* Opens it on a growing file, with no blocks, and updates the trace's size. False if that fails;
 * close the reader all the same. */
bool gw_reader_enter(gw_reader *reader, gw_trace *trace, struct stat *about);

/* Moves `block` on to the first sound header, of a whole block, at or after its offset. */
bool gw_reader_find_header(gw_reader *reader, gw_block *block);

/* Gives the block its `payload`, to free, unless it has one. False if that cannot be read. */
bool gw_reader_hold(gw_reader *reader, gw_block *block);

/* Lets it decode on several cores, for a caller that has them to itself. */
void gw_reader_spread(gw_reader *reader);

/* The block's rows, which the caller frees; NULL if it is damaged. */
int64_t *gw_reader_rows(gw_reader *reader, const gw_block *block);

/* Whether blocks of that many rows in all are enough to keep its cores busy. */
bool gw_reader_has_enough(const gw_reader *reader, size_t rows);

/* Calls `work` for each index below `count`, on its cores, with a reader for that core. */
void gw_reader_share(gw_reader *reader, size_t count,
                     void (*work)(void *context, gw_reader *worker, size_t index), void *context);

/* Calls `visit` with each row of a kind, as it is in its file. */
void gw_reader_visit(gw_reader *reader, gw_kind kind,
                     void (*visit)(void *context, gw_trace *trace, const void *row), void *context);

/* A block's texts, one after another and valid until the reader's next use; NULL if damaged. */
const char *gw_reader_texts(gw_reader *reader, const gw_block *block);

/* A copy of the text with that number, for a reader of one trace; or NULL. */
char *gw_reader_find_text(gw_reader *reader, int64_t number);

#endif
