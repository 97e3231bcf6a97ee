/* A column's chunk as HDF5's shuffle, deflate and Fletcher-32 filters store it. Done outside HDF5,
 * which would use one core. `width` is 4 or 8 bytes; at 4, GW_NULL and what does not fit become
 * INT32_MIN. */
#ifndef GW_FORMAT_RUN_CHUNK_H
#define GW_FORMAT_RUN_CHUNK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GW_CHUNK_ROWS = 16384,
    GW_CHUNK_LEVEL = 1,
    GW_CHUNK_MAX_SIZE = GW_CHUNK_ROWS * 9,
};

typedef struct {
    uint8_t *bytes; /* to free */
    size_t size;
} gw_packed_chunk;

/* `count` is at most GW_CHUNK_ROWS. */
gw_packed_chunk gw_chunk_pack(const int64_t *values, size_t count, size_t width);

/* False unless the chunk is sound and holds exactly `count` values. Deflate's own checksum
 * tells, so the chunk need not have the other. */
bool gw_chunk_unpack(gw_packed_chunk chunk, size_t count, size_t width, int64_t *values);

#endif
