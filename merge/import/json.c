#include "merge/import/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config.h"
#include "merge/import/blank.h"
#include "merge/import/unpack.h"

#ifdef HAVE_YAJL
#include <yajl/yajl_parse.h>
#endif

enum {
    CHUNK_SIZE = 256 << 10,
    PROBE_SIZE = 4096,
};

static size_t mark_length(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool is_utf16_json(const char *text, size_t length)
{
    return length >= 4 &&
           ((memcmp(text, "\xff\xfe", 2) == 0 && (text[2] == '{' || text[2] == '[')) ||
            (memcmp(text, "\xfe\xff", 2) == 0 && (text[3] == '{' || text[3] == '[')));
}

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

bool gw_json_begins(const char *path)
{
    char head[PROBE_SIZE + 1] = {0};
    size_t length = gw_unpack_peek(path, head, PROBE_SIZE);
    const char *first = after_spaces(head + mark_length(head, length));
    if (*first == '[')
        return strchr("{[]", *after_spaces(first + 1)) != NULL;
    return *first == '{' || is_utf16_json(head, length);
}

#ifdef HAVE_YAJL

typedef struct {
    const char *path;
    gw_json_handler *handler;
    void *context;
    yajl_handle parser;
    char *chunk;    /* being parsed; terminated */
    int64_t offset; /* of that chunk, in the unpacked text */
    int depth;
    int skipped_depth; /* of the object or array being skipped, or 0 */
    bool progressed;   /* a token ended in this chunk */
    bool finished;
} reader;

static int64_t position(const reader *json)
{
    return json->offset + (int64_t)yajl_get_bytes_consumed(json->parser);
}

static gw_status refuse_long_token(const reader *json, int64_t offset)
{
    return gw_fail("%s: the value near byte offset %" PRId64 " is longer than the limit of %d MiB. "
                   "Remove it, or export the trace again.",
                   json->path, offset, GW_JSON_MAX_TOKEN >> 20);
}

/* yajl cannot be told to jump, but it reads a chunk in place and never ahead of its token. */
static void skip_rest(reader *json)
{
    json->skipped_depth = json->depth;
    gw_blank_members(json->chunk + yajl_get_bytes_consumed(json->parser),
                     GW_JSON_MAX_DEPTH - json->depth);
}

static int on_token(reader *json, gw_json_token token, const void *text, size_t length)
{
    json->progressed = true;
    if (length > GW_JSON_MAX_TOKEN)
        return refuse_long_token(json, position(json)) == GW_OK;
    if (json->skipped_depth)
        return true;
    gw_json_answer answer = json->handler(json->context, token, text, length);
    if (answer == GW_JSON_SKIP)
        skip_rest(json);
    return answer != GW_JSON_STOP;
}

static int on_begin(reader *json, gw_json_token token)
{
    if (++json->depth > GW_JSON_MAX_DEPTH) {
        gw_error_set("%s: at byte offset %" PRId64 ", the nesting is deeper than the limit of %d "
                     "levels. Remove that value, or export the trace again.",
                     json->path, position(json), GW_JSON_MAX_DEPTH);
        return false;
    }
    return on_token(json, token, NULL, 0);
}

static int on_end(void *context)
{
    reader *json = context;
    int go_on = on_token(json, GW_JSON_END, NULL, 0);
    if (json->depth == json->skipped_depth)
        json->skipped_depth = 0;
    json->finished = --json->depth == 0;
    return go_on;
}

static int on_null(void *context)
{
    ((reader *)context)->progressed = true;
    return true;
}

static int on_boolean(void *context, int value)
{
    (void)value;
    return on_null(context);
}

static int on_number(void *context, const char *text, size_t length)
{
    return on_token(context, GW_JSON_VALUE, text, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_token(context, GW_JSON_VALUE, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return on_token(context, GW_JSON_KEY, text, length);
}

static int on_object(void *context)
{
    return on_begin(context, GW_JSON_OBJECT);
}

static int on_array(void *context)
{
    return on_begin(context, GW_JSON_ARRAY);
}

static gw_status parse(reader *json, char *text, size_t length)
{
    text[length] = '\0';
    json->chunk = text;
    yajl_status status = yajl_parse(json->parser, (const unsigned char *)text, length);
    if (status == yajl_status_error) {
        char *cause = (char *)yajl_get_error(json->parser, false, NULL, 0);
        gw_error_set("%s: invalid JSON at byte offset %" PRId64 " (%.*s). Repair it there, or "
                     "export the trace again.",
                     json->path, position(json), (int)strcspn(cause, ".\n"), cause);
        yajl_free_error(json->parser, (unsigned char *)cause);
    }
    json->offset += (int64_t)length;
    return status == yajl_status_ok ? GW_OK : GW_FAILED;
}

static gw_status parse_file(reader *json, gw_unpacker *file, char *chunk)
{
    /* The parser keeps an unfinished token whole, so its length is watched from outside. */
    int64_t last_progress = 0;
    for (size_t length; (length = gw_unpack_read(file, chunk, CHUNK_SIZE)) > 0;) {
        size_t mark = 0;
        if (json->offset == 0) {
            if (is_utf16_json(chunk, length))
                return gw_fail("%s is in UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`.",
                               json->path);
            mark = mark_length(chunk, length);
            json->offset = (int64_t)mark;
        }
        json->progressed = false;
        if (parse(json, chunk + mark, length - mark) != GW_OK)
            return GW_FAILED;
        if (json->progressed)
            last_progress = json->offset;
        else if (json->offset - last_progress > GW_JSON_MAX_TOKEN)
            return refuse_long_token(json, last_progress);
    }
    return GW_OK;
}

gw_status gw_json_read(const char *path, gw_json_handler *handler, void *context, bool *cut)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    gw_unpacker *file;
    if (gw_unpack_open(path, &file) != GW_OK)
        return GW_FAILED;
    reader json = {.path = path, .handler = handler, .context = context};
    json.parser = yajl_alloc(&callbacks, NULL, &json);
    /* Names may hold any byte; each output makes them safe in its own way. */
    yajl_config(json.parser, yajl_dont_validate_strings, true);

    char *chunk = gw_allocate(CHUNK_SIZE + GW_BLANK_PADDING, 1);
    gw_status status = parse_file(&json, file, chunk);
    if (status == GW_OK)
        status = gw_unpack_check(file, cut);
    /* yajl_complete_parse() is never called: it would report a number that the cut has shortened.
     */
    if (status == GW_OK && !json.finished)
        *cut = true;
    free(chunk);
    yajl_free(json.parser);
    gw_unpack_close(file);
    return status;
}

#else

gw_status gw_json_read(const char *path, gw_json_handler *handler, void *context, bool *cut)
{
    (void)handler;
    (void)context;
    *cut = false;
    return gw_fail("%s is JSON, which this build cannot read. Install yajl 2, then configure and "
                   "build gpuwrap again.",
                   path);
}

#endif
