/* A gw_map whose values are pointers. */
#ifndef GW_WRAPPER_CUDA_POINTER_MAP_H
#define GW_WRAPPER_CUDA_POINTER_MAP_H

#include "base/map.h"

/* NULL if the key is not there. */
static inline void *gw_map_get_pointer(const gw_map *map, uint64_t key)
{
    return (void *)(intptr_t)gw_known_or(gw_map_get(map, key), 0);
}

static inline bool gw_map_put_pointer(gw_map *map, uint64_t key, void *pointer)
{
    return gw_map_put(map, key, (intptr_t)pointer);
}

#endif
