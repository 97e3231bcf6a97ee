#include "merge/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"

enum {
    READ_AHEAD = 4 << 10,
    MAX_WORKERS = 8,
    ROWS_PER_WORKER = 32768,
};

static pthread_mutex_t fault_lock = PTHREAD_MUTEX_INITIALIZER;

/* Making one takes longer than reading a small trace. */
static struct {
    pthread_mutex_t lock;
    GW_VEC(gw_gwt_decoder *) decoders;
} spare = {.lock = PTHREAD_MUTEX_INITIALIZER};

static gw_gwt_decoder *take_decoder(void)
{
    pthread_mutex_lock(&spare.lock);
    gw_gwt_decoder *decoder =
        spare.decoders.count ? spare.decoders.items[--spare.decoders.count] : NULL;
    pthread_mutex_unlock(&spare.lock);
    return decoder ? decoder : gw_gwt_decoder_new();
}

static void mark(int64_t *fault, int64_t offset)
{
    pthread_mutex_lock(&fault_lock);
    *fault = gw_min(gw_known_or(*fault, offset), offset);
    pthread_mutex_unlock(&fault_lock);
}

static void mark_error(gw_trace *trace, int error)
{
    pthread_mutex_lock(&fault_lock);
    trace->read_error = error;
    pthread_mutex_unlock(&fault_lock);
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
        mark_error(trace, errno);
        return false;
    }
    if (trace->size == GW_NULL)
        trace->size = about.st_size;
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
            mark_error(trace, errno);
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

bool gw_reader_find_header(gw_reader *reader, gw_block *block)
{
    for (; block->offset + GW_GWT_BLOCK_HEADER_SIZE <= block->trace->size; block->offset++) {
        const uint8_t *header =
            bytes_at(reader, block->trace, block->offset, GW_GWT_BLOCK_HEADER_SIZE);
        if (!header)
            return false;
        if (gw_gwt_block_parse(header, &block->header) && gw_block_end(block) <= block->trace->size)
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
    bool found = gw_reader_find_header(reader, block);
    if (found && block->offset == expected)
        return true;
    /* A write that fell short leaves the next block inside what the last one claims. */
    block->offset = last_payload;
    if (gw_reader_find_header(reader, block)) {
        mark(&block->trace->damaged_at, gw_min(expected, block->offset));
        return true;
    }
    mark_tail(reader, block->trace, expected);
    return false;
}

static void add_block(gw_reader *reader, gw_trace *trace, gw_block block)
{
    block.trace = trace;
    if (block.header.kind == GW_GWT_STRINGS)
        gw_push(&reader->string_blocks, block);
    else if (block.header.kind < GW_KIND_COUNT)
        gw_push(&reader->blocks[block.header.kind], block);
}

static void add_blocks_of_file(gw_reader *reader, gw_trace *trace)
{
    gw_block block = {.trace = trace, .offset = GW_GWT_HEADER_SIZE};
    int64_t last_payload = block.offset;
    while (block.offset != trace->size && find_next(reader, &block, last_payload)) {
        add_block(reader, trace, block);
        last_payload = block.offset + GW_GWT_BLOCK_HEADER_SIZE;
        block.offset = gw_block_end(&block);
    }
}

static void find_blocks(gw_reader *reader, gw_trace *trace)
{
    size_t earlier[GW_KIND_COUNT]; /* traces' blocks */
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        earlier[kind] = reader->blocks[kind].count;
    GW_EACH (block, &trace->clip.blocks)
        add_block(reader, trace, *block);
    if (!gw_trace_is_clip(trace) && switch_to(reader, trace))
        add_blocks_of_file(reader, trace);
    gw_blocks_choose(reader->blocks, earlier, &trace->wanted);
}

void gw_reader_open(gw_reader *reader, gw_trace *traces, size_t count)
{
    *reader = (gw_reader){.decoder = take_decoder(), .descriptor = -1};
    if (!reader->decoder)
        gw_out_of_memory();
    for (size_t i = 0; i < count; i++)
        find_blocks(reader, &traces[i]);
}

bool gw_reader_enter(gw_reader *reader, gw_trace *trace, struct stat *about)
{
    gw_reader_open(reader, NULL, 0);
    bool is_open = switch_to(reader, trace) && fstat(reader->descriptor, about) == 0;
    if (is_open)
        trace->size = about->st_size;
    return is_open;
}

void gw_reader_spread(gw_reader *reader)
{
    reader->worker_count = (size_t)gw_min((int64_t)gw_parallel_cores(), MAX_WORKERS);
    reader->workers = gw_allocate(reader->worker_count, sizeof *reader->workers);
    for (size_t i = 0; i < reader->worker_count; i++)
        gw_reader_open(&reader->workers[i], NULL, 0);
}

static void close_worker(gw_reader *reader)
{
    if (reader->descriptor >= 0)
        close(reader->descriptor);
    for (size_t kind = 0; kind < GW_KIND_COUNT; kind++)
        free(reader->blocks[kind].items);
    free(reader->string_blocks.items);
    free(reader->window.bytes);
    pthread_mutex_lock(&spare.lock);
    gw_push(&spare.decoders, reader->decoder);
    pthread_mutex_unlock(&spare.lock);
}

void gw_reader_close(gw_reader *reader)
{
    for (size_t i = 0; i < reader->worker_count; i++)
        close_worker(&reader->workers[i]);
    free(reader->workers);
    close_worker(reader);
}

static const uint8_t *payload_of(gw_reader *reader, const gw_block *block)
{
    if (block->payload)
        return block->payload;
    const uint8_t *bytes =
        bytes_at(reader, block->trace, block->offset, gw_block_end(block) - block->offset);
    return bytes ? bytes + GW_GWT_BLOCK_HEADER_SIZE : NULL;
}

bool gw_reader_hold(gw_reader *reader, gw_block *block)
{
    const uint8_t *payload = payload_of(reader, block);
    size_t size = block->header.stored_size;
    if (payload && !block->payload)
        block->payload = memcpy(gw_reallocate(NULL, size + 1, 1), payload, size);
    return payload != NULL;
}

int64_t *gw_reader_rows(gw_reader *reader, const gw_block *block)
{
    const uint8_t *payload = payload_of(reader, block);
    if (!payload)
        return NULL;
    size_t width = gw_schemas[block->header.kind].column_count;
    int64_t *rows = gw_reallocate(NULL, block->header.rows, width * sizeof *rows);
    if (gw_gwt_decode_rows(reader->decoder, &block->header, payload, rows) == GW_OK)
        return rows;
    mark(&block->trace->damaged_at, block->offset);
    free(rows);
    return NULL;
}

bool gw_reader_has_enough(const gw_reader *reader, size_t rows)
{
    return rows > (reader->worker_count > 1 ? reader->worker_count * ROWS_PER_WORKER - 1 : 0);
}

typedef struct {
    gw_reader *reader;
    size_t count;
    void (*work)(void *context, gw_reader *worker, size_t index);
    void *context;
} shared_work;

static void work_in_worker(void *context, size_t worker)
{
    const shared_work *shared = context;
    for (size_t i = worker; i < shared->count; i += shared->reader->worker_count)
        shared->work(shared->context, &shared->reader->workers[worker], i);
}

void gw_reader_share(gw_reader *reader, size_t count,
                     void (*work)(void *context, gw_reader *worker, size_t index), void *context)
{
    if (count > 1 && reader->worker_count > 1)
        gw_parallel_for(reader->worker_count, work_in_worker,
                        &(shared_work){reader, count, work, context});
    else
        for (size_t i = 0; i < count; i++)
            work(context, reader, i);
}

typedef struct {
    const gw_block *block;
    int64_t *rows;
} decoded;

static void decode(void *context, gw_reader *worker, size_t index)
{
    decoded *own = (decoded *)context + index;
    own->rows = gw_reader_rows(worker, own->block);
}

void gw_reader_visit(gw_reader *reader, gw_kind kind,
                     void (*visit)(void *context, gw_trace *trace, const void *row), void *context)
{
    const gw_blocks *blocks = &reader->blocks[kind];
    GW_VEC(decoded) batch = {0};
    for (size_t next = 0; next < blocks->count; batch.count = 0) {
        for (size_t rows = 0; next < blocks->count && !gw_reader_has_enough(reader, rows); next++) {
            gw_push(&batch, (decoded){.block = &blocks->items[next]});
            rows += blocks->items[next].header.rows;
        }
        gw_reader_share(reader, batch.count, decode, batch.items);
        GW_EACH (each, &batch) {
            for (size_t i = 0; each->rows && i < each->block->header.rows; i++)
                visit(context, each->block->trace, each->rows + i * gw_schemas[kind].column_count);
            free(each->rows);
        }
    }
    free(batch.items);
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
