#include "format/run_chunk.h"

#include "config.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif
#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#include "base/memory.h"
#include "base/number.h"

enum {
    MAX_DEFLATED = GW_CHUNK_MAX_SIZE - sizeof(uint32_t)
};

/* On these planes, ISA-L deflates four times as fast as libdeflate, and inflates half as fast. */
#ifdef HAVE_ISAL
static size_t deflate_planes(const uint8_t *planes, size_t count, size_t width, uint8_t *packed)
{
    struct isal_zstream stream;
    isal_deflate_init(&stream);
    stream.gzip_flag = IGZIP_ZLIB;
    stream.flush = SYNC_FLUSH;
    stream.level = 2; /* as quick as 1, and three times as quick as 3 */
    stream.level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream.level_buf = gw_reallocate(NULL, stream.level_buf_size, 1);
    stream.next_in = (uint8_t *)planes;
    stream.next_out = packed;
    stream.avail_out = MAX_DEFLATED;
    /* The two low planes of times are mostly noise. Blocks of their own save a seventh. */
    const size_t blocks[] = {count, count, (width - 2) * count};
    for (size_t i = 0; i < GW_COUNT_OF(blocks); i++) {
        stream.avail_in = (uint32_t)blocks[i];
        stream.end_of_stream = i + 1 == GW_COUNT_OF(blocks);
        if (isal_deflate(&stream) != COMP_OK || stream.avail_out == 0)
            gw_out_of_memory();
    }
    free(stream.level_buf);
    return stream.total_out;
}
#else
static size_t deflate_planes(const uint8_t *planes, size_t count, size_t width, uint8_t *packed)
{
    uLongf packed_size = MAX_DEFLATED;
    if (compress2(packed, &packed_size, planes, count * width, GW_CHUNK_LEVEL) != Z_OK)
        gw_out_of_memory();
    return packed_size;
}
#endif

#ifdef HAVE_LIBDEFLATE
static bool inflate_bytes(gw_packed_chunk chunk, uint8_t *plain, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        gw_out_of_memory();
    /* It copies byte by byte near the end of its input, where a few bytes stand for whole planes.
     */
    const size_t padding = 64;
    uint8_t *padded = gw_reallocate(NULL, chunk.size + padding, 1);
    memset(mempcpy(padded, chunk.bytes, chunk.size), 0, padding);
    bool sound = libdeflate_zlib_decompress_ex(decompressor, padded, chunk.size + padding, plain,
                                               size, &(size_t){0}, NULL) == LIBDEFLATE_SUCCESS;
    free(padded);
    libdeflate_free_decompressor(decompressor);
    return sound;
}
#else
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

/* `count` is at most SIDE. */
SPECIALISED void shuffle_square(const int64_t *values, size_t step, size_t count, size_t width,
                                uint8_t *planes, size_t stride)
{
    uint64_t square[SIDE] = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i * step];
        square[i] = (uint64_t)(width == 8 || value == (int32_t)value ? value : INT32_MIN);
    }
    transpose(square);
#pragma GCC unroll 8
    for (size_t byte = 0; byte < width; byte++)
        memcpy(planes + byte * stride, &(uint64_t){htole64(square[byte])}, count);
}

void gw_chunk_shuffle(const int64_t *values, size_t step, size_t count, size_t width,
                      uint8_t *planes, size_t stride)
{
    size_t i = 0;
    for (; count - i >= SIDE; i += SIDE)
        if (width == 8)
            shuffle_square(values + i * step, step, SIDE, 8, planes + i, stride);
        else
            shuffle_square(values + i * step, step, SIDE, 4, planes + i, stride);
    if (i < count)
        shuffle_square(values + i * step, step, count % SIDE, width == 8 ? 8 : 4, planes + i,
                       stride);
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

gw_packed_chunk gw_chunk_pack(const uint8_t *planes, size_t count, size_t width)
{
    uint8_t packed[GW_CHUNK_MAX_SIZE];
    uint8_t *end = packed + deflate_planes(planes, count, width, packed);
    end = mempcpy(end, &(uint32_t){htole32(fletcher32(packed, (size_t)(end - packed)))}, 4);
    size_t size = (size_t)(end - packed);
    return (gw_packed_chunk){memcpy(gw_reallocate(NULL, size, 1), packed, size), size};
}

static gw_chunk *keep_varying(const uint8_t *planes, size_t count, size_t width)
{
    size_t varying = width;
    uint64_t base = 0;
    for (const uint8_t *plane = planes + (width - 1) * count;
         varying > 0 && memcmp(plane, plane + 1, count - 1) == 0; plane -= varying ? count : 0)
        base |= (uint64_t)*plane << 8 * --varying;
    /* Null stands for itself only where all four planes are read. */
    if (width == 4 && varying && (int32_t)base == INT32_MIN)
        varying = 4;
    gw_chunk *chunk = gw_reallocate(NULL, 1, sizeof *chunk + varying * count);
    *chunk = (gw_chunk){count, width, varying,
                        width == 8                   ? (int64_t)base
                        : (int32_t)base == INT32_MIN ? GW_NULL
                                                     : (int32_t)base};
    memcpy(chunk->planes, planes, varying * count);
    return chunk;
}

gw_chunk *gw_chunk_unpack(gw_packed_chunk packed, size_t count, size_t width)
{
    uint8_t planes[GW_CHUNK_ROWS * sizeof(int64_t)];
    return inflate_bytes(packed, planes, count * width) ? keep_varying(planes, count, width) : NULL;
}

gw_chunk *gw_chunk_of_values(const int64_t *values, size_t count)
{
    uint8_t *planes = gw_allocate(count, sizeof *values);
    gw_chunk_shuffle(values, 1, count, sizeof *values, planes, count);
    gw_chunk *chunk = keep_varying(planes, count, sizeof *values);
    free(planes);
    return chunk;
}

SPECIALISED void get_values(const gw_chunk *chunk, size_t varying, bool is_narrow,
                            const uint8_t *at, size_t count, int64_t *values, size_t step)
{
    size_t stride = chunk->count;
    uint64_t base = (uint64_t)chunk->base;
    for (size_t i = 0; i < count; i++, values += step) {
        uint64_t value = base;
#pragma GCC unroll 8
        for (size_t byte = 0; byte < varying; byte++)
            value |= (uint64_t)at[byte * stride + i] << 8 * byte;
        *values = !is_narrow                    ? (int64_t)value
                  : (int32_t)value == INT32_MIN ? GW_NULL
                                                : (int32_t)value;
    }
}

void gw_chunk_get(const gw_chunk *chunk, size_t first, size_t count, int64_t *values, size_t step)
{
    const uint8_t *at = chunk->planes + (chunk->varying ? first : 0);
    /* clang-format off */
    switch (chunk->varying == 4 && chunk->width == 4 ? SIZE_MAX : chunk->varying) {
    case 0: get_values(chunk, 0, false, at, count, values, step); break;
    case 1: get_values(chunk, 1, false, at, count, values, step); break;
    case 2: get_values(chunk, 2, false, at, count, values, step); break;
    case 3: get_values(chunk, 3, false, at, count, values, step); break;
    case 4: get_values(chunk, 4, false, at, count, values, step); break;
    case 5: get_values(chunk, 5, false, at, count, values, step); break;
    case SIZE_MAX: get_values(chunk, 4, true, at, count, values, step); break;
    default: get_values(chunk, chunk->varying, false, at, count, values, step);
    }
    /* clang-format on */
}
