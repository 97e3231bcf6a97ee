/* A column's chunk as HDF5's shuffle, deflate and Fletcher-32 filters store it. Done outside HDF5,
 * which would use one core. `width` is 4 or 8 bytes; at 4, GW_NULL and what does not fit become
 * INT32_MIN. Plane N holds byte N of every value. */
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

/* Spreads values that lie `step` apart over planes that lie `stride` apart. */
void gw_chunk_shuffle(const int64_t *values, size_t step, size_t count, size_t width,
                      uint8_t *planes, size_t stride);

/* Takes planes of `count` bytes each, from 1 to GW_CHUNK_ROWS. */
gw_packed_chunk gw_chunk_pack(const uint8_t *planes, size_t count, size_t width);

/* An unpacked chunk, without the upper planes that hold one value throughout. */
typedef struct {
    size_t count, width;
    size_t varying; /* planes */
    int64_t base;   /* what the others give */
    uint8_t planes[];
} gw_chunk;

/* To be freed. NULL unless the chunk is sound and holds exactly `count` values. Deflate's own
 * checksum tells, so the chunk need not have the other. */
gw_chunk *gw_chunk_unpack(gw_packed_chunk packed, size_t count, size_t width);
gw_chunk *gw_chunk_of_values(const int64_t *values, size_t count);

/* Puts `count` values from `first` on into places that lie `step` apart. */
void gw_chunk_get(const gw_chunk *chunk, size_t first, size_t count, int64_t *values, size_t step);

#endif
