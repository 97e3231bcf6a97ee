/* Counts one communicator's messages by channel (a peer and a direction) and tag, in bounded
 * memory. Not locked.
 *
 * When there are too many counts, those longest unused are forgotten, and only the range of their
 * tags is kept for each channel. So tags that keep rising, and tags in steady use, stay exact for
 * ever. A tag that comes up inside a forgotten range cannot be counted. */
#ifndef GW_WRAPPER_MPI_TAG_COUNTS_H
#define GW_WRAPPER_MPI_TAG_COUNTS_H

#include "base/map.h"

/* Start one as {0}. */
typedef struct {
    gw_map_slot latest[8]; /* newer than the maps; unused where the value is 0 */
    gw_map recent, older, forgotten;
    bool failed; /* memory ran out, so nothing more is known */
} gw_tag_counts;

/* The number of earlier messages, or GW_NULL if it is not known. Then adds `step` to it. */
int64_t gw_tag_counts_add(gw_tag_counts *counts, uint32_t channel, int32_t tag, int step);

static inline uint64_t gw_tag_key(uint32_t channel, int32_t tag)
{
    return (uint64_t)channel << 32 | (uint32_t)tag;
}

static inline gw_map_slot *gw_tag_counts_latest(gw_tag_counts *counts, uint32_t channel,
                                                int32_t tag)
{
    return &counts->latest[(channel + 2U * (uint32_t)tag) % GW_COUNT_OF(counts->latest)];
}

/* gw_tag_counts_add() with a step of 1, and quicker for a tag that was used lately. */
static inline int64_t gw_tag_counts_next(gw_tag_counts *counts, uint32_t channel, int32_t tag)
{
    gw_map_slot *latest = gw_tag_counts_latest(counts, channel, tag);
    if (latest->key == gw_tag_key(channel, tag) && latest->value > 0 && !counts->failed)
        return latest->value++;
    return gw_tag_counts_add(counts, channel, tag, 1);
}

void gw_tag_counts_free(gw_tag_counts *counts);

#endif
