/* A pool that numbers distinct texts from 0. Not locked. */
#ifndef GW_BASE_STRINGS_H
#define GW_BASE_STRINGS_H

#include "base/map.h"

/* Start one as {0}. Each text stays at its address until the pool is freed. */
typedef struct {
    char **texts;
    size_t count, capacity;
    gw_map numbers;
} gw_strings;

/* The number of the first `length` bytes of `text`, added if new. GW_NULL when memory runs out. */
int64_t gw_strings_add(gw_strings *pool, const char *text, size_t length);

/* The text with that number, or NULL. */
const char *gw_strings_text(const gw_strings *pool, int64_t number);

void gw_strings_free(gw_strings *pool);

#endif
