/* Gathers a process's rows into blocks, and has them written. For the writer's thread. */
#ifndef GW_WRAPPER_CORE_TRACE_H
#define GW_WRAPPER_CORE_TRACE_H

#include "wrapper/core/identity.h"
#include "wrapper/core/packed.h"

/* Starts afresh; in a forked child the parent's trace is left untouched. False when memory runs
 * out. A flush drains the buffers into `take`, which must pass the rows on to gw_trace_add(). */
bool gw_trace_start(void (*take)(gw_kind kind, const void *row));

void gw_trace_set_identity(const gw_identity *identity);

/* Takes a copy of the row, and writes a block if that fills one. */
void gw_trace_add(gw_kind kind, const void *row);

/* The same for one or more packed rows. Returns the last operation among them, or NULL. */
const gw_packed_operation *gw_trace_add_packed(gw_packed_rows *packed);

/* Writes all that has been added. `urgent` also notes losses that would otherwise wait for more. */
void gw_trace_flush(bool urgent);

/* Flushes and closes, and prints how much was lost. */
void gw_trace_close(void);

/* The bytes on disk. */
int64_t gw_trace_size(void);

/* When the latest work that was added took place; polling is no work. GW_NULL before any. */
int64_t gw_trace_last_work(void);

typedef struct {
    int64_t last_work; /* as of the last flush */
    int64_t files;     /* begun so far */
} gw_trace_state;

/* For any thread. */
gw_trace_state gw_trace_progress(void);

#endif
