/* Every column's data is filled beforehand with the code for "equal to its base". So a value that
 * is as in the row above, as most are, costs only a comparison. */
#include "wrapper/core/packed_block.h"

#include <stdlib.h>
#include <string.h>

#include "format/gwt_codes.h"
#include "wrapper/core/lane.h"

enum {
    SAME = 1,
    /* The extra cache line keeps the columns from competing for the same cache sets. */
    ROOM = GW_PACKED_BLOCK_ROWS * GW_VARINT_MAX + GW_CACHE_LINE,
    FILLED_AHEAD = 256, /* rows */
    KIND_SLOTS = 256,
};

typedef struct {
    uint8_t *at; /* row N goes to at[N]: it moves on with each code that is longer than a byte */
    int64_t last;
    uint8_t *filled;
} series;

typedef struct {
    size_t column;
    gw_coding coding;
} layout;

/* The columns that a packed row has. */
/* clang-format off */
#define CALL_COLUMNS(X) \
    X(start, AFTER_END) X(end, AFTER_START) X(name, DELTA) X(thread, DELTA) X(calls, DELTA) \
    X(path, DELTA)
#define OPERATION_COLUMNS(X) \
    X(posted, DELTA) X(start, AFTER_START) X(interval_start, AFTER_START) X(end, AFTER_START) \
    X(library, DELTA) X(kind, KEY) X(communicator, DELTA) X(member, DELTA) X(peer, DELTA) \
    X(tag, DELTA) X(ordinal, BY_KEY) X(bytes, DELTA) X(datatype, DELTA) X(thread, DELTA) \
    X(basis, DELTA) X(path, DELTA)
/* clang-format on */

#define SERIES(name, coding) series name;
#define OF_CALL(name, coding) {GW_COLUMN(gw_mpi_call_row, name), GW_CODING_##coding},
#define OF_OPERATION(name, coding) {GW_COLUMN(gw_operation_row, name), GW_CODING_##coding},
static const layout call_layout[] = {CALL_COLUMNS(OF_CALL)};
static const layout operation_layout[] = {OPERATION_COLUMNS(OF_OPERATION)};

struct gw_packed_block {
    gw_kind kind;
    const layout *layout;
    size_t series_count, rows;
    int64_t first, last; /* of the column that orders the rows */
    union {
        struct {
            CALL_COLUMNS(SERIES)
        } call;
        struct {
            OPERATION_COLUMNS(SERIES)
        } operation;
        series all[GW_COUNT_OF(operation_layout)];
    };
    int64_t ordinals[KIND_SLOTS];
    uint8_t data[];
};

gw_packed_block *gw_packed_block_new(gw_kind kind)
{
    bool calls = kind == GW_MPI_CALLS;
    size_t count = calls ? GW_COUNT_OF(call_layout) : GW_COUNT_OF(operation_layout);
    gw_packed_block *block = malloc(sizeof *block + count * ROOM);
    if (!block)
        return NULL;
    *block = (gw_packed_block){kind, calls ? call_layout : operation_layout, .series_count = count};
    gw_packed_block_clear(block);
    return block;
}

void gw_packed_block_clear(gw_packed_block *block)
{
    block->rows = 0;
    block->first = INT64_MAX;
    block->last = GW_NULL;
    memset(block->ordinals, 0, sizeof block->ordinals);
    for (size_t i = 0; i < block->series_count; i++)
        block->all[i] = (series){block->data + i * ROOM, 0, block->data + i * ROOM};
}

/* Makes sure that whatever so many more rows leave out of a column reads as SAME. */
static void fill_ahead(gw_packed_block *block)
{
    size_t rows = (size_t)gw_min(FILLED_AHEAD, GW_PACKED_BLOCK_ROWS - (int64_t)block->rows);
    for (series *s = block->all; s < block->all + block->series_count; s++) {
        uint8_t *until = s->at + block->rows + rows * GW_VARINT_MAX;
        if (until > s->filled)
            memset(s->filled, SAME, (size_t)(until - s->filled));
        s->filled = until > s->filled ? until : s->filled;
    }
}

static __attribute__((noinline)) void put_any(series *s, size_t row, int64_t value, int64_t base)
{
    s->at = gw_put_varint(s->at + row, gw_gwt_code(value, base)) - row - 1;
}

/* For a known value. */
GW_INLINE void put(series *s, size_t row, int64_t value, int64_t base)
{
    uint64_t code = gw_zigzag((uint64_t)value - (uint64_t)base);
    if (code < 0x7f)
        s->at[row] = (uint8_t)(code + 1);
    else
        put_any(s, row, value, base);
}

/* The codes of times hover around the step from one byte to two, so this does not branch on that.
 * It spoils the next byte, and so must be used for every row. A null is far from any base. */
GW_INLINE void put_time(series *s, size_t row, int64_t value, int64_t base)
{
    uint64_t code = gw_zigzag((uint64_t)value - (uint64_t)base);
    if (code >= 0x3fff) {
        put_any(s, row, value, base);
        return;
    }
    uint8_t *at = s->at;
    uint64_t has_more = (++code + 0x3f80) >> 14;
    at[row] = (uint8_t)(code | has_more << 7);
    at[row + 1] = (uint8_t)(code >> 7);
    s->at = at + has_more;
}

GW_INLINE void put_after(series *s, size_t row, int64_t value, bool is_null, int64_t *last)
{
    int64_t base = *last;
    if (value == base)
        return;
    if (is_null) {
        s->at[row] = 0;
        return;
    }
    *last = value;
    put(s, row, value, base);
}

GW_INLINE void put_delta(series *s, size_t row, int64_t value)
{
    put_after(s, row, value, value == GW_NULL, &s->last);
}

GW_INLINE void put_packed_delta(series *s, size_t row, int32_t value)
{
    put_after(s, row, value, value < 0, &s->last);
}

GW_INLINE size_t count_row(gw_packed_block *block, int64_t time)
{
    if (block->rows % FILLED_AHEAD == 0)
        fill_ahead(block);
    block->first = gw_min(block->first, time);
    block->last = gw_max(block->last, time);
    return block->rows++;
}

GW_INLINE void add_call(gw_packed_block *block, const gw_packed_call *call)
{
    size_t row = count_row(block, call->start);
    __typeof__(block->call) *to = &block->call;
    put_time(&to->start, row, call->start, to->end.last);
    put_time(&to->end, row, to->end.last = call->end, call->start);
    put_packed_delta(&to->name, row, call->name);
    put_packed_delta(&to->thread, row, call->thread);
    put_packed_delta(&to->path, row, call->path);
    if (row == 0)
        put_delta(&to->calls, row, 1);
}

GW_INLINE void add_operation(gw_packed_block *block, const gw_packed_operation *operation)
{
    size_t row = count_row(block, operation->posted);
    __typeof__(block->operation) *to = &block->operation;
    put_time(&to->posted, row, operation->posted, to->posted.last);
    to->posted.last = operation->posted;
    if (operation->interval_start != operation->posted)
        put(&to->interval_start, row, operation->interval_start, operation->posted);
    put_time(&to->end, row, operation->end, operation->posted);
    put(&to->kind, row, operation->kind, 0);
    put_delta(&to->communicator, row, operation->communicator);
    put_packed_delta(&to->member, row, operation->member);
    put_packed_delta(&to->peer, row, operation->peer);
    put_packed_delta(&to->tag, row, operation->tag);
    put_after(&to->ordinal, row, operation->ordinal, operation->ordinal == GW_NULL,
              &block->ordinals[(uint8_t)operation->kind]);
    put_delta(&to->bytes, row, operation->bytes);
    put_packed_delta(&to->datatype, row, operation->datatype);
    put_packed_delta(&to->thread, row, operation->thread);
    put_packed_delta(&to->basis, row, operation->basis);
    put_packed_delta(&to->path, row, operation->path);
    if (row == 0)
        put_delta(&to->library, row, GW_LIBRARY_MPI);
}

const gw_packed_operation *gw_packed_blocks_fill(gw_packed_block *calls,
                                                 gw_packed_block *operations, gw_packed_rows *rows)
{
    gw_packed_rows rest = *rows;
    const gw_packed_operation *last = NULL;
    for (;;) {
        int form = gw_packed_form(&rest);
        if (form == GW_PACKED_CALL && calls->rows < GW_PACKED_BLOCK_ROWS)
            add_call(calls, gw_packed_take(&rest, sizeof(gw_packed_call)));
        else if (form == GW_PACKED_OPERATION && operations->rows < GW_PACKED_BLOCK_ROWS)
            add_operation(operations, last = gw_packed_take(&rest, sizeof *last));
        else
            break;
    }
    *rows = rest;
    return last;
}

size_t gw_packed_block_rows(const gw_packed_block *block)
{
    return block->rows;
}

int64_t gw_packed_block_latest(const gw_packed_block *block)
{
    return block->kind == GW_MPI_CALLS && block->rows ? gw_max(block->last, block->call.end.last)
                                                      : block->last;
}

gw_status gw_packed_block_encode(const gw_packed_block *block, gw_gwt_encoder *encoder,
                                 gw_bytes *bytes)
{
    gw_gwt_coded_column columns[GW_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < block->series_count; i++) {
        const uint8_t *data = block->data + i * ROOM;
        columns[block->layout[i].column] = (gw_gwt_coded_column){
            block->layout[i].coding, {data, (size_t)(block->all[i].at + block->rows - data)}};
    }
    gw_gwt_block header = {block->kind, .rows = (uint32_t)block->rows, .first = block->first,
                           .last = block->last};
    return gw_gwt_encode_columns(encoder, header, columns, bytes);
}
