/* Records sorted into bins and set aside, so that one bin at a time can be taken into memory.
 * They come back in no particular order. Fill the bins, hand them over, and then read them. */
#ifndef GW_MERGE_BINS_H
#define GW_MERGE_BINS_H

#include <stdbool.h>

#include "merge/deltas.h"

typedef struct gw_bins gw_bins;

/* A writer's latest records for one bin. */
typedef struct {
    uint8_t *at, *end;
    uint8_t *piece;
    uint64_t previous[];
} gw_open_bin;

/* For one thread at a time. */
typedef struct gw_bin_writer {
    gw_bins *bins;
    struct gw_bin_writer *next_idle;
    gw_open_bin *open[];
} gw_bin_writer;

gw_bins *gw_bins_new(size_t count, size_t record_size);
void gw_bins_free(gw_bins *bins); /* accepts NULL */

/* Both may be called from several threads. */
gw_bin_writer *gw_bins_borrow_writer(gw_bins *bins);
void gw_bins_return_writer(gw_bin_writer *writer);

gw_open_bin *gw_bins_make_room(gw_bin_writer *writer, size_t bin);

static inline void gw_bins_add(gw_bin_writer *writer, size_t bin, const void *record, size_t size)
{
    gw_open_bin *open = writer->open[bin];
    if (!open || open->at > open->end)
        open = gw_bins_make_room(writer, bin);
    open->at = gw_deltas_put(open->at, open->previous, record, size);
}

/* Called by the whole team, once the writers are back. Each bin goes to the member that `owners`
 * names for it. */
void gw_bins_hand_over(gw_bins *bins, const int *owners);

/* Gives `take` one piece after another: some records, for gw_deltas_get(). Several threads may read
 * at once. */
void gw_bins_read(gw_bins *bins, size_t bin,
                  void (*take)(void *context, const uint8_t *at, const uint8_t *end),
                  void *context);

#endif
