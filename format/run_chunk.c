#include "format/run_chunk.h"

#include "config.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include "base/memory.h"
#include "base/number.h"

enum {
    MAX_DEFLATED = GW_CHUNK_MAX_SIZE - sizeof(uint32_t)
};

#ifdef HAVE_LIBDEFLATE
static size_t deflate_bytes(const uint8_t *plain, size_t size, uint8_t *packed)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GW_CHUNK_LEVEL);
    if (!compressor)
        gw_out_of_memory();
    size = libdeflate_zlib_compress(compressor, plain, size, packed, MAX_DEFLATED);
    libdeflate_free_compressor(compressor);
    return size;
}

static bool inflate_bytes(gw_packed_chunk chunk, uint8_t *plain, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        gw_out_of_memory();
    bool sound = libdeflate_zlib_decompress(decompressor, chunk.bytes, chunk.size, plain, size,
                                            NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return sound;
}
#else
static size_t deflate_bytes(const uint8_t *plain, size_t size, uint8_t *packed)
{
    uLongf packed_size = MAX_DEFLATED;
    if (compress2(packed, &packed_size, plain, size, GW_CHUNK_LEVEL) != Z_OK)
        gw_out_of_memory();
    return packed_size;
}

static bool inflate_bytes(gw_packed_chunk chunk, uint8_t *plain, size_t size)
{
    uLongf found = size;
    return uncompress(plain, &found, chunk.bytes, chunk.size) == Z_OK && found == size;
}
#endif

/* Values are shuffled eight at a time, as a square of bytes. */
enum {
    SIDE = 8
};

/* The functions below are unrolled, and specialised for each width: they touch every byte. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED void swap_corners(uint64_t square[SIDE], unsigned size, uint64_t mask)
{
#pragma GCC unroll 8
    for (unsigned row = 0; row < SIDE; row++)
        if (!(row & size)) {
            uint64_t differing = (square[row] >> 8 * size ^ square[row + size]) & mask;
            square[row] ^= differing << 8 * size;
            square[row + size] ^= differing;
        }
}

SPECIALISED void transpose(uint64_t square[SIDE])
{
    swap_corners(square, 4, 0x00000000ffffffffU);
    swap_corners(square, 2, 0x0000ffff0000ffffU);
    swap_corners(square, 1, 0x00ff00ff00ff00ffU);
}

/* Both take `count` values, at most SIDE, and planes that lie `stride` apart. */
SPECIALISED void shuffle_square(const int64_t *values, size_t count, size_t width, uint8_t *planes,
                                size_t stride)
{
    uint64_t square[SIDE] = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        square[i] =
            (uint64_t)(width == 8 || values[i] == (int32_t)values[i] ? values[i] : INT32_MIN);
    transpose(square);
#pragma GCC unroll 8
    for (size_t byte = 0; byte < width; byte++)
        memcpy(planes + byte * stride, &(uint64_t){htole64(square[byte])}, count);
}

SPECIALISED void unshuffle_square(const uint8_t *planes, size_t stride, size_t count, size_t width,
                                  int64_t *values)
{
    uint64_t square[SIDE] = {0};
#pragma GCC unroll 8
    for (size_t byte = 0; byte < width; byte++) {
        uint64_t bytes = 0;
        memcpy(&bytes, planes + byte * stride, count);
        square[byte] = le64toh(bytes);
    }
    transpose(square);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        if (width == 8)
            values[i] = (int64_t)square[i];
        else
            values[i] = (int32_t)square[i] == INT32_MIN ? GW_NULL : (int32_t)square[i];
}

static void shuffle(const int64_t *values, size_t count, size_t width, uint8_t *planes)
{
    size_t i = 0;
    for (; count - i >= SIDE; i += SIDE)
        if (width == 8)
            shuffle_square(values + i, SIDE, 8, planes + i, count);
        else
            shuffle_square(values + i, SIDE, 4, planes + i, count);
    shuffle_square(values + i, count % SIDE, width == 8 ? 8 : 4, planes + i, count);
}

static void unshuffle(const uint8_t *planes, size_t count, size_t width, int64_t *values)
{
    size_t i = 0;
    for (; count - i >= SIDE; i += SIDE)
        if (width == 8)
            unshuffle_square(planes + i, count, SIDE, 8, values + i);
        else
            unshuffle_square(planes + i, count, SIDE, 4, values + i);
    unshuffle_square(planes + i, count, count % SIDE, width == 8 ? 8 : 4, values + i);
}

/* HDF5's form: over big-endian words, with an odd last byte as a word's high half, and with sums
 * that run from 1 to 65535 once they are above 0. */
static uint32_t fletcher32(const uint8_t *bytes, size_t size)
{
    uint64_t sum = 0, sum_of_sums = 0; /* a chunk is too short to make them overflow */
    for (size_t i = 0; i < size; i += 2) {
        sum += (unsigned)bytes[i] << 8 | (i + 1 < size ? bytes[i + 1] : 0);
        sum_of_sums += sum;
    }
    return sum ? (uint32_t)(((sum_of_sums - 1) % 0xffff + 1) << 16 | ((sum - 1) % 0xffff + 1)) : 0;
}

gw_packed_chunk gw_chunk_pack(const int64_t *values, size_t count, size_t width)
{
    uint8_t *planes = gw_reallocate(NULL, count, width);
    shuffle(values, count, width, planes);
    uint8_t *packed = gw_reallocate(NULL, GW_CHUNK_MAX_SIZE, 1);
    size_t size = deflate_bytes(planes, count * width, packed);
    free(planes);
    uint32_t checksum = htole32(fletcher32(packed, size));
    memcpy(packed + size, &checksum, sizeof checksum);
    size += sizeof checksum;
    return (gw_packed_chunk){gw_reallocate(packed, size, 1), size};
}

bool gw_chunk_unpack(gw_packed_chunk chunk, size_t count, size_t width, int64_t *values)
{
    uint8_t *planes = gw_reallocate(NULL, count, width);
    bool sound = inflate_bytes(chunk, planes, count * width);
    if (sound)
        unshuffle(planes, count, width, values);
    free(planes);
    return sound;
}
