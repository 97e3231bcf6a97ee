/* Integers that may be unknown, and small arithmetic on them. */
#ifndef GW_BASE_NUMBER_H
#define GW_BASE_NUMBER_H

#include <stdint.h>

/* A value that is not known. It is never shown as 0. */
#define GW_NULL INT64_MIN

#define GW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t gw_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t gw_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, for sorting. */
static inline int gw_compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int64_t gw_known_or(int64_t value, int64_t otherwise)
{
    return value == GW_NULL ? otherwise : value;
}

#endif
