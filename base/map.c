#include "base/map.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

uint64_t gw_hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = gw_hash_mix(hash, le64toh(word));
    }
    return hash;
}

static size_t home_of(const gw_map *map, uint64_t key)
{
    return gw_hash_mix(0, key) & (map->capacity - 1);
}

/* The key's slot, or the free one where it belongs. */
static gw_map_slot *find(const gw_map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].value != GW_NULL && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static bool grow(gw_map *map)
{
    gw_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < larger.capacity; i++)
        larger.slots[i].value = GW_NULL;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value != GW_NULL)
            *find(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

int64_t gw_map_get(const gw_map *map, uint64_t key)
{
    return map->count ? find(map, key)->value : GW_NULL;
}

bool gw_map_put(gw_map *map, uint64_t key, int64_t value)
{
    if (map->count >= map->capacity / 4 * 3 && !grow(map))
        return false;
    gw_map_slot *slot = find(map, key);
    map->count += slot->value == GW_NULL;
    *slot = (gw_map_slot){key, value};
    return true;
}

void gw_map_remove(gw_map *map, uint64_t key)
{
    if (gw_map_get(map, key) == GW_NULL)
        return;
    /* Later entries of the run move back into the hole, unless that is before their home. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value != GW_NULL; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = GW_NULL;
    map->count--;
}

void gw_map_free(gw_map *map)
{
    free(map->slots);
    *map = (gw_map){0};
}

void gw_map_free_pointers(gw_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free((void *)(intptr_t)gw_known_or(map->slots[i].value, 0));
    gw_map_free(map);
}
