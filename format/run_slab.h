/* GW_CHUNK_ROWS rows of a per-rank table, compressed as the run file stores them. A process that
 * does not have the file can thus do most of the work of writing it. */
#ifndef GW_FORMAT_RUN_SLAB_H
#define GW_FORMAT_RUN_SLAB_H

#include "format/run_chunk.h"
#include "format/run_file.h"

typedef struct {
    gw_packed_chunk columns[GW_MAX_COLUMNS];
} gw_slab;

/* Uses all cores. */
void gw_slab_pack(gw_slab *slab, gw_kind kind, const int64_t *rows);
void gw_slab_free(gw_slab *slab);

/* Arrays that the caller frees. */
int64_t *gw_slab_column(const gw_slab *slab, gw_kind kind, size_t column);
int64_t *gw_slab_rows(const gw_slab *slab, gw_kind kind);

/* As gw_run_append(). It is stored as it is if the table holds a whole number of chunks so far. */
gw_status gw_run_append_slab(gw_run *run, gw_kind kind, const gw_slab *slab);

#endif
