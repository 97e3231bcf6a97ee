#include "merge/import/pytorch/pieces.h"

#include <string.h>

#include "config.h"
#include "merge/import/pytorch/repair.h"
#include "merge/import/unpack.h"

#ifdef HAVE_SIMDJSON

enum {
    BATCH_SIZE = 128 << 10, /* with the parser's index, it fits a core's cache */
    LOOK_AHEAD = 4096,
    SINGLE_STEPS = 64,
};

static const char events_key[] = "\"traceEvents\"", phase_key[] = "\"ph\"";

typedef struct {
    const char *name;
    const gw_json_reader *reader;
    gw_json_faults *faults;
    gw_json_parser *parser;
    gw_unpacker *file;
    gw_json_text buffer; /* its first byte is spare */
    char *at, *end;      /* what is left to parse in it */
    bool drained;        /* the file has no more */
    gw_json_text copy;   /* of a piece that needs changes */
    bool stopped, skipped_text;
} cutter;

static size_t left(const cutter *in)
{
    return (size_t)(in->end - in->at);
}

/* Reads until `wanted` bytes are left, or the file ends. The text may move. */
static void fill(cutter *in, size_t wanted)
{
    size_t kept = left(in), size = wanted + BATCH_SIZE;
    if (in->drained || kept >= wanted)
        return;
    memmove(in->buffer.items + 1, in->at, kept);
    in->buffer.items =
        gw_vector_grow(in->buffer.items, size + 2 + GW_JSON_PADDING, &in->buffer.capacity, 1);
    in->at = in->buffer.items + 1;
    size_t got = gw_unpack_read(in->file, in->at + kept, size - kept);
    in->drained = got < size - kept;
    in->end = in->at + kept + got;
    *in->end = '\0';
}

static void skip(cutter *in, const char *bytes)
{
    do {
        fill(in, LOOK_AHEAD);
        in->at += strspn(in->at, bytes);
    } while (left(in) < LOOK_AHEAD && !in->drained);
}

static char *find(char *from, const char *end, const char *text)
{
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

static char *before_any(const char *first, char *end, const char *bytes)
{
    while (end > first && strchr(bytes, end[-1]))
        end--;
    return end;
}

static gw_json_outcome parse(cutter *in, const char *text, size_t length)
{
    gw_json_outcome outcome =
        gw_json_parse(in->parser, text, length, in->reader->token, in->reader->context);
    in->stopped |= outcome.result == GW_JSON_STOPPED;
    return outcome;
}

static gw_json_outcome parse_repaired(cutter *in, const char *before, const char *from,
                                      const char *to, const char *after)
{
    in->copy.count = 0;
    gw_json_append(&in->copy, before, strlen(before));
    gw_json_append_repaired(&in->copy, from, (size_t)(to - from), *before == '[');
    gw_json_append(&in->copy, after, strlen(after));
    return parse(in, in->copy.items, in->copy.count);
}

static gw_status refuse_documents(const cutter *in)
{
    return gw_fail("%s holds several JSON documents. If they are traces, give each as a file of "
                   "its own; if not, leave it out.",
                   in->name);
}

/* Parses members of the root, from `at` to `end`. Of a header that is cut short, the last value may
 * look whole and not be. */
static gw_status read_header(cutter *in, const char *before, char *end, const char *after, bool cut)
{
    char *comma = cut ? memrchr(in->at, ',', (size_t)(end - in->at)) : end;
    end = comma ? comma : in->at;
    in->faults->cut |= cut;
    gw_json_outcome outcome = parse_repaired(in, before, in->at, end, after);
    bool has_more = outcome.result == GW_JSON_WHOLE && outcome.reached < in->copy.count;
    if (has_more && in->copy.items[outcome.reached] == '{')
        return refuse_documents(in);
    if (outcome.result == GW_JSON_INVALID || has_more) {
        in->faults->damaged_header |= !cut;
        for (const char *const *key = in->reader->header_keys; *key && !in->stopped; key++) {
            const char *member = find(in->at, end, *key);
            in->reader->abandon(in->reader->context);
            if (member)
                parse_repaired(in, "{", member, end, "}");
        }
        in->reader->abandon(in->reader->context);
    }
    return in->stopped ? GW_FAILED : GW_OK;
}

static gw_status read_last_members(cutter *in, const char *before)
{
    char *end = before_any(in->at, in->end, " \t\r\n");
    bool cut = end == in->at || end[-1] != '}';
    return read_header(in, before, end, cut ? "}" : "", cut);
}

static gw_status refuse_long_header(const cutter *in)
{
    return gw_fail("%s has more than the limit of %d MiB outside its list of events. If it is a "
                   "PyTorch trace, remove that part; if not, leave it out.",
                   in->name, GW_JSON_MAX_PIECE >> 20);
}

/* The bracket that opens the list of events, if it is in sight. */
static char *find_events(const cutter *in)
{
    for (char *key = in->at; (key = find(key, in->end, events_key)); key++) {
        const char *value = gw_json_after_key(key, in->end);
        if (value && *value == '[')
            return key + (value - key);
    }
    return NULL;
}

static gw_status read_head(cutter *in, bool *has_events)
{
    char *bracket;
    while (!(bracket = find_events(in)) && !in->drained) {
        if (left(in) > GW_JSON_MAX_PIECE)
            return refuse_long_header(in);
        fill(in, 2 * left(in));
    }
    *has_events = bracket != NULL;
    in->at++;
    if (!bracket)
        return read_last_members(in, "{");
    gw_status status = read_header(in, "{", bracket + 1, "]}", false);
    in->at = bracket + 1;
    return status;
}

static gw_status read_tail(cutter *in, bool is_bare)
{
    while (!in->drained && left(in) <= GW_JSON_MAX_PIECE && !find_events(in))
        fill(in, 2 * left(in));
    if (find_events(in))
        return refuse_documents(in);
    if (!in->drained)
        return refuse_long_header(in);
    return is_bare ? GW_OK : read_last_members(in, "{\"traceEvents\":[");
}

/* Whether an event may begin at this brace. None can within a valid string; an object in a list
 * among an event's arguments looks the same, and only the parser can tell it apart. */
static bool may_begin_event(const cutter *in, char *brace)
{
    char *before = before_any(in->at, brace, " \t\r\n");
    return before > in->at && (before[-1] == ',' || before[-1] == '}') &&
           gw_json_after_key(gw_json_after_spaces(brace + 1, in->end), in->end);
}

/* The first such place after `offset`, or the file's end. NULL if that is beyond the limit. */
static char *next_event(cutter *in, size_t offset)
{
    for (;; offset++) {
        fill(in, offset + LOOK_AHEAD);
        if (offset > GW_JSON_MAX_PIECE)
            return NULL;
        if (offset >= left(in))
            return in->end;
        char *brace = memchr(in->at + offset, '{', left(in) - offset);
        offset = brace ? (size_t)(brace - in->at) : left(in) - 1;
        fill(in, offset + LOOK_AHEAD);
        if (brace && offset <= GW_JSON_MAX_PIECE && may_begin_event(in, in->at + offset))
            return in->at + offset;
    }
}

/* Parses the text before `next` as an array, where it lies, and moves on to the first event that
 * could not be read, or to the bracket that closes the list. */
static gw_json_outcome parse_events(cutter *in, char *next)
{
    char *text = in->at - 1, *end = before_any(in->at, next, " \t\r\n,");
    const char covered[] = {*text, end[0], end[1]};
    *text = '[';
    memcpy(end, "]", 2);
    size_t length = (size_t)(end + 1 - text);
    gw_json_outcome outcome = parse(in, text, length);
    *text = covered[0];
    memcpy(end, covered + 1, 2);

    if (outcome.result == GW_JSON_INVALID) {
        in->reader->abandon(in->reader->context);
        in->at = text + gw_min(gw_max((int64_t)outcome.reached, 1), (int64_t)length - 1);
    } else if (outcome.result == GW_JSON_WHOLE && outcome.reached < length) {
        in->at = before_any(in->at, text + outcome.reached, " \t\r\n") - 1;
    } else {
        in->at = next;
    }
    return outcome;
}

static int64_t count_events(char *from, const char *to)
{
    int64_t count = 0;
    for (; (from = find(from, to, phase_key)); from++)
        count++;
    return count;
}

/* A broken event may come in several pieces, of which one has its "ph". */
static void skip_event(cutter *in, char *next, bool of_use)
{
    int64_t count = count_events(in->at, next);
    in->faults->skipped += count;
    in->faults->lost += of_use ? count : 0;
    in->skipped_text = true;
    in->at = next;
}

/* Where a piece that cannot be parsed may end, after `offset`: at an event, or at the bracket that
 * closes the list. */
static char *end_of_broken(cutter *in, size_t offset)
{
    char *next = next_event(in, offset);
    if (!next)
        return in->at + GW_JSON_MAX_PIECE;
    size_t size = (size_t)(next - in->at);
    fill(in, size + BATCH_SIZE);
    next = in->at + size;
    if (find(next, in->end, phase_key))
        return next;
    for (char *at = in->at + offset; at < next && (at = memchr(at, ']', (size_t)(next - at)));
         at++) {
        const char *after = gw_json_after_spaces(at + 1, in->end);
        if (before_any(in->at + 1, at, " \t\r\n,")[-1] == '}' && strchr(",}", *after))
            return at;
    }
    return next;
}

/* Where to look for an event's end, once it has been found to go on past `next`. Strides keep the
 * cost linear, but may take in a broken event after it. */
static size_t further(const cutter *in, const char *next, int tries)
{
    size_t size = (size_t)(next - in->at);
    return tries < SINGLE_STEPS ? size + 1 : 2 * size;
}

static bool read_sound_event(cutter *in)
{
    char *next = next_event(in, 1);
    for (int tries = 0; next; next = next_event(in, further(in, next, tries++))) {
        const char *first = in->at;
        gw_json_outcome outcome = parse_events(in, next);
        if (in->at > first)
            return true;
        if (!outcome.ran_out || next == in->end)
            break;
    }
    return false;
}

/* What breaks off at the file's end is not counted: the file is cut short. */
static void repair_or_skip_event(cutter *in)
{
    bool of_use = true;
    char *next = end_of_broken(in, 1);
    for (int tries = 0; tries < SINGLE_STEPS;
         next = end_of_broken(in, further(in, next, tries++))) {
        gw_json_outcome outcome =
            parse_repaired(in, "[", in->at, before_any(in->at, next, " \t\r\n,"), "]");
        if (outcome.result == GW_JSON_INVALID)
            of_use = in->reader->abandon(in->reader->context);
        else if (outcome.reached < in->copy.count)
            break; /* it began within an event, whose list it closed */
        if (outcome.result != GW_JSON_INVALID ||
            (next == in->end && count_events(in->at, next) <= 1)) {
            in->at = next;
            return;
        }
        if (!outcome.ran_out || next - in->at >= GW_JSON_MAX_PIECE)
            break;
    }
    skip_event(in, end_of_broken(in, 1), of_use);
}

/* A bracket in the middle of the list is a piece of a broken event. */
static bool at_end_of_list(cutter *in)
{
    if (*in->at != ']')
        return false;
    fill(in, BATCH_SIZE);
    const char *event = find(in->at, in->end, phase_key);
    return !event || find(in->at, event, events_key);
}

/* Returns whether the list was closed. After a fault, the rest of that batch is read event by
 * event, since each try at a batch costs as much as all of it. */
static bool read_events(cutter *in)
{
    int64_t careful = 0; /* bytes */
    for (skip(in, " \t\r\n,"); left(in) > 0 && !in->stopped; skip(in, " \t\r\n,")) {
        if (at_end_of_list(in))
            return true;
        char *next = careful > 0 || *in->at != '{' ? NULL : next_event(in, BATCH_SIZE);
        if (next) {
            gw_json_outcome outcome = parse_events(in, next);
            careful = outcome.result == GW_JSON_INVALID ? next - in->at : 0;
        } else if (*in->at == '{') {
            int64_t before = gw_unpack_offset(in->file) - (int64_t)left(in);
            if (!read_sound_event(in))
                repair_or_skip_event(in);
            careful -= gw_unpack_offset(in->file) - (int64_t)left(in) - before + 1;
        } else {
            skip_event(in, end_of_broken(in, 1), true);
        }
    }
    return false;
}

static gw_status read_document(cutter *in)
{
    fill(in, LOOK_AHEAD);
    if (strncmp(in->at, "\xff\xfe", 2) == 0 || strncmp(in->at, "\xfe\xff", 2) == 0)
        return gw_fail("%s is in UTF-16. Convert it with `iconv -f UTF-16 -t UTF-8`.", in->name);
    in->at += strncmp(in->at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    skip(in, " \t\r\n");
    bool is_bare = *in->at == '[', has_events = is_bare;
    if (is_bare)
        in->at++;
    else if (*in->at == '{' && read_head(in, &has_events) != GW_OK)
        return GW_FAILED;
    if (has_events && read_events(in))
        return read_tail(in, is_bare);
    in->faults->cut |= has_events;
    return in->stopped ? GW_FAILED : GW_OK;
}

gw_status gw_json_read_trace(const char *path, const char *name, const gw_json_reader *reader,
                             gw_json_faults *faults)
{
    cutter in = {.name = name, .reader = reader, .faults = faults};
    *faults = (gw_json_faults){0};
    if (gw_unpack_open(path, name, &in.file) != GW_OK)
        return GW_FAILED;
    if (!(in.parser = gw_json_parser_new()))
        gw_out_of_memory();
    gw_json_append(&in.buffer, " ", 1);
    in.at = in.end = in.buffer.items + 1;

    gw_status status = read_document(&in);
    bool cut = false;
    if (gw_unpack_check(in.file, &cut) != GW_OK)
        status = GW_FAILED;
    faults->cut |= cut;
    if (in.skipped_text && faults->skipped == 0 && !faults->cut)
        faults->skipped = faults->lost = 1;
    gw_json_parser_free(in.parser);
    gw_unpack_close(in.file);
    free(in.buffer.items);
    free(in.copy.items);
    return status;
}

#else

gw_status gw_json_read_trace(const char *path, const char *name, const gw_json_reader *reader,
                             gw_json_faults *faults)
{
    (void)path;
    (void)reader;
    *faults = (gw_json_faults){0};
    return gw_fail("%s is JSON, which this build cannot read. Install simdjson, then configure and "
                   "build gpuwrap again.",
                   name);
}

#endif
