#include "merge/import/unpack.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "config.h"

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#endif

enum {
    INPUT_SIZE = 64 << 10
};

static const char gzip_magic[] = "\x1f\x8b\x08";

struct gw_unpacker {
    const char *path, *name;
    FILE *stored;
    struct archive *archive; /* NULL if the file is plain */
    int64_t offset;
    bool ended, cut, damaged;
    const char *cause; /* of that, in libarchive's words; or NULL */
    int error;         /* an errno */
    bool is_gzip;
    uint32_t checksum;
    gzFile recheck;
};

bool gw_unpack_is_needed(const void *start, size_t size)
{
    /* pzstd begins with a frame to be skipped. */
    static const char *const magics[] = {gzip_magic, "\3757zXZ", "\x28\xb5\x2f\xfd",
                                         "\x50\x2a\x4d\x18", "BZh"};
    for (size_t i = 0; i < GW_COUNT_OF(magics); i++)
        if (size >= strlen(magics[i]) && memcmp(start, magics[i], strlen(magics[i])) == 0)
            return true;
    return false;
}

#ifdef HAVE_LIBARCHIVE

static bool matches_gzip_trailer(const gw_unpacker *file)
{
    uint32_t trailer[2];
    return fseek(file->stored, -(long)sizeof trailer, SEEK_END) == 0 &&
           fread(trailer, sizeof trailer, 1, file->stored) == 1 &&
           le32toh(trailer[0]) == file->checksum && le32toh(trailer[1]) == (uint32_t)file->offset;
}

/* libarchive does not check gzip's checksum, and drops the last 64 KiB of a file that is cut short.
 * So unless the file's trailer vouches for what was read, zlib goes over it again. */
static void finish(gw_unpacker *file, bool failed)
{
    const char *cause = failed ? archive_error_string(file->archive) : NULL;
    if (file->is_gzip && (failed || !matches_gzip_trailer(file))) {
        file->recheck = gzopen(file->path, "rbe");
        if (!file->recheck || gzseek(file->recheck, file->offset, SEEK_SET) < 0)
            file->error = errno ? errno : EIO;
        file->ended = file->error != 0;
        return;
    }
    file->ended = true;
    file->cut = cause && (strcasestr(cause, "truncated") || strstr(cause, "No progress"));
    file->damaged = failed && !file->cut;
    file->cause = cause;
}

static size_t read_again(gw_unpacker *file, void *bytes, size_t size)
{
    int got = gzread(file->recheck, bytes, (unsigned)gw_min((int64_t)size, INPUT_SIZE)), code;
    if (got > 0)
        return (size_t)got;
    gzerror(file->recheck, &code);
    file->ended = true;
    file->cut = code == Z_BUF_ERROR;
    file->damaged = code != Z_OK && !file->cut;
    return 0;
}

static size_t read_compressed(gw_unpacker *file, void *bytes, size_t size)
{
    if (file->recheck)
        return read_again(file, bytes, size);
    /* A read that meets a fault returns none of its bytes, so each stays within one block. */
    int64_t in_block = INPUT_SIZE - file->offset % INPUT_SIZE;
    la_ssize_t got =
        archive_read_data(file->archive, bytes, (size_t)gw_min((int64_t)size, in_block));
    if (got <= 0)
        finish(file, got < 0);
    else if (file->is_gzip)
        file->checksum = (uint32_t)crc32(file->checksum, bytes, (unsigned)got);
    return got > 0 ? (size_t)got : 0;
}

static gw_status open_compressed(gw_unpacker *file)
{
    if (!(file->archive = archive_read_new()))
        gw_out_of_memory();
    archive_read_support_filter_gzip(file->archive);
    archive_read_support_filter_xz(file->archive);
    archive_read_support_filter_zstd(file->archive);
    archive_read_support_filter_bzip2(file->archive);
    archive_read_support_format_raw(file->archive);
    archive_read_support_format_empty(file->archive);
    struct archive_entry *entry;
    int code = archive_read_open_filename(file->archive, file->path, INPUT_SIZE);
    if (code == ARCHIVE_OK)
        code = archive_read_next_header(file->archive, &entry);
    int filters = archive_filter_count(file->archive); /* the file itself is one */
    if (code == ARCHIVE_OK && filters > 2)
        file->is_gzip = false;
    if (code != ARCHIVE_OK || filters < 2)
        finish(file, code != ARCHIVE_EOF);
    return GW_OK;
}

#else

static size_t read_compressed(gw_unpacker *file, void *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    file->ended = true;
    return 0;
}

static gw_status open_compressed(gw_unpacker *file)
{
    return gw_fail("%s is compressed, which this build cannot read. Unpack it, or install "
                   "libarchive, then configure and build gpuwrap again.",
                   file->name);
}

#endif

gw_status gw_unpack_open(const char *path, const char *name, gw_unpacker **opened)
{
    FILE *stored = fopen(path, "rbe");
    if (!stored)
        return gw_fail("cannot open %s: %s", name, strerror(errno));
    char start[8] = {0};
    size_t size = fread(start, 1, sizeof start, stored);
    gw_unpacker *file = gw_allocate(1, sizeof *file);
    *file = (gw_unpacker){.path = path, .name = name, .stored = stored};
    file->is_gzip = memcmp(start, gzip_magic, strlen(gzip_magic)) == 0;
    if (fseek(stored, 0, SEEK_SET) != 0)
        file->error = errno;
    if (gw_unpack_is_needed(start, size) && open_compressed(file) != GW_OK) {
        gw_unpack_close(file);
        return GW_FAILED;
    }
    *opened = file;
    return GW_OK;
}

static size_t read_plain(gw_unpacker *file, void *bytes, size_t size)
{
    size_t got = fread(bytes, 1, size, file->stored);
    file->ended = got < size;
    if (ferror(file->stored))
        file->error = errno;
    return got;
}

size_t gw_unpack_read(gw_unpacker *file, void *bytes, size_t size)
{
    size_t total = 0;
    while (total < size && !file->ended) {
        size_t got = (file->archive ? read_compressed : read_plain)(file, (char *)bytes + total,
                                                                    size - total);
        total += got;
        file->offset += (int64_t)got;
    }
    return total;
}

int64_t gw_unpack_offset(const gw_unpacker *file)
{
    return file->offset;
}

gw_status gw_unpack_check(const gw_unpacker *file, bool *cut)
{
    if (file->error)
        return gw_fail("cannot read %s: %s", file->name, strerror(file->error));
    if (file->damaged && file->is_gzip)
        return gw_fail("%s: the gzip data is damaged. Copy the file again.", file->name);
    if (file->damaged)
        return gw_fail("%s cannot be unpacked (%s). Copy it again, or unpack it yourself.",
                       file->name, file->cause ? file->cause : "its data is damaged");
    *cut = file->cut;
    return GW_OK;
}

void gw_unpack_close(gw_unpacker *file)
{
#ifdef HAVE_LIBARCHIVE
    archive_read_free(file->archive);
#endif
    if (file->recheck)
        gzclose(file->recheck);
    fclose(file->stored);
    free(file);
}
