/* Where a trace's blocks lie, and which of them are read. */
#ifndef GW_MERGE_BLOCKS_H
#define GW_MERGE_BLOCKS_H

#include "format/gwt.h"
#include "merge/trace.h"

typedef struct gw_block {
    gw_trace *trace;
    int64_t offset;    /* of its header */
    int64_t first_row; /* of operations: among those that are read from its trace */
    gw_gwt_block header;
    uint8_t *payload; /* if it is held in memory; see merge/tail.h */
} gw_block;

typedef GW_VEC(gw_block) gw_blocks;

static inline int64_t gw_block_end(const gw_block *block)
{
    return block->offset + GW_GWT_BLOCK_HEADER_SIZE + block->header.stored_size;
}

/* Both arrays are by kind. One trace's blocks follow the `earlier` ones. Keeps the wanted ones of
 * those, and sets their `first_row`. */
void gw_blocks_choose(gw_blocks *all, const size_t *earlier, const gw_wanted_blocks *wanted);

/* Any other stamp is treated as unknown, so that sums of a few cannot overflow. It allows times
 * since 1970 until the year 2079. */
#define GW_FIRST_SOUND_STAMP (1 - (INT64_C(1) << 58))
#define GW_LAST_SOUND_STAMP ((INT64_C(3) << 60) - 1)

static inline bool gw_stamp_is_sound(int64_t stamp)
{
    return stamp >= GW_FIRST_SOUND_STAMP && stamp <= GW_LAST_SOUND_STAMP;
}

#endif
