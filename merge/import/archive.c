#include "merge/import/archive.h"

#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "merge/import/unpack.h"

void gw_archive_free(gw_archive *unpacked)
{
    GW_EACH (member, &unpacked->members) {
        free(member->name);
        free(member->path);
    }
    free(unpacked->members.items);
}

#ifdef HAVE_LIBARCHIVE

#include <archive.h>
#include <archive_entry.h>

enum {
    BLOCK_SIZE = 64 << 10
};

/* One file that the user gave, with all that is nested in it. */
typedef struct {
    const char *name, *scratch;
    gw_archive *result;
    int64_t allowance; /* bytes that may still be written */
    int64_t members;
    int nesting;
} unpacking;

/* One level of that. */
typedef struct {
    const char *name;
    gw_unpacker *stream;
    struct archive *archive; /* NULL if the stream is the only member */
    bool failed, ran_dry;    /* it asked for more than the stream has */
    char input[BLOCK_SIZE], output[BLOCK_SIZE];
} source;

static gw_status unpack(unpacking *all, const char *path, const char *name, gw_file_content kind);

static size_t read_member(source *from, size_t size)
{
    if (!from->archive)
        return gw_unpack_read(from->stream, from->output, size);
    size_t total = 0;
    for (la_ssize_t got = 1; got > 0 && total < size && !from->failed;) {
        got = archive_read_data(from->archive, from->output + total, size - total);
        from->failed = got < 0;
        total += got > 0 ? (size_t)got : 0;
    }
    return total;
}

/* The first `size` bytes have been read. */
static gw_status copy_member(unpacking *all, source *from, size_t size, const char *path)
{
    FILE *file = fopen(path, "wxe");
    bool written = file != NULL;
    for (; written && size > 0 && (all->allowance -= (int64_t)size) >= 0;
         size = read_member(from, BLOCK_SIZE))
        written = fwrite(from->output, size, 1, file) == 1;
    if ((file && fclose(file) != 0) || !written)
        return gw_fail("cannot unpack %s into %s: %s; choose another place with -o or TMPDIR",
                       all->name, all->scratch, strerror(errno));
    if (all->allowance < 0)
        return gw_fail("%s unpacks to more than the limit of %d times its size; unpack it "
                       "yourself, and name the folder",
                       all->name, GW_ARCHIVE_MAX_GROWTH);
    return GW_OK;
}

static bool is_unpacked_further(gw_file_content kind)
{
    return kind == GW_FILE_ARCHIVE || kind == GW_FILE_PACKED;
}

/* Takes `name`. */
static gw_status take_member(unpacking *all, source *from, char *name)
{
    static atomic_size_t copies;
    size_t size = read_member(from, GW_CONTENT_START_SIZE);
    gw_archive_member member = {name, NULL, gw_content_of_start(name, from->output, size)};
    gw_file_content kind = member.content.kind;
    gw_status status = GW_OK;
    if (kind == GW_FILE_GWT || kind == GW_FILE_JSON || kind == GW_FILE_SQLITE ||
        is_unpacked_further(kind)) {
        member.path = gw_format("%s/unpacked-%zu", all->scratch, atomic_fetch_add(&copies, 1));
        status = copy_member(all, from, size, member.path);
        if (status == GW_OK)
            member.content = gw_content_of_file(member.path, name);
    }
    if (member.path && member.content.kind == GW_FILE_OTHER) {
        unlink(member.path);
        free(member.path);
        member.path = NULL;
    }
    if (status != GW_OK || !member.path || !is_unpacked_further(member.content.kind)) {
        gw_push(&all->result->members, member);
        return status;
    }
    status = unpack(all, member.path, name, member.content.kind);
    unlink(member.path);
    free(member.path);
    free(name);
    return status;
}

/* Such as .git, and what macOS adds to an archive. */
static bool is_hidden(const char *name)
{
    for (const char *part = name; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (*part == '.' && strncmp(part, "./", 2) != 0 && strncmp(part, "../", 3) != 0)
            return true;
    }
    return false;
}

static gw_status take_members(unpacking *all, source *from)
{
    struct archive_entry *entry;
    for (int code; !from->failed;) {
        if ((code = archive_read_next_header(from->archive, &entry)) == ARCHIVE_EOF)
            break;
        if ((from->failed = code != ARCHIVE_OK && code != ARCHIVE_WARN))
            break;
        if (++all->members > GW_ARCHIVE_MAX_MEMBERS)
            return gw_fail("%s has more members than the limit of %d; unpack it yourself, and name "
                           "the folder",
                           all->name, GW_ARCHIVE_MAX_MEMBERS);
        const char *name = archive_entry_pathname(entry);
        name = name ? name : "(unnamed)";
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) ||
            is_hidden(name))
            continue;
        if (archive_entry_is_encrypted(entry))
            return gw_fail("%s is encrypted; unpack it yourself, and name the folder", from->name);
        name += strncmp(name, "./", 2) == 0 ? 2 : 0;
        if (take_member(all, from, gw_format("%s/%.1024s", from->name, name)) != GW_OK)
            return GW_FAILED;
    }
    return GW_OK;
}

static la_ssize_t read_stream(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    source *from = context;
    *bytes = from->input;
    size_t got = gw_unpack_read(from->stream, from->input, BLOCK_SIZE);
    from->ran_dry = got == 0;
    return (la_ssize_t)got;
}

static gw_status read_archive(unpacking *all, source *from)
{
    if (!(from->archive = archive_read_new()))
        gw_out_of_memory();
    archive_read_support_format_tar(from->archive);
    archive_read_support_format_zip_streamable(from->archive);
    from->failed = archive_read_open(from->archive, from, NULL, read_stream, NULL) != ARCHIVE_OK;
    gw_status status = take_members(all, from);
    /* The checksum of a compressed tar comes after its end. */
    size_t rest = 0;
    for (size_t got; status == GW_OK && rest < GW_ARCHIVE_FREE_BYTES &&
                     (got = gw_unpack_read(from->stream, from->input, BLOCK_SIZE)) > 0;)
        rest += got;
    if (status == GW_OK && from->failed) {
        const char *cause = archive_error_string(from->archive);
        if (from->ran_dry)
            all->result->cut = true;
        else
            status = gw_fail("%s is damaged (%.*s); copy it again", from->name,
                             cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
    }
    archive_read_free(from->archive);
    return status;
}

static gw_status unpack(unpacking *all, const char *path, const char *name, gw_file_content kind)
{
    if (all->nesting == GW_ARCHIVE_MAX_NESTING)
        return gw_fail(
            "%s nests archives deeper than the limit of %d; unpack it yourself, and name "
            "the folder",
            all->name, GW_ARCHIVE_MAX_NESTING);
    source *from = gw_allocate(1, sizeof *from);
    from->name = name;
    gw_status status = gw_unpack_open(path, name, &from->stream);
    if (status == GW_OK) {
        all->nesting++;
        status = kind == GW_FILE_ARCHIVE ? read_archive(all, from)
                                         : take_member(all, from, gw_copy_text(name));
        all->nesting--;
        bool cut = false;
        if (gw_unpack_check(from->stream, &cut) != GW_OK)
            status = GW_FAILED;
        all->result->cut |= cut;
        gw_unpack_close(from->stream);
    }
    free(from);
    return status;
}

gw_status gw_archive_unpack(const char *path, const char *name, gw_file_content kind,
                            const char *scratch, gw_archive *unpacked)
{
    struct stat about;
    int64_t size = stat(path, &about) == 0 ? about.st_size : 0;
    unpacking all = {.name = name,
                     .scratch = scratch,
                     .result = unpacked,
                     .allowance = GW_ARCHIVE_FREE_BYTES + size * GW_ARCHIVE_MAX_GROWTH};
    *unpacked = (gw_archive){0};
    /* In the C locale, libarchive gives no name to a member whose name is not ASCII. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    gw_status status = unpack(&all, path, name, kind);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}

#else

gw_status gw_archive_unpack(const char *path, const char *name, gw_file_content kind,
                            const char *scratch, gw_archive *unpacked)
{
    (void)path;
    (void)kind;
    (void)scratch;
    *unpacked = (gw_archive){0};
    return gw_fail("%s is compressed or an archive, which this build cannot read. Unpack it, or "
                   "install libarchive, then configure and build gpuwrap again.",
                   name);
}

#endif
