#include "merge/import/content.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "format/gwt.h"
#include "merge/import/nsight/database.h"
#include "merge/import/unpack.h"

typedef struct {
    const char *bytes;
    size_t size;
} start_of_file;

static bool has_at(start_of_file start, size_t offset, const char *mark)
{
    return start.size >= offset + strlen(mark) &&
           memcmp(start.bytes + offset, mark, strlen(mark)) == 0;
}

static bool contains(start_of_file start, const char *text)
{
    return memmem(start.bytes, start.size, text, strlen(text)) != NULL;
}

static bool ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name);
    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

static size_t after_spaces(start_of_file start, size_t offset)
{
    while (offset < start.size && start.bytes[offset] && strchr(" \t\r\n", start.bytes[offset]))
        offset++;
    return offset;
}

/* Like an object, or like an array of them. UTF-16 counts, so that it is refused as such. */
static bool begins_like_json(start_of_file start)
{
    size_t first = after_spaces(start, has_at(start, 0, "\xef\xbb\xbf") ? 3 : 0);
    size_t second = after_spaces(start, first + 1);
    if (has_at(start, first, "["))
        return second >= start.size || strchr("{[]", start.bytes[second]);
    size_t wide = has_at(start, 0, "\xff\xfe") ? 2 : has_at(start, 0, "\xfe\xff") ? 3 : first;
    return has_at(start, wide, "{") || has_at(start, wide, "[");
}

/* PyTorch dumps it as a pickle or as JSON. */
static bool is_flight_recorder(start_of_file start, bool is_json)
{
    return (is_json || has_at(start, 0, "\x80")) && !contains(start, "distributedInfo") &&
           (contains(start, "collective_seq_id") || contains(start, "pg_status") ||
            (contains(start, "entries") &&
             (contains(start, "pg_config") || contains(start, "profiling_name") ||
              contains(start, "record_id"))) ||
            (!is_json && contains(start, "pg_config")));
}

/* gpuwrap's own export for trace viewers has such keys too, and is known by its "start_ns". */
static bool shows_trace_key(start_of_file start)
{
    return (contains(start, "\"traceEvents\"") || contains(start, "\"ph\"") ||
            contains(start, "\"deviceProperties\"") || contains(start, "\"distributedInfo\"")) &&
           !contains(start, "\"otherData\":{\"start_ns\"");
}

static gw_file_content kind_by_mark(const char *name, start_of_file start)
{
    static const struct {
        size_t offset;
        const char *mark;
        gw_file_content kind;
    } marks[] = {
        {257, "ustar", GW_FILE_ARCHIVE},
        {0, "PK\3\4", GW_FILE_ARCHIVE},
        {0, "\x89HDF", GW_FILE_HDF5},
        {0, "SQLite format 3", GW_FILE_SQLITE},
        {0, "NVIDIA Tegra Profiler Report", GW_FILE_NSYS_REP},
        {2, "OTF2", GW_FILE_OTF2},
    };
    static const struct {
        const char *ending;
        gw_file_content kind;
    } endings[] = {
        {".nsys-rep", GW_FILE_NSYS_REP},  {".qdrep", GW_FILE_NSYS_REP},
        {".qdstrm", GW_FILE_NSYS_STREAM}, {".ncu-rep", GW_FILE_NCU_REP},
        {".otf2", GW_FILE_OTF2},          {".xplane.pb", GW_FILE_XPLANE},
    };
    for (size_t i = 0; i < GW_COUNT_OF(marks); i++)
        if (has_at(start, marks[i].offset, marks[i].mark))
            return marks[i].kind;
    if (gw_unpack_is_needed(start.bytes, start.size))
        return GW_FILE_PACKED;
    for (size_t i = 0; i < GW_COUNT_OF(endings); i++)
        if (ends_with(name, endings[i].ending))
            return endings[i].kind;
    bool is_json = begins_like_json(start);
    if (is_flight_recorder(start, is_json))
        return GW_FILE_FLIGHT_RECORDER;
    /* A protocol buffer whose first field is a plane, which is named early. */
    start_of_file plane = {start.bytes, (size_t)gw_min((int64_t)start.size, 32)};
    if (has_at(start, 0, "\n") && (contains(plane, "/host:") || contains(plane, "/device:")))
        return GW_FILE_XPLANE;
    return is_json ? GW_FILE_JSON : GW_FILE_OTHER;
}

static bool is_named_like_trace(const char *name)
{
    return ends_with(name, ".gwt") || ends_with(name, ".json") || ends_with(name, ".json.gz") ||
           ends_with(name, ".sqlite");
}

gw_content gw_content_of_start(const char *name, const char *start, size_t size)
{
    uint8_t ours[GW_GWT_HEADER_SIZE];
    gw_gwt_header_write(ours);
    if (size < sizeof ours && memcmp(start, ours, size) == 0)
        return (gw_content){.kind = size > 0 || is_named_like_trace(name) ? GW_FILE_STUB
                                                                          : GW_FILE_OTHER};
    uint32_t version = size < sizeof ours ? 0 : gw_gwt_header_version((const uint8_t *)start);
    if (version)
        return (gw_content){.kind = version > GW_GWT_VERSION ? GW_FILE_NEWER : GW_FILE_GWT,
                            .version = version};
    start_of_file bytes = {start, size};
    return (gw_content){.kind = kind_by_mark(name, bytes), .is_sure = shows_trace_key(bytes)};
}

/* What cannot be unpacked stays GW_FILE_PACKED, so that the attempt says why. */
static gw_content content_inside(const char *path, const char *name)
{
    gw_content packed = {.kind = GW_FILE_PACKED};
    gw_unpacker *file;
    if (gw_unpack_open(path, name, &file) != GW_OK)
        return packed;
    char start[GW_CONTENT_START_SIZE];
    size_t size = gw_unpack_read(file, start, sizeof start);
    bool cut = false, damaged = gw_unpack_check(file, &cut) != GW_OK;
    gw_unpack_close(file);
    if (size == 0 && (cut || damaged))
        return cut ? (gw_content){.kind = GW_FILE_STUB} : packed;
    gw_content inside = gw_content_of_start(name, start, size);
    packed.is_sure = inside.kind == GW_FILE_GWT || inside.kind == GW_FILE_SQLITE;
    return packed.is_sure ? packed : inside;
}

/* Of an SQLite file: GW_FILE_SQLITE if it is an export of Nsight Systems, or too damaged to tell;
 * or else GW_FILE_NVPROF or GW_FILE_OTHER. */
static gw_file_content kind_of_database(const char *path)
{
#ifndef HAVE_SQLITE
    return GW_FILE_SQLITE; /* so that reading it says what is missing */
#endif
    gw_database *database = gw_database_open(path, path);
    bool is_export = gw_database_has(database, "StringIds") || gw_database_is_damaged(database);
    bool is_nvprofs = gw_database_has(database, "StringTable");
    bool is_sound = gw_database_close(database) == GW_OK;
    return is_export ? GW_FILE_SQLITE : is_nvprofs || !is_sound ? GW_FILE_NVPROF : GW_FILE_OTHER;
}

gw_content gw_content_of_file(const char *path, const char *name)
{
    char start[GW_CONTENT_START_SIZE];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, start, sizeof start);
    gw_content content = {.kind = GW_FILE_UNREADABLE, .error = errno};
    if (descriptor >= 0)
        close(descriptor);
    if (size >= 0)
        content = gw_content_of_start(name, start, (size_t)size);
    if (content.kind == GW_FILE_SQLITE)
        content.kind = kind_of_database(path);
    return content.kind == GW_FILE_PACKED ? content_inside(path, name) : content;
}

char *gw_content_refusal(gw_file_content kind, const char *name)
{
    static const char *const sentences[GW_FILE_CONTENT_COUNT] = {
        [GW_FILE_NSYS_STREAM] = "an unfinished recording of Nsight Systems; make a .nsys-rep of it "
                                "with QdstrmImporter, and export that to SQLite",
        [GW_FILE_NCU_REP] = "a report of Nsight Compute, which holds no timeline of the job; open "
                            "it with ncu, or record the job with gpuwrap",
        [GW_FILE_NVPROF] = "an SQLite file, as nvprof writes them, and gpuwrap cannot read it; "
                           "give it to nvprof -i, or record the program again with gpuwrap -o",
        [GW_FILE_FLIGHT_RECORDER] =
            "a dump of PyTorch's Flight Recorder, which gpuwrap does not read; give it to "
            "torchfrtrace, or record the job with gpuwrap, which also explains hangs",
        [GW_FILE_OTF2] = "an OTF2 trace, as Score-P writes them, which gpuwrap does not read; open "
                         "it with Vampir or Scalasca, or record the job with gpuwrap",
        [GW_FILE_XPLANE] = "an XPlane profile of JAX or TensorFlow, which gpuwrap does not read; "
                           "open it with XProf, or record the job with gpuwrap or Nsight Systems",
    };
    if (kind != GW_FILE_NSYS_REP)
        return sentences[kind] ? gw_format("%s is %s", name, sentences[kind]) : NULL;
    size_t size = GW_SHELL_WORD_SIZE(strlen(name));
    char *word = gw_allocate(size, 1);
    char *sentence = gw_format("%s is a report of Nsight Systems, which only nsys can read; export "
                               "it, and give the .sqlite: nsys export --type=sqlite "
                               "--include-blobs=true %s",
                               name, gw_text_shell_word(name, word, size));
    free(word);
    return sentence;
}
