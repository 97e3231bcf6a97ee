/* Streams the text of a file that is plain or gzipped. */
#ifndef GW_MERGE_IMPORT_UNPACK_H
#define GW_MERGE_IMPORT_UNPACK_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Reads the beginning alone, and returns its length: 0 if that cannot be done. */
size_t gw_unpack_peek(const char *path, char *text, unsigned size);

typedef struct gw_unpacker gw_unpacker;

/* `path` must outlive the result. */
gw_status gw_unpack_open(const char *path, gw_unpacker **opened);

/* Returns the number of bytes read: 0 at the end, and after a failure. */
size_t gw_unpack_read(gw_unpacker *file, char *text, unsigned size);

/* Once reading has returned 0: fails if it was for a fault. Gzip data that ends early is none. */
gw_status gw_unpack_check(const gw_unpacker *file, bool *cut);

void gw_unpack_close(gw_unpacker *file);

#endif
