/* Hashing, and a hash map from 64-bit keys to 64-bit values. Not locked. */
#ifndef GW_BASE_MAP_H
#define GW_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/number.h"

/* Folds `value` into `hash`. Traces store results of both hashes, so neither may ever change. */
static inline uint64_t gw_hash_mix(uint64_t hash, uint64_t value)
{
    uint64_t mixed = hash * 0x9e3779b97f4a7c15U + value + 0x632be59bd9b4e019U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

uint64_t gw_hash_bytes(const void *bytes, size_t size);

typedef struct {
    uint64_t key;
    int64_t value; /* GW_NULL in a free slot */
} gw_map_slot;

/* Start one as {0}. */
typedef struct {
    gw_map_slot *slots;
    size_t count, capacity;
} gw_map;

/* The key's value, or GW_NULL. */
int64_t gw_map_get(const gw_map *map, uint64_t key);

/* Sets a value other than GW_NULL. False, with the map unchanged, when memory runs out. */
bool gw_map_put(gw_map *map, uint64_t key, int64_t value);

/* For a map whose values are pointers. NULL if the key is not there. */
static inline void *gw_map_get_pointer(const gw_map *map, uint64_t key)
{
    return (void *)(intptr_t)gw_known_or(gw_map_get(map, key), 0);
}

static inline bool gw_map_put_pointer(gw_map *map, uint64_t key, void *pointer)
{
    return gw_map_put(map, key, (intptr_t)pointer);
}

void gw_map_remove(gw_map *map, uint64_t key);

/* Leaves the map empty and usable. */
void gw_map_free(gw_map *map);

/* The same, and frees its values. */
void gw_map_free_pointers(gw_map *map);

#endif
