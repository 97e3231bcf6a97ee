#include "merge/outbox.h"

enum {
    PARCEL_SIZE = 1 << 19
};

void gw_outbox_put(gw_outbox *outbox, const gw_parcel *parcel)
{
    if (!outbox->scratch)
        outbox->scratch = gw_scratch_new();
    gw_scratch_append(outbox->scratch, &parcel->size, sizeof parcel->size);
    outbox->end =
        gw_scratch_append(outbox->scratch, parcel->bytes, parcel->size) + (int64_t)parcel->size;
}

gw_parcel *gw_outbox_item(gw_outbox *outbox)
{
    if (outbox->open.size >= PARCEL_SIZE) {
        gw_outbox_put(outbox, &outbox->open);
        outbox->open.size = 0;
    }
    return &outbox->open;
}

bool gw_outbox_take(gw_outbox *outbox, gw_parcel *parcel)
{
    if (outbox->taken == outbox->end) {
        *parcel = outbox->open;
        parcel->arrived = true;
        gw_scratch_free(outbox->scratch);
        *outbox = (gw_outbox){0};
        return parcel->size > 0;
    }
    *parcel = (gw_parcel){.arrived = true};
    gw_scratch_read(outbox->scratch, outbox->taken, &parcel->size, sizeof parcel->size);
    outbox->taken += (int64_t)sizeof parcel->size;
    parcel->bytes = gw_reallocate(NULL, parcel->size, 1);
    gw_scratch_read(outbox->scratch, outbox->taken, parcel->bytes, parcel->size);
    outbox->taken += (int64_t)parcel->size;
    return true;
}
