#include "format/run_chunk.h"

#include "config.h"

#include <stdlib.h>

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include "base/memory.h"
#include "base/number.h"

#ifdef HAVE_LIBDEFLATE
static size_t deflate_bytes(const uint8_t *plain, size_t size, uint8_t *packed)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GW_CHUNK_LEVEL);
    if (!compressor)
        gw_out_of_memory();
    size = libdeflate_zlib_compress(compressor, plain, size, packed, GW_CHUNK_MAX_SIZE);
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
    uLongf packed_size = GW_CHUNK_MAX_SIZE;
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

static void shuffle(const int64_t *values, size_t count, size_t width, uint8_t *planes)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value = width == 8 || values[i] == (int32_t)values[i] ? values[i] : INT32_MIN;
        for (size_t byte = 0; byte < width; byte++)
            planes[byte * count + i] = (uint8_t)((uint64_t)value >> 8 * byte);
    }
}

static void unshuffle(const uint8_t *planes, size_t count, size_t width, int64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        for (size_t byte = 0; byte < width; byte++)
            bits |= (uint64_t)planes[byte * count + i] << 8 * byte;
        if (width == 8)
            values[i] = (int64_t)bits;
        else
            values[i] = (int32_t)bits == INT32_MIN ? GW_NULL : (int32_t)bits;
    }
}

gw_packed_chunk gw_chunk_pack(const int64_t *values, size_t count, size_t width)
{
    uint8_t *planes = gw_reallocate(NULL, count, width);
    shuffle(values, count, width, planes);
    uint8_t *packed = gw_reallocate(NULL, GW_CHUNK_MAX_SIZE, 1);
    size_t size = deflate_bytes(planes, count * width, packed);
    free(planes);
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
