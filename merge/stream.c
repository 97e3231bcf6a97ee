#include "merge/stream.h"

#include "merge/progress.h"

enum {
    TILE_ROWS = 64,           /* stay in the cache while one column after another is translated */
    MOST_HELD_ROWS = 1 << 17, /* beyond these, blocks that are not due are let go */
    MOST_RELOADS = 3, /* of one block, so that truly interleaved ones are not decoded forever */
};

typedef struct {
    int64_t time;
    size_t row;
} sort_key;

struct gw_stream_block {
    const gw_block *block;
    int64_t time;  /* of its next row; until it joins the heap, the one in its header */
    int64_t *rows; /* NULL if it is damaged, or was let go */
    sort_key *order;
    size_t next;
    int reloads;
};

/* `piece` is the one that served last, or {0}. It holds only sound stamps. */
static inline int64_t aligned(const gw_trace *trace, gw_clock_piece *piece, int64_t stamp)
{
    if (stamp < piece->first || stamp >= piece->end) {
        if (!gw_stamp_is_sound(stamp))
            return GW_NULL;
        *piece = trace->model ? gw_clock_piece_at(trace->model, stamp)
                              : (gw_clock_piece){.first = INT64_MIN, .end = INT64_MAX};
        piece->first = gw_max(piece->first, GW_FIRST_SOUND_STAMP);
        piece->end = gw_min(piece->end, GW_LAST_SOUND_STAMP + 1);
    }
    return gw_clock_piece_align(piece, stamp);
}

static const gw_trace_text *text_of(const gw_trace *trace, int64_t number)
{
    static const gw_trace_text lost = {.number = -1};
    return (uint64_t)number < trace->texts.count ? &trace->texts.items[number] : &lost;
}

/* The positions of the columns that a trace stores with one type. */
typedef struct {
    uint8_t at[GW_MAX_COLUMNS];
    size_t count;
} columns;

static columns columns_with(gw_kind kind, gw_type type)
{
    columns found = {0};
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        if (gw_schemas[kind].columns[i].type == type &&
            gw_schemas[kind].columns[i].coding != GW_CODING_MERGED)
            found.at[found.count++] = (uint8_t)i;
    return found;
}

void gw_stream_translate(const gw_trace *trace, gw_kind kind, int64_t *rows, size_t count)
{
    columns times = columns_with(kind, GW_TYPE_TIME), texts = columns_with(kind, GW_TYPE_TEXT);
    size_t width = gw_schemas[kind].column_count;
    gw_clock_piece piece = {0};
    int64_t rank = trace->process.rank, process = (int64_t)trace->owner;
    for (size_t done = 0; done < count; done += TILE_ROWS) {
        int64_t *first = rows + done * width;
        const int64_t *end = rows + (count - done < TILE_ROWS ? count : done + TILE_ROWS) * width;
        for (int64_t *row = first; row < end; row += width) {
            row[GW_COLUMN(gw_kernel_row, rank)] = rank;
            if (kind != GW_PROCESSES)
                row[GW_COLUMN(gw_kernel_row, process)] = process;
            if (kind == GW_KERNELS)
                row[GW_COLUMN(gw_kernel_row, kind)] =
                    text_of(trace, row[GW_COLUMN(gw_kernel_row, name)])->names_nccl
                        ? GW_KERNEL_NCCL
                        : GW_KERNEL_COMPUTE;
        }
        for (size_t i = 0; i < times.count; i++)
            for (size_t at = times.at[i]; at < (size_t)(end - first); at += width)
                first[at] = aligned(trace, &piece, first[at]);
        for (size_t i = 0; i < texts.count; i++)
            for (size_t at = texts.at[i]; at < (size_t)(end - first); at += width) {
                int32_t number = text_of(trace, first[at])->number;
                first[at] = number < 0 ? GW_NULL : number;
            }
    }
}

static int compare_keys(const void *left, const void *right)
{
    const sort_key *a = left, *b = right;
    return a->time != b->time ? gw_compare(a->time, b->time)
                              : gw_compare((int64_t)a->row, (int64_t)b->row);
}

/* Rows are mostly in order, or a few places off, so insertion is tried first. */
static void sort_keys(sort_key *keys, size_t count)
{
    size_t moves_left = 8 * count;
    for (size_t i = 1; i < count; i++) {
        sort_key key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1].time > key.time && moves_left; place--, moves_left--)
            keys[place] = keys[place - 1];
        keys[place] = key;
        if (!moves_left) {
            gw_sort(keys, count, sizeof *keys, compare_keys);
            return;
        }
    }
}

static int64_t first_time(const gw_block *block)
{
    return aligned(block->trace, &(gw_clock_piece){0}, block->header.first);
}

/* A row without a time takes its place at the beginning of its block. */
static void order_rows(gw_kind kind, gw_stream_block *loaded)
{
    size_t count = loaded->block->header.rows, width = gw_schemas[kind].column_count;
    int column = gw_schema_time_column(kind);
    int64_t earliest = first_time(loaded->block);
    loaded->order = gw_reallocate(NULL, count, sizeof *loaded->order);
    for (size_t i = 0; i < count; i++) {
        int64_t time = column < 0 ? GW_NULL : loaded->rows[i * width + (size_t)column];
        loaded->order[i] = (sort_key){gw_max(time, earliest), i};
    }
    sort_keys(loaded->order, count);
}

static bool comes_first(const gw_stream_block *a, const gw_stream_block *b)
{
    return a->time != b->time ? a->time < b->time : a->block < b->block;
}

static void unload(gw_stream_block *loaded)
{
    free(loaded->rows);
    free(loaded->order);
    loaded->rows = NULL;
    loaded->order = NULL;
}

static void decode(const gw_stream *stream, gw_reader *worker, gw_stream_block *next)
{
    const gw_block *block = next->block;
    next->rows = gw_reader_rows(worker, block);
    if (next->rows) {
        gw_stream_translate(block->trace, stream->kind, next->rows, block->header.rows);
        if (stream->kind == GW_OPERATIONS && stream->reader->fill_matches)
            stream->reader->fill_matches(stream->reader->fill_context, block,
                                         (gw_operation_row *)next->rows);
        order_rows(stream->kind, next);
    }
}

static void load(void *context, gw_reader *worker, size_t index)
{
    const gw_stream *stream = context;
    gw_stream_block *next = &stream->blocks[stream->loaded + index];
    gw_progress_add(next->block->header.rows);
    decode(stream, worker, next);
}

/* One long range or request makes its block begin early, and a run may have many such. */
static void let_go_of_latest(gw_stream *stream)
{
    gw_stream_block *latest = NULL;
    for (size_t i = 1; i < stream->heap.count; i++) {
        gw_stream_block *each = stream->heap.items[i];
        if (each->rows && each->reloads < MOST_RELOADS && (!latest || each->time > latest->time))
            latest = each;
    }
    if (latest) {
        stream->held_rows -= latest->block->header.rows;
        latest->reloads++;
        unload(latest);
    }
}

static void hold(gw_stream *stream, const gw_stream_block *loaded)
{
    stream->held_rows += loaded->block->header.rows;
    if (stream->held_rows > MOST_HELD_ROWS && loaded->block->header.rows >= GW_GWT_MAX_ROWS / 16)
        let_go_of_latest(stream);
}

static void load_ahead(gw_stream *stream)
{
    size_t end = stream->loaded;
    for (size_t rows = 0; end < stream->block_count && !gw_reader_has_enough(stream->reader, rows);
         end++)
        rows += stream->blocks[end].block->header.rows;
    gw_reader_share(stream->reader, end - stream->loaded, load, stream);
    stream->loaded = end;
}

static void join_heap(gw_stream *stream)
{
    if (stream->joined == stream->loaded)
        load_ahead(stream);
    gw_stream_block *next = &stream->blocks[stream->joined++];
    if (!next->rows)
        return;
    next->time = next->order[0].time;
    gw_push(&stream->heap, next);
    gw_stream_block **heap = stream->heap.items;
    size_t place = stream->heap.count - 1;
    for (; place > 0 && comes_first(next, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = next;
    hold(stream, next);
}

static void sink_top(gw_stream_block **heap, size_t count)
{
    gw_stream_block *top = heap[0];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && comes_first(heap[child + 1], heap[child]);
        if (!comes_first(heap[child], top))
            break;
        heap[place] = heap[child];
    }
    heap[place] = top;
}

static void find_row(gw_stream *stream)
{
    for (;;) {
        gw_stream_block **heap = stream->heap.items;
        if (stream->joined < stream->block_count &&
            (!stream->heap.count || comes_first(&stream->blocks[stream->joined], heap[0]))) {
            join_heap(stream);
            continue;
        }
        if (!stream->heap.count || heap[0]->rows)
            break;
        decode(stream, stream->reader, heap[0]);
        if (heap[0]->rows) {
            hold(stream, heap[0]);
        } else {
            heap[0] = heap[--stream->heap.count];
            sink_top(heap, stream->heap.count);
        }
    }
    const gw_stream_block *top = stream->heap.count ? stream->heap.items[0] : NULL;
    stream->rival_time =
        stream->joined < stream->block_count ? stream->blocks[stream->joined].time : INT64_MAX;
    for (size_t child = 1; child <= 2 && child < stream->heap.count; child++)
        stream->rival_time = gw_min(stream->rival_time, stream->heap.items[child]->time);
    stream->row = top ? top->rows + top->order[top->next].row * stream->width : NULL;
    stream->time = top ? top->time : INT64_MAX;
}

static int compare_blocks(const void *left, const void *right)
{
    return comes_first(right, left) - comes_first(left, right);
}

void gw_stream_open(gw_stream *stream, gw_reader *reader, gw_kind kind)
{
    const gw_blocks *blocks = &reader->blocks[kind];
    *stream = (gw_stream){.reader = reader,
                          .kind = kind,
                          .width = gw_schemas[kind].column_count,
                          .block_count = blocks->count};
    stream->blocks = gw_allocate(blocks->count, sizeof *stream->blocks);
    for (size_t i = 0; i < blocks->count; i++) {
        stream->blocks[i].block = &blocks->items[i];
        stream->blocks[i].time = first_time(&blocks->items[i]);
    }
    gw_sort(stream->blocks, blocks->count, sizeof *stream->blocks, compare_blocks);
    find_row(stream);
}

void gw_stream_next(gw_stream *stream)
{
    gw_stream_block **heap = stream->heap.items, *top = heap[0];
    if (++top->next < top->block->header.rows) {
        top->time = top->order[top->next].time;
        if (top->time < stream->rival_time) {
            stream->time = top->time;
            stream->row = top->rows + top->order[top->next].row * stream->width;
            return;
        }
    } else {
        stream->held_rows -= top->block->header.rows;
        unload(top);
        heap[0] = heap[--stream->heap.count];
    }
    if (stream->heap.count > 1)
        sink_top(heap, stream->heap.count);
    find_row(stream);
}

void gw_stream_close(gw_stream *stream)
{
    GW_EACH (loaded, &stream->heap)
        unload(*loaded);
    for (size_t i = stream->joined; i < stream->loaded; i++)
        unload(&stream->blocks[i]);
    free(stream->heap.items);
    free(stream->blocks);
}
