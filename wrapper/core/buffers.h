/* The threads' buffers, behind gw_record_begin() and gw_call_enter(). Each thread fills a chain of
 * chunks from one pool of fixed size, and one reader empties them. A thread that ends leaves its
 * chain to the next new one. */
#ifndef GW_WRAPPER_CORE_BUFFERS_H
#define GW_WRAPPER_CORE_BUFFERS_H

#include "wrapper/core/recorder.h"

enum {
    GW_MAX_THREADS = 1024 /* that record at one time */
};

/* Whether rows of the kind come with the program's work. The others describe the process: they are
 * few, and room is kept for them. */
static inline bool gw_kind_is_bulk(gw_kind kind)
{
    return (kind >= GW_KERNELS && kind <= GW_HEARTBEATS) ||
           (kind >= GW_REPLAYS && kind <= GW_MIGRATIONS) || kind == GW_DEPENDENCIES ||
           kind == GW_GRAPH_EDGES || (kind >= GW_FRAMES && kind <= GW_PORTS) ||
           (kind >= GW_PROXY_STEPS && kind <= GW_ISSUED);
}

/* As a sink's `kind`: `row` holds the address of a gw_packed_rows, of which it is to take some. */
#define GW_PACKED_ROWS GW_KIND_COUNT

typedef void gw_row_sink(gw_kind kind, const void *row);

/* Passes on the committed rows, each thread's in order, and returns their size in bytes. For one
 * thread at a time. */
size_t gw_buffers_drain(gw_row_sink *sink);

/* Set by the reader while it may be waiting for the disk, and so has no use for a core. */
extern atomic_bool gw_buffers_reader_is_at_disk;

/* The rows so far for which there was no room. */
int64_t gw_buffers_dropped(void);

/* Beside those, the rows of threads that had no buffer at all. */
int64_t gw_buffers_homeless(void);

/* The rows that have not been drained, roughly while threads record. Safe in a signal handler. */
int64_t gw_buffers_waiting(void);

/* Fills in `calls` and `in_mpi`. */
void gw_buffers_count(gw_progress_row *progress);

/* Passes on an open_call row for each operation that a thread waits for, or for its bare call. */
void gw_buffers_open_calls(int64_t time, gw_row_sink *sink);

/* In the child of a fork: the rows are the parent's to write. */
void gw_buffers_forget(void);

#endif
