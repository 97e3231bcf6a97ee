/* Allocation for the commands: when memory runs out they say so and exit with status 1.
 * Not for wrapper/, which must never end the program that it lives in. */
#ifndef GW_BASE_MEMORY_H
#define GW_BASE_MEMORY_H

#include <stddef.h>

#include "base/error.h"
#include "base/map.h"

#define GW_NEVER_NULL __attribute__((returns_nonnull))

_Noreturn void gw_out_of_memory(void);

/* Zeroed room for `count` items. Release with free(), like everything from this header. */
void *gw_allocate(size_t count, size_t size) GW_NEVER_NULL;
void *gw_reallocate(void *items, size_t count, size_t size) GW_NEVER_NULL;
char *gw_copy_text(const char *text) GW_NEVER_NULL;
char *gw_format(const char *format, ...) GW_PRINTF(1, 2) GW_NEVER_NULL;

/* gw_map_put() that cannot fail. */
void gw_map_set(gw_map *map, uint64_t key, int64_t value);

/* Adds to the key's sum, which starts at 0, and returns that. */
static inline int64_t gw_add_to_sum(gw_map *sums, uint64_t key, int64_t amount)
{
    int64_t sum = gw_known_or(gw_map_get(sums, key), 0) + amount;
    gw_map_set(sums, key, sum);
    return sum;
}

/* Numbers keys from 0 in the order in which they first come up, as an index to an array. */
size_t gw_map_number(gw_map *map, uint64_t key);

#endif
