/* Bytes on their way between two processes of one program. The same calls pack a parcel and unpack
 * it, so each message is described once. */
#ifndef GW_TEAM_PARCEL_H
#define GW_TEAM_PARCEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

/* Start one as {0}, to pack it; free its `bytes`. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool arrived; /* so it is unpacked */
    size_t unpacked;
} gw_parcel;

/* Copies `size` bytes from `data` into the parcel or, if it has arrived, the other way. */
void gw_carry_bytes(gw_parcel *parcel, void *data, size_t size);

#define gw_carry(parcel, value) gw_carry_bytes(parcel, value, sizeof *(value))

/* Returns `items` or, if the parcel has arrived, a new array without regard to `items`. */
void *gw_carry_array(gw_parcel *parcel, void *items, size_t count, size_t size);

/* What arrives takes the place of a vector that must be empty. */
#define gw_carry_vector(parcel, vector)                                                        \
    do {                                                                                       \
        gw_carry(parcel, &(vector)->count);                                                    \
        (vector)->items =                                                                      \
            gw_carry_array(parcel, (vector)->items, (vector)->count, sizeof *(vector)->items); \
        if ((parcel)->arrived)                                                                 \
            (vector)->capacity = (vector)->count;                                              \
    } while (0)

/* A text or NULL. What arrives is the caller's to free. */
void gw_carry_text(gw_parcel *parcel, char **text);

#endif
