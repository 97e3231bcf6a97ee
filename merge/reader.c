#include "merge/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_AHEAD = 16 << 10
};

static void mark(int64_t *fault, int64_t offset)
{
    *fault = gw_min(gw_known_or(*fault, offset), offset);
}

static bool switch_to(gw_reader *reader, gw_trace *trace)
{
    if (reader->open_trace == trace)
        return reader->descriptor >= 0;
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    reader->open_trace = trace;
    reader->window.size = 0;
    reader->descriptor = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &about) != 0) {
        trace->read_error = errno;
        return false;
    }
    trace->size = gw_known_or(trace->size, about.st_size);
    return true;
}

static void fill_window(gw_reader *reader, gw_trace *trace, int64_t offset, int64_t wanted)
{
    if ((size_t)wanted > reader->window.capacity) {
        reader->window.capacity = (size_t)wanted;
        reader->window.bytes = gw_reallocate(reader->window.bytes, (size_t)wanted, 1);
    }
    int64_t size = 0;
    while (size < wanted) {
        ssize_t got = pread(reader->descriptor, reader->window.bytes + size,
                            (size_t)(wanted - size), offset + size);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            trace->read_error = errno;
        if (got == 0)
            mark(&trace->cut_at, offset + size);
        if (got <= 0)
            break;
        size += got;
    }
    reader->window.offset = offset;
    reader->window.size = size;
}

/* Valid until the next call; NULL if they cannot be read. */
static const uint8_t *bytes_at(gw_reader *reader, gw_trace *trace, int64_t offset, int64_t size)
{
    if (!switch_to(reader, trace))
        return NULL;
    if (offset < reader->window.offset ||
        offset + size > reader->window.offset + reader->window.size) {
        fill_window(reader, trace, offset, gw_max(size, gw_min(READ_AHEAD, trace->size - offset)));
        if (reader->window.size < size)
            return NULL;
    }
    return reader->window.bytes + (offset - reader->window.offset);
}

static int64_t end_of(const gw_block *block)
{
    return block->offset + GW_GWT_BLOCK_HEADER_SIZE + block->header.stored_size;
}

/* Moves `block` on to the first sound header at or after its offset. */
static bool find_header(gw_reader *reader, gw_block *block)
{
    for (; block->offset + GW_GWT_BLOCK_HEADER_SIZE <= block->trace->size; block->offset++) {
        const uint8_t *header =
            bytes_at(reader, block->trace, block->offset, GW_GWT_BLOCK_HEADER_SIZE);
        if (!header)
            return false;
        if (gw_gwt_block_parse(header, &block->header) && end_of(block) <= block->trace->size)
            return true;
    }
    return false;
}

/* Tells a file that merely stops from one whose last bytes are wrong. */
static void mark_tail(gw_reader *reader, gw_trace *trace, int64_t offset)
{
    const uint8_t *header = offset + GW_GWT_BLOCK_HEADER_SIZE <= trace->size
                                ? bytes_at(reader, trace, offset, GW_GWT_BLOCK_HEADER_SIZE)
                                : NULL;
    if (header && !gw_gwt_block_parse(header, &(gw_gwt_block){0}))
        mark(&trace->damaged_at, offset);
    else
        mark(&trace->cut_at, trace->size);
}

static bool find_next(gw_reader *reader, gw_block *block, int64_t last_payload)
{
    int64_t expected = block->offset;
    bool found = find_header(reader, block);
    if (found && block->offset == expected)
        return true;
    /* A write that fell short leaves the next block inside what the last one claims. */
    block->offset = last_payload;
    if (find_header(reader, block)) {
        mark(&block->trace->damaged_at, gw_min(expected, block->offset));
        return true;
    }
    mark_tail(reader, block->trace, expected);
    return false;
}

static void find_blocks(gw_reader *reader, gw_trace *trace)
{
    if (!switch_to(reader, trace))
        return;
    gw_block block = {.trace = trace, .offset = GW_GWT_HEADER_SIZE};
    int64_t last_payload = block.offset;
    while (block.offset != trace->size && find_next(reader, &block, last_payload)) {
        if (block.header.kind == GW_GWT_STRINGS)
            gw_push(&reader->string_blocks, block);
        else if (block.header.kind < GW_KIND_COUNT)
            gw_push(&reader->blocks[block.header.kind], block);
        last_payload = block.offset + GW_GWT_BLOCK_HEADER_SIZE;
        block.offset = end_of(&block);
    }
}

void gw_reader_open(gw_reader *reader, gw_trace *traces, size_t count)
{
    *reader = (gw_reader){.decoder = gw_gwt_decoder_new(), .descriptor = -1};
    if (!reader->decoder)
        gw_out_of_memory();
    for (size_t i = 0; i < count; i++)
        find_blocks(reader, &traces[i]);
}

void gw_reader_close(gw_reader *reader)
{
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    for (size_t kind = 0; kind < GW_KIND_COUNT; kind++)
        free(reader->blocks[kind].items);
    free(reader->string_blocks.items);
    free(reader->window.bytes);
    gw_gwt_decoder_free(reader->decoder);
}

static const uint8_t *payload_of(gw_reader *reader, const gw_block *block)
{
    const uint8_t *bytes =
        bytes_at(reader, block->trace, block->offset, end_of(block) - block->offset);
    return bytes ? bytes + GW_GWT_BLOCK_HEADER_SIZE : NULL;
}

bool gw_reader_rows(gw_reader *reader, const gw_block *block, int64_t *rows)
{
    const uint8_t *payload = payload_of(reader, block);
    if (payload && gw_gwt_decode_rows(reader->decoder, &block->header, payload, rows) == GW_OK)
        return true;
    if (payload)
        mark(&block->trace->damaged_at, block->offset);
    return false;
}

void gw_reader_visit(gw_reader *reader, gw_kind kind,
                     void (*visit)(void *context, gw_trace *trace, const void *row), void *context)
{
    size_t width = gw_schemas[kind].column_count;
    GW_EACH (block, &reader->blocks[kind]) {
        int64_t *rows = gw_reallocate(NULL, block->header.rows, width * sizeof *rows);
        if (gw_reader_rows(reader, block, rows))
            for (size_t i = 0; i < block->header.rows; i++)
                visit(context, block->trace, rows + i * width);
        free(rows);
    }
}

const char *gw_reader_texts(gw_reader *reader, const gw_block *block)
{
    const uint8_t *payload = payload_of(reader, block);
    const char *texts = NULL;
    if (payload && gw_gwt_decode_strings(reader->decoder, &block->header, payload, &texts) != GW_OK)
        mark(&block->trace->damaged_at, block->offset);
    return texts;
}

char *gw_reader_find_text(gw_reader *reader, int64_t number)
{
    GW_EACH (block, &reader->string_blocks) {
        if (number < block->header.first || number > block->header.last)
            continue;
        const char *text = gw_reader_texts(reader, block);
        for (int64_t i = block->header.first; text && i < number; i++)
            text += strlen(text) + 1;
        if (text)
            return gw_copy_text(text);
    }
    return NULL;
}
