/* gw_strings_add() that cannot fail, on base/memory.h and so not for wrapper/. */
#ifndef GW_BASE_INTERN_H
#define GW_BASE_INTERN_H

#include "base/memory.h"
#include "base/strings.h"

/* The number of the first `length` bytes of `text`, added if new; GW_NULL only for NULL. */
static inline int64_t gw_intern(gw_strings *pool, const char *text, size_t length)
{
    if (!text)
        return GW_NULL;
    int64_t number = gw_strings_add(pool, text, length);
    if (number == GW_NULL)
        gw_out_of_memory();
    return number;
}

#endif
