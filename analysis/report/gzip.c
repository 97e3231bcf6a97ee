#include "analysis/report/gzip.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

enum {
    LEVEL = 3,
    WINDOW_WITH_GZIP_HEADER = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
};

typedef struct {
    FILE *out;
    z_stream stream;
} compressor;

static void pump(compressor *c, const char *bytes, size_t size, int flush)
{
    unsigned char packed[1 << 14];
    c->stream.next_in = (const Bytef *)bytes;
    c->stream.avail_in = (uInt)size;
    do {
        c->stream.next_out = packed;
        c->stream.avail_out = sizeof packed;
        deflate(&c->stream, flush);
        fwrite(packed, 1, sizeof packed - c->stream.avail_out, c->out);
    } while (c->stream.avail_out == 0);
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    pump(cookie, bytes, size, Z_NO_FLUSH);
    return (ssize_t)size;
}

static int finish(void *cookie)
{
    compressor *c = cookie;
    pump(c, NULL, 0, Z_FINISH);
    deflateEnd(&c->stream);
    free(c);
    return 0;
}

FILE *gw_gzip_open(FILE *out)
{
    compressor *c = gw_allocate(1, sizeof *c);
    c->out = out;
    FILE *file =
        fopencookie(c, "w", (cookie_io_functions_t){.write = write_bytes, .close = finish});
    if (!file || deflateInit2(&c->stream, LEVEL, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY) != Z_OK)
        gw_out_of_memory();
    return file;
}
