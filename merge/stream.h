/* One kind's rows from a reader's traces, in order of time. Only blocks whose times overlap are in
 * memory at once, and a few that are decoded ahead. Rows come with `rank`, `process` and a kernel's
 * `kind` filled in, texts numbered as in the run, and stamps aligned if their trace has its clock
 * model. */
#ifndef GW_MERGE_STREAM_H
#define GW_MERGE_STREAM_H

#include "merge/reader.h"

typedef struct gw_stream_block gw_stream_block;

typedef struct {
    const void *row; /* the current one, valid until the stream moves on; NULL at the end */
    int64_t time;    /* its place in the order; INT64_MAX at the end */

    gw_reader *reader;
    gw_kind kind;
    size_t width, held_rows;
    int64_t rival_time;                 /* no other block has a row before it */
    gw_stream_block *blocks;            /* by the time at which they are needed */
    size_t block_count, loaded, joined; /* the last two count from its beginning */
    GW_VEC(gw_stream_block *) heap;
} gw_stream;

void gw_stream_open(gw_stream *stream, gw_reader *reader, gw_kind kind);
void gw_stream_next(gw_stream *stream);
void gw_stream_close(gw_stream *stream);

/* Makes a trace's own rows what a stream would hand out. */
void gw_stream_translate(const gw_trace *trace, gw_kind kind, int64_t *rows, size_t count);

#endif
