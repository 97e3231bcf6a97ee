/* Turns packed rows into a block's codes as they come, with no whole rows in between. For the
 * writer thread. */
#ifndef GW_WRAPPER_CORE_PACKED_BLOCK_H
#define GW_WRAPPER_CORE_PACKED_BLOCK_H

#include "format/gwt.h"
#include "wrapper/core/packed.h"

enum {
    GW_PACKED_BLOCK_ROWS = 8192
};

typedef struct gw_packed_block gw_packed_block;

/* `kind` is GW_MPI_CALLS or GW_OPERATIONS. NULL when memory runs out; else for free(). */
gw_packed_block *gw_packed_block_new(gw_kind kind);

/* Takes rows up to the first that is not packed, or until either block is full. Returns the last
 * operation among them, or NULL. */
const gw_packed_operation *gw_packed_blocks_fill(gw_packed_block *calls,
                                                 gw_packed_block *operations, gw_packed_rows *rows);

size_t gw_packed_block_rows(const gw_packed_block *block);

/* When its last call ended, or its last operation was posted. */
int64_t gw_packed_block_latest(const gw_packed_block *block);

/* As gw_gwt_encode_rows(). */
gw_status gw_packed_block_encode(const gw_packed_block *block, gw_gwt_encoder *encoder,
                                 gw_bytes *bytes);

void gw_packed_block_clear(gw_packed_block *block);

#endif
