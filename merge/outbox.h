/* Parcels that wait their turn, first in and first out, in bounded memory. */
#ifndef GW_MERGE_OUTBOX_H
#define GW_MERGE_OUTBOX_H

#include "merge/scratch.h"
#include "team/parcel.h"

/* Start one as {0}. For one thread at a time. */
typedef struct {
    gw_scratch *scratch;
    int64_t taken, end;
    gw_parcel open; /* comes last */
} gw_outbox;

/* The parcel to pack the next item into. An item stays whole, and may share its parcel. */
gw_parcel *gw_outbox_item(gw_outbox *outbox);

/* Adds a copy of a parcel, which may be empty. Not for an outbox that is given items. */
void gw_outbox_put(gw_outbox *outbox, const gw_parcel *parcel);

/* The oldest parcel, as one that has arrived. False if there is none; the outbox is then freed. */
bool gw_outbox_take(gw_outbox *outbox, gw_parcel *parcel);

#endif
