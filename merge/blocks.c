#include "merge/blocks.h"

/* A block's header gives only the range of its rows' starts. But a row is written once it has
 * ended, and so has ended by the next heartbeat in the file. */
static void drop_unwanted(gw_blocks *all, const size_t *earlier, const gw_wanted_blocks *wanted)
{
    const gw_blocks *beats = &all[GW_HEARTBEATS], *operations = &all[GW_OPERATIONS];
    int64_t opens = GW_NULL;
    if (wanted->opening && operations->count > earlier[GW_OPERATIONS])
        opens = operations->items[earlier[GW_OPERATIONS]].header.first;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        gw_blocks *blocks = &all[kind];
        if (!gw_kind_is_event(kind))
            continue;
        size_t kept = earlier[kind], beat = earlier[GW_HEARTBEATS];
        for (size_t i = kept; i < blocks->count; i++) {
            const gw_block *block = &blocks->items[i];
            while (beat < beats->count && beats->items[beat].offset < block->offset)
                beat++;
            int64_t first = block->header.first, ended = INT64_MAX - 1;
            if (beat < beats->count)
                ended = gw_max(beats->items[beat].header.last, block->header.last);
            if ((first < wanted->to && ended >= wanted->from) ||
                (gw_stamp_is_sound(opens) && first < opens + wanted->opening && ended >= opens))
                blocks->items[kept++] = *block;
        }
        blocks->count = kept;
    }
}

void gw_blocks_choose(gw_blocks *all, const size_t *earlier, const gw_wanted_blocks *wanted)
{
    if (wanted->is_part)
        drop_unwanted(all, earlier, wanted);
    gw_block *operations = all[GW_OPERATIONS].items;
    for (size_t i = earlier[GW_OPERATIONS] + 1; i < all[GW_OPERATIONS].count; i++)
        operations[i].first_row = operations[i - 1].first_row + operations[i - 1].header.rows;
}
