/* Streams the bytes of a file that is plain, or compressed with gzip, xz, zstd or bzip2. */
#ifndef GW_MERGE_IMPORT_UNPACK_H
#define GW_MERGE_IMPORT_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Whether a file that begins so is compressed. */
bool gw_unpack_is_needed(const void *start, size_t size);

typedef struct gw_unpacker gw_unpacker;

/* Messages call the file `name`. Both texts must outlive the result. */
gw_status gw_unpack_open(const char *path, const char *name, gw_unpacker **opened);

/* Returns the number of bytes read, which is less than `size` only at the end or at a fault. */
size_t gw_unpack_read(gw_unpacker *file, void *bytes, size_t size);

/* The number of bytes read so far. */
int64_t gw_unpack_offset(const gw_unpacker *file);

/* Fails if reading has met a fault. Compressed data that ends early is none, and sets `cut`. */
gw_status gw_unpack_check(const gw_unpacker *file, bool *cut);

void gw_unpack_close(gw_unpacker *file);

#endif
