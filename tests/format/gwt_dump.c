/* gwt-dump FILE...: prints the records of .gwt files as JSON lines, in file order, as in
 *     {"table":"kernels","start":10,"end":25,"name":"step","device":0,"stream":null,...}
 * Texts and enumerations are resolved, and the columns that the merge fills in are left out. Bytes
 * that are no sound block give {"table":"damage","offset":N,"bytes":N}. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vector.h"
#include "format/gwt.h"

typedef struct {
    GW_VEC(uint8_t) bytes;
    GW_VEC(char *) texts;
    gw_map places; /* from a text's number to its place in `texts` */
    gw_gwt_decoder *decoder;
} trace;

/* False if the block is damaged. */
typedef bool block_visitor(trace *file, const gw_gwt_block *block, const uint8_t *payload);

static void print_text(const char *text)
{
    if (!text) {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    putchar('"');
}

static void print_row(const trace *file, const gw_schema *schema, const int64_t *row)
{
    printf("{\"table\":\"%s\"", schema->name);
    for (size_t i = 0; i < schema->column_count; i++) {
        const gw_column *column = &schema->columns[i];
        if (column->coding == GW_CODING_MERGED)
            continue;
        printf(",\"%s\":", column->name);
        if (row[i] == GW_NULL) {
            print_text(NULL);
        } else if (column->type == GW_TYPE_TEXT) {
            int64_t place = gw_map_get(&file->places, (uint64_t)row[i]);
            print_text(place == GW_NULL ? NULL : file->texts.items[place]);
        } else if (column->type == GW_TYPE_ENUM) {
            print_text(gw_enum_name(column->values, row[i]));
        } else {
            printf("%" PRId64, row[i]);
        }
    }
    puts("}");
}

static bool gather_texts(trace *file, const gw_gwt_block *block, const uint8_t *payload)
{
    const char *text;
    if (block->kind != GW_GWT_STRINGS)
        return true;
    if (gw_gwt_decode_strings(file->decoder, block, payload, &text) != GW_OK)
        return false;
    for (int64_t number = block->first; number <= block->last; number++) {
        char *copy = gw_copy_text(text);
        gw_text_make_utf8(copy);
        gw_map_set(&file->places, (uint64_t)number, (int64_t)file->texts.count);
        gw_push(&file->texts, copy);
        text += strlen(text) + 1;
    }
    return true;
}

static bool print_rows(trace *file, const gw_gwt_block *block, const uint8_t *payload)
{
    const char *texts;
    if (block->kind == GW_GWT_STRINGS)
        return gw_gwt_decode_strings(file->decoder, block, payload, &texts) == GW_OK;
    if (block->kind >= GW_KIND_COUNT)
        return true;
    const gw_schema *schema = &gw_schemas[block->kind];
    int64_t *rows = gw_allocate(block->rows, schema->column_count * sizeof *rows);
    bool sound = gw_gwt_decode_rows(file->decoder, block, payload, rows) == GW_OK;
    for (size_t i = 0; sound && i < block->rows; i++)
        print_row(file, schema, rows + i * schema->column_count);
    free(rows);
    return sound;
}

static void print_damage(size_t from, size_t to)
{
    if (from < to)
        printf("{\"table\":\"damage\",\"offset\":%zu,\"bytes\":%zu}\n", from, to - from);
}

static void visit_blocks(trace *file, block_visitor *visit, bool tell_damage)
{
    size_t size = file->bytes.count, sound_end = GW_GWT_HEADER_SIZE;
    for (size_t at = sound_end; at + GW_GWT_BLOCK_HEADER_SIZE <= size;) {
        size_t payload = at + GW_GWT_BLOCK_HEADER_SIZE;
        gw_gwt_block block;
        if (!gw_gwt_block_parse(file->bytes.items + at, &block) ||
            block.stored_size > size - payload ||
            !visit(file, &block, file->bytes.items + payload)) {
            at++;
            continue;
        }
        if (tell_damage)
            print_damage(sound_end, at);
        at = sound_end = payload + block.stored_size;
    }
    if (tell_damage)
        print_damage(sound_end, size);
}

static bool load(const char *path, trace *file)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    for (int byte; (byte = getc_unlocked(stream)) != EOF;)
        gw_push(&file->bytes, (uint8_t)byte);
    fclose(stream);
    return file->bytes.count >= GW_GWT_HEADER_SIZE &&
           gw_gwt_header_version(file->bytes.items) == GW_GWT_VERSION;
}

static bool dump(const char *path)
{
    trace file = {.decoder = gw_gwt_decoder_new()};
    bool loaded = file.decoder && load(path, &file);
    if (loaded) {
        visit_blocks(&file, gather_texts, false);
        visit_blocks(&file, print_rows, true);
    } else {
        gw_log("cannot read %s as a .gwt of version %d", path, GW_GWT_VERSION);
    }
    GW_EACH (text, &file.texts)
        free(*text);
    free(file.texts.items);
    free(file.bytes.items);
    gw_map_free(&file.places);
    gw_gwt_decoder_free(file.decoder);
    return loaded;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        gw_log("usage: gwt-dump FILE...");
        return GW_USAGE;
    }
    gw_status status = GW_OK;
    for (int i = 1; i < argc; i++)
        if (!dump(argv[i]))
            status = GW_FAILED;
    return (int)status;
}
