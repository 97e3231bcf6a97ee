/* zlib can read all of it. Where ISA-L is installed, that takes the first gzip member, which is
 * usually the only one, several times as fast. */
#include "merge/import/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "config.h"

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

enum {
    INPUT_SIZE = 64 << 10
};

struct gw_unpacker {
    const char *path;
    int descriptor;
    off_t packed;     /* bytes that ISA-L has been given */
    int64_t unpacked; /* bytes returned */
    bool cut, damaged;
    int error; /* an errno */
    gzFile by_zlib;
#ifdef HAVE_ISAL
    bool by_isal;
    struct inflate_state state;
    uint8_t input[INPUT_SIZE];
#endif
};

static void start_zlib(gw_unpacker *file, off_t offset)
{
    if (lseek(file->descriptor, offset, SEEK_SET) < 0) {
        file->error = errno;
        return;
    }
    file->by_zlib = gzdopen(file->descriptor, "rb");
    if (!file->by_zlib)
        gw_out_of_memory();
    gzbuffer(file->by_zlib, INPUT_SIZE);
}

static size_t read_by_zlib(gw_unpacker *file, char *text, unsigned size)
{
    int got = gzread(file->by_zlib, text, size), code;
    if (got > 0)
        return (size_t)got;
    gzerror(file->by_zlib, &code);
    if (code == Z_ERRNO)
        file->error = errno;
    else if (code == Z_BUF_ERROR)
        file->cut = true;
    else if (code != Z_OK)
        file->damaged = true;
    return 0;
}

#ifdef HAVE_ISAL

/* False at the end of the file, and after a failure. */
static bool refill(gw_unpacker *file)
{
    ssize_t got = pread(file->descriptor, file->input, INPUT_SIZE, file->packed);
    if (got < 0)
        file->error = errno;
    if (got <= 0)
        return false;
    file->state.next_in = file->input;
    file->state.avail_in = (uint32_t)got;
    file->packed += got;
    return true;
}

/* Only for a header that is sound and lies whole in the first piece of input. */
static bool start_isal(gw_unpacker *file)
{
    struct isal_gzip_header header;
    isal_gzip_header_init(&header);
    isal_inflate_init(&file->state);
    file->by_isal = refill(file) && isal_read_gzip_header(&file->state, &header) == ISAL_DECOMP_OK;
    file->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return file->by_isal;
}

/* As in zlib, what follows a member and does not begin like another is ignored. */
static void hand_over_to_zlib(gw_unpacker *file)
{
    off_t offset = file->packed - file->state.avail_in;
    char magic[2];
    ssize_t got = pread(file->descriptor, magic, sizeof magic, offset);
    if (got < 0)
        file->error = errno;
    else if (got == sizeof magic && memcmp(magic, "\x1f\x8b", sizeof magic) == 0)
        start_zlib(file, offset);
}

static size_t read_by_isal(gw_unpacker *file, char *text, unsigned size)
{
    struct inflate_state *state = &file->state;
    state->next_out = (uint8_t *)text;
    state->avail_out = size;
    while (file->by_isal && state->avail_out > 0) {
        bool has_input = state->avail_in > 0 || refill(file);
        if (isal_inflate(state) != ISAL_DECOMP_OK) {
            /* What came out may be garbage, which the parser would blame on the JSON. */
            file->damaged = true;
            file->by_isal = false;
            return 0;
        }
        if (state->block_state == ISAL_BLOCK_FINISH) {
            file->by_isal = false;
            hand_over_to_zlib(file);
        } else if (!has_input && state->avail_out > 0) {
            file->by_isal = false;
            file->cut = true;
        }
    }
    return size - state->avail_out;
}

#else

static bool start_isal(gw_unpacker *file)
{
    (void)file;
    return false;
}

static size_t read_by_isal(gw_unpacker *file, char *text, unsigned size)
{
    (void)file;
    (void)text;
    (void)size;
    return 0;
}

#endif

/* ISA-L reads far ahead, where damage would hide what kind of file this is. */
size_t gw_unpack_peek(const char *path, char *text, unsigned size)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return 0;
    int got = gzread(file, text, size);
    gzclose(file);
    return got > 0 ? (size_t)got : 0;
}

gw_status gw_unpack_open(const char *path, gw_unpacker **opened)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return gw_fail("cannot open %s: %s", path, strerror(errno));
    gw_unpacker *file = gw_allocate(1, sizeof *file);
    file->path = path;
    file->descriptor = descriptor;
    if (!start_isal(file))
        start_zlib(file, 0);
    *opened = file;
    return GW_OK;
}

size_t gw_unpack_read(gw_unpacker *file, char *text, unsigned size)
{
    size_t got = read_by_isal(file, text, size);
    if (got < size && file->by_zlib)
        got += read_by_zlib(file, text + got, size - (unsigned)got);
    file->unpacked += (int64_t)got;
    return got;
}

gw_status gw_unpack_check(const gw_unpacker *file, bool *cut)
{
    if (file->error)
        return gw_fail("cannot read %s: %s", file->path, strerror(file->error));
    if (file->damaged)
        return gw_fail("%s: the gzip data is damaged after byte offset %" PRId64 " of the text. "
                       "Copy the file again.",
                       file->path, file->unpacked);
    *cut = file->cut;
    return GW_OK;
}

void gw_unpack_close(gw_unpacker *file)
{
    if (file->by_zlib)
        gzclose(file->by_zlib);
    else
        close(file->descriptor);
    free(file);
}
