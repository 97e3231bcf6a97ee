#include "team/parcel.h"

#include <string.h>

#include "base/log.h"

void gw_carry_bytes(gw_parcel *parcel, void *data, size_t size)
{
    if (!size)
        return;
    if (parcel->arrived) {
        if (size > parcel->size - parcel->unpacked) {
            gw_log("a message is too short; run the same gpuwrap-merge on every node");
            exit(GW_FAILED);
        }
        memcpy(data, parcel->bytes + parcel->unpacked, size);
        parcel->unpacked += size;
        return;
    }
    if (size > parcel->capacity - parcel->size) {
        parcel->capacity = parcel->size + parcel->size / 2 + size;
        parcel->bytes = gw_reallocate(parcel->bytes, parcel->capacity, 1);
    }
    memcpy(parcel->bytes + parcel->size, data, size);
    parcel->size += size;
}

void *gw_carry_array(gw_parcel *parcel, void *items, size_t count, size_t size)
{
    if (parcel->arrived)
        items = count ? gw_reallocate(NULL, count, size) : NULL;
    gw_carry_bytes(parcel, items, count * size);
    return items;
}

void gw_carry_text(gw_parcel *parcel, char **text)
{
    size_t size = !parcel->arrived && *text ? strlen(*text) + 1 : 0;
    gw_carry(parcel, &size);
    *text = gw_carry_array(parcel, *text, size, 1);
}
