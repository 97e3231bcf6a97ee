#include "wrapper/stacks/python_code.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"

enum {
    /* The same in every version. */
    OBJECT_TYPE = 8,
    OBJECT_SIZE = 16,
    BYTES_DATA = 32,
    STRING_STATE = 32,
    STRING_IS_COMPACT = 1 << 5,
    STRING_IS_ASCII = 1 << 6,
    CODE_HEAD = 144, /* holds every member that is read here */

    MOST_CHARACTERS = 1024,
    LONGEST_TABLE = 4 << 20,
    MOST_KNOWN = 1 << 16,
};

typedef struct {
    uintptr_t words[CODE_HEAD / sizeof(uintptr_t)];
} code_head;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_map known;

static uintptr_t member(const code_head *code, uint32_t offset)
{
    return code->words[offset / sizeof(uintptr_t)];
}

static int32_t first_line(const code_head *code)
{
    int32_t line;
    memcpy(&line, (const char *)code + gw_python.at.first_line, sizeof line);
    return line;
}

/* Python keeps the bytes of a file name that are not UTF-8 as U+DC80 to U+DCFF. */
static char *put_utf8(char *at, uint32_t character)
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *at++ = (char)character;
        return at;
    }
    int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *at++ = (char)(0xff80U >> more | character >> 6 * more);
    while (more-- > 0)
        *at++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return at;
}

static int64_t text_of(uintptr_t string)
{
    uintptr_t head[STRING_STATE / sizeof(uintptr_t) + 1];
    if (!gw_peek(string, head, sizeof head) ||
        head[OBJECT_TYPE / sizeof *head] != gw_python.string_type)
        return GW_NULL;
    uintptr_t state = head[STRING_STATE / sizeof *head], width = state >> 2 & 7;
    size_t length = (size_t)gw_min((int64_t)head[OBJECT_SIZE / sizeof *head], MOST_CHARACTERS);
    uint32_t data = state & STRING_IS_ASCII ? gw_python.at.ascii_data : gw_python.at.unicode_data;
    char raw[4 * MOST_CHARACTERS], text[4 * MOST_CHARACTERS + 1], *end = text;
    if (!(state & STRING_IS_COMPACT) || width > 4 || length > MOST_CHARACTERS ||
        !gw_peek(string + data, raw, length * width))
        return GW_NULL;
    for (size_t i = 0; i < length; i++) {
        uint32_t character = 0;
        memcpy(&character, raw + i * width, width);
        end = put_utf8(end, character);
    }
    *end = '\0';
    return gw_record_text(text);
}

/* Before 3.11 a table has pairs of steps: in bytes of code, and in lines. */
static int64_t line_in_pairs(const uint8_t *table, size_t size, int64_t line, int64_t lasti)
{
    enum {
        NO_LINE = -128
    };
    int64_t end = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        int64_t step = table[i + 1] - (table[i + 1] & 0x80 ? 0x100 : 0);
        end += table[i];
        if (gw_python.minor == 9 && end > lasti)
            break;
        line += gw_python.minor == 10 && step == NO_LINE ? 0 : step;
        if (gw_python.minor == 10 && end > 2 * lasti)
            break;
    }
    return line;
}

static int64_t signed_varint(const uint8_t *at, const uint8_t *end)
{
    int64_t value = 0;
    for (int shift = 0; at < end && shift < 36; shift += 6) {
        value |= (int64_t)(*at & 0x3f) << shift;
        if (!(*at++ & 0x40))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Later, an entry begins with the bits 1, its form (4) and the instructions that it covers (3). */
static int64_t line_in_entries(const uint8_t *table, size_t size, int64_t line, int64_t instruction)
{
    enum {
        SAME_LINE = 10,
        NO_COLUMNS = 13,
        LONG_FORM = 14
    };
    for (size_t i = 0; i < size && instruction >= 0; i++) {
        if (!(table[i] & 0x80))
            continue;
        int form = table[i] >> 3 & 15;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += signed_varint(table + i + 1, table + size);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
        instruction -= (table[i] & 7) + 1;
    }
    return line;
}

/* From the first instruction, which a frame that has not begun is before. */
static int64_t position(const gw_python_frame *frame)
{
    if (!gw_python.at.instructions)
        return (int32_t)frame->instruction;
    return (intptr_t)(frame->instruction - frame->code - gw_python.at.instructions) / 2;
}

static int64_t line_of(const code_head *code, const gw_python_frame *frame)
{
    uintptr_t bytes = member(code, gw_python.at.line_table);
    size_t size = gw_peek_word(bytes + OBJECT_SIZE);
    if (gw_peek_word(bytes + OBJECT_TYPE) != gw_python.bytes_type || size > LONGEST_TABLE)
        return GW_NULL;
    uint8_t *table = malloc(size + 1);
    int64_t line = GW_NULL;
    if (table && gw_peek(bytes + BYTES_DATA, table, size))
        line = (gw_python.at.instructions ? line_in_entries : line_in_pairs)(
            table, size, first_line(code), position(frame));
    free(table);
    return line > 0 && line <= INT32_MAX ? line : GW_NULL;
}

static gw_place_id place_of(const code_head *code, const gw_python_frame *frame)
{
    const gw_python_layout *at = &gw_python.at;
    if (member(code, OBJECT_TYPE) != gw_python.code_type || position(frame) < -1 ||
        (at->instructions && position(frame) >= (int64_t)member(code, OBJECT_SIZE)))
        return GW_NO_PLACE;
    /* All that the answer rests on, since the address alone may have held other code before. */
    uintptr_t facts[] = {(uintptr_t)position(frame), member(code, at->name), member(code, at->file),
                         member(code, at->line_table), (uintptr_t)first_line(code)};
    uint64_t key = gw_hash_bytes(facts, sizeof facts);
    int64_t id = gw_map_get(&known, key);
    if (id != GW_NULL)
        return (gw_place_id)id;
    gw_code_place place = {.kind = GW_FRAME_PYTHON,
                           .function = text_of(member(code, at->name)),
                           .file = text_of(member(code, at->file)),
                           .line = line_of(code, frame),
                           .module = GW_NULL,
                           .offset = GW_NULL};
    if (place.function == GW_NULL)
        return GW_NO_PLACE;
    if (known.count == MOST_KNOWN)
        gw_map_free(&known);
    id = gw_place_add(&place);
    gw_map_put(&known, key, id);
    return (gw_place_id)id;
}

/* `copies` has the first `count` code objects; if it is NULL, they are read in place. */
static void find_places(const gw_python_stack *stack, const code_head *copies, size_t count,
                        gw_python_path *path)
{
    pthread_mutex_lock(&lock);
    for (path->count = 0; path->count < count; path->count++) {
        const gw_python_frame *frame = &stack->frames[path->count];
        const code_head *code = copies ? &copies[path->count] : (const code_head *)frame->code;
        if ((path->places[path->count] = place_of(code, frame)) == GW_NO_PLACE)
            break;
    }
    pthread_mutex_unlock(&lock);
    if (path->count < stack->count || stack->is_cut)
        path->places[path->count++] = GW_NO_PLACE;
}

void gw_python_path_of(const gw_python_stack *stack, gw_python_path *path)
{
    static code_head codes[GW_MAX_PYTHON_FRAMES];
    struct iovec pieces[GW_MAX_PYTHON_FRAMES];
    for (size_t i = 0; i < stack->count; i++)
        pieces[i] = (struct iovec){(void *)stack->frames[i].code, sizeof *codes};
    size_t size = stack->count ? gw_peek_pieces(pieces, stack->count, codes, sizeof codes) : 0;
    find_places(stack, codes, size / sizeof *codes, path);
}

void gw_python_own_path(const gw_python_stack *stack, gw_python_path *path)
{
    find_places(stack, NULL, stack->count, path);
}
