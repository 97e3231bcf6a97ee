/* Finished rows on their way from a member to the leader. Those that will fill a chunk of the run
 * file are compressed by the member; only the ends of each table travel as they are. */
#ifndef GW_MERGE_SHIPMENT_H
#define GW_MERGE_SHIPMENT_H

#include "format/run_slab.h"
#include "team/parcel.h"

typedef struct gw_shipment gw_shipment;

/* `first_rows` says where the rows of each kind are expected to begin in their table. A wrong
 * expectation only costs the leader time. */
gw_shipment *gw_shipment_new(gw_parcel *parcel, const int64_t first_rows[GW_KIND_COUNT]);
void gw_shipment_add(gw_shipment *shipment, gw_kind kind, const int64_t *rows, size_t count);

/* Packs what is left, and frees the shipment. */
void gw_shipment_finish(gw_shipment *shipment);

/* A piece of a shipment. */
typedef struct {
    gw_kind kind;
    size_t count;
    int64_t *rows; /* NULL while they are only in `slab` */
    gw_slab slab;
} gw_load;

/* The next piece of a shipment that has arrived; false at its end. */
bool gw_load_take(gw_parcel *parcel, gw_load *load);

/* Its `rows`, which are unpacked if need be. */
int64_t *gw_load_rows(gw_load *load);
void gw_load_free(gw_load *load);

#endif
