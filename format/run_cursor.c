/* Reading a run file's rows. */
#include <string.h>

#include "format/run_file_private.h"

enum {
    TILE_ROWS = 32 /* taken from the chunks at once */
};

struct gw_cursor {
    int64_t *row, *tile_end; /* the next one in `tile` */
    size_t width;
    gw_run *run;
    gw_kind kind;
    gw_row_ranges ranges;
    size_t next_range;
    int64_t next, end; /* the rows of the range in hand that follow the tile */
    int64_t chunk;     /* the number of those that it holds */
    char *failure;
    gw_row_filter *keeps; /* or NULL */
    const void *context;
    size_t tile_rows, column_count; /* that it reads */
    uint8_t columns[GW_MAX_COLUMNS];
    gw_kept_chunk *held[GW_MAX_COLUMNS];
    int64_t limits[GW_MAX_COLUMNS];
    int64_t tile[];
};

/* For a column whose values are used as indices, what they stay below; else GW_NULL. */
static int64_t index_limit(const gw_run *run, const gw_column *column)
{
    static const struct {
        const char *name;
        gw_kind table, other_table;
    } references[] = {
        {"process", GW_PROCESSES, GW_PROCESSES},
        {"clock", GW_CLOCKS, GW_CLOCKS},
        {"communicator", GW_COMMUNICATORS, GW_COMMUNICATORS},
        {"match", GW_OPERATIONS, GW_OPERATIONS},
        {"interval", GW_KERNELS, GW_MPI_CALLS},
    };
    if (column->type == GW_TYPE_TEXT)
        return (int64_t)run->strings.count;
    for (size_t i = 0; i < GW_COUNT_OF(references); i++)
        if (strcmp(column->name, references[i].name) == 0)
            return gw_max(run->tables[references[i].table].stored_rows,
                          run->tables[references[i].other_table].stored_rows);
    return GW_NULL;
}

static bool stays_below(const int64_t *values, size_t step, size_t count, int64_t limit)
{
    bool below = true;
    for (size_t i = 0; limit != GW_NULL && i < count; i++)
        below &= (values[i * step] == GW_NULL) | ((uint64_t)values[i * step] < (uint64_t)limit);
    return below;
}

static bool fail(gw_cursor *cursor)
{
    cursor->failure = gw_copy_text(gw_error_message());
    cursor->end = cursor->next;
    cursor->next_range = cursor->ranges.count;
    return false;
}

static bool fill_tile(gw_cursor *cursor)
{
    while (cursor->next == cursor->end) {
        if (cursor->next_range == cursor->ranges.count)
            return false;
        gw_row_range range = cursor->ranges.items[cursor->next_range++];
        cursor->next = range.first;
        cursor->end = range.first + range.count;
    }
    bool enters = cursor->chunk < 0 || cursor->chunk != cursor->next / GW_CHUNK_ROWS;
    cursor->chunk = cursor->next / GW_CHUNK_ROWS;
    if (enters && gw_run_hold_chunks(cursor->run, cursor->kind, cursor->columns,
                                     cursor->column_count, cursor->chunk, cursor->held) != GW_OK)
        return fail(cursor);

    int64_t first = cursor->next % GW_CHUNK_ROWS;
    size_t count = (size_t)gw_min(gw_min(cursor->end - cursor->next, GW_CHUNK_ROWS - first),
                                  (int64_t)cursor->tile_rows);
    for (size_t i = 0; i < cursor->column_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it holds one for each column */
        const gw_chunk *chunk = cursor->held[i]->chunk;
        if (!chunk->varying && !enters)
            continue;
        int64_t *values = cursor->tile + cursor->columns[i];
        size_t rows = chunk->varying ? count : cursor->tile_rows;
        gw_chunk_get(chunk, (size_t)first, rows, values, cursor->width);
        if (!stays_below(values, cursor->width, rows, cursor->limits[i])) {
            const gw_schema *schema = &gw_schemas[cursor->kind];
            gw_run_fail_read(cursor->run, schema->name, schema->columns[cursor->columns[i]].name);
            return fail(cursor);
        }
    }
    cursor->next += (int64_t)count;
    cursor->row = cursor->tile;
    cursor->tile_end = cursor->tile + count * cursor->width;
    return true;
}

gw_cursor *gw_cursor_open_ranges(gw_run *run, gw_kind kind, gw_row_ranges ranges, uint64_t columns,
                                 gw_status status)
{
    const gw_schema *schema = &gw_schemas[kind];
    int64_t rows = 0;
    GW_EACH (range, &ranges)
        rows = gw_min(gw_max(rows, range->count), TILE_ROWS);
    size_t values = (size_t)rows * schema->column_count;
    gw_cursor *cursor = gw_reallocate(NULL, 1, sizeof *cursor + values * sizeof(int64_t));
    *cursor = (gw_cursor){.width = schema->column_count,
                          .run = run,
                          .kind = kind,
                          .ranges = ranges,
                          .chunk = -1,
                          .tile_rows = (size_t)rows};
    for (size_t i = 0; i < values; i++)
        cursor->tile[i] = GW_NULL;
    for (size_t i = 0; rows && i < schema->column_count; i++)
        if (columns >> i & 1 && run->tables[kind].columns[i].dataset > 0) {
            cursor->limits[cursor->column_count] =
                run->is_new ? GW_NULL : index_limit(run, &schema->columns[i]);
            cursor->columns[cursor->column_count++] = (uint8_t)i;
        }
    if (status != GW_OK)
        fail(cursor);
    return cursor;
}

gw_cursor *gw_cursor_open(gw_run *run, gw_kind kind, gw_row_range rows, uint64_t columns)
{
    gw_row_ranges ranges = {0};
    gw_status status = GW_OK;
    if (rows.first < 0 || rows.count < 0 || rows.count > run->tables[kind].stored_rows - rows.first)
        status = gw_run_fail_read(run, gw_schemas[kind].name, "");
    else if (rows.count)
        gw_push(&ranges, rows);
    return gw_cursor_open_ranges(run, kind, ranges, columns, status);
}

void gw_cursor_filter(gw_cursor *cursor, gw_row_filter *keeps, const void *context)
{
    cursor->keeps = keeps;
    cursor->context = context;
}

static inline const int64_t *next_row(gw_cursor *cursor)
{
    if (cursor->row == cursor->tile_end && !fill_tile(cursor))
        return NULL;
    cursor->row += cursor->width;
    return cursor->row - cursor->width;
}

int64_t gw_cursor_row(const gw_cursor *cursor)
{
    return cursor->next - 1 - (cursor->tile_end - cursor->row) / (int64_t)cursor->width;
}

const void *gw_cursor_next(gw_cursor *cursor)
{
    const int64_t *row;
    do
        row = next_row(cursor);
    while (cursor->keeps && row && !cursor->keeps(cursor->context, cursor->kind, row));
    return row;
}

int64_t gw_cursor_rows_left(const gw_cursor *cursor)
{
    int64_t rows = cursor->end - gw_cursor_row(cursor) - 1;
    for (size_t i = cursor->next_range; i < cursor->ranges.count; i++)
        rows += cursor->ranges.items[i].count;
    return rows;
}

gw_status gw_cursor_close(gw_cursor *cursor)
{
    if (cursor->chunk >= 0)
        gw_run_hold_chunks(cursor->run, cursor->kind, cursor->columns, cursor->column_count, -1,
                           cursor->held);
    gw_status status = cursor->failure ? gw_fail("%s", cursor->failure) : GW_OK;
    free(cursor->failure);
    free(cursor->ranges.items);
    free(cursor);
    return status;
}

gw_status gw_run_load(gw_run *run, gw_kind kind, void **rows, size_t *count)
{
    gw_row_range all = gw_run_rows(run, kind);
    size_t row_size = gw_schemas[kind].column_count * sizeof(int64_t), loaded = 0;
    char *bytes = gw_allocate((size_t)all.count, row_size);
    gw_cursor *cursor = gw_cursor_open(run, kind, all, GW_ALL_COLUMNS);
    for (const void *row; (row = gw_cursor_next(cursor));)
        memcpy(bytes + loaded++ * row_size, row, row_size);
    if (gw_cursor_close(cursor) != GW_OK) {
        free(bytes);
        return GW_FAILED;
    }
    *rows = bytes;
    *count = loaded;
    return GW_OK;
}
