/* How a value becomes a code in a .gwt, and the code bytes. */
#ifndef GW_FORMAT_GWT_CODES_H
#define GW_FORMAT_GWT_CODES_H

#include "base/number.h"

enum {
    GW_VARINT_MAX = 10
};

static inline uint8_t *gw_put_varint(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at = (uint8_t)number;
    return at + 1;
}

static inline uint64_t gw_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

/* 0 for null, or else the zigzag of the difference, plus one. The one difference for which that
 * overflows borrows the code of the difference that would lead to GW_NULL. */
static inline uint64_t gw_gwt_code(int64_t value, int64_t base)
{
    if (value == GW_NULL)
        return 0;
    uint64_t code = gw_zigzag((uint64_t)value - (uint64_t)base) + 1;
    return code ? code : gw_zigzag((uint64_t)GW_NULL - (uint64_t)base) + 1;
}

/* The inverse, for a code other than 0. */
static inline int64_t gw_gwt_value(uint64_t code, int64_t base)
{
    code--;
    int64_t value = (int64_t)((uint64_t)base + (code >> 1 ^ (0 - (code & 1))));
    return value == GW_NULL ? base ^ GW_NULL : value;
}

#endif
