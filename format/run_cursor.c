/* Reading a run file's rows. */
#include <string.h>

#include "base/parallel.h"
#include "format/run_file_private.h"

struct gw_cursor {
    gw_run *run;
    gw_kind kind;
    int64_t next, end;
    int64_t chunk_end; /* the row at which it needs other chunks */
    char *failure;
    size_t column_count; /* that it reads */
    uint8_t columns[GW_MAX_COLUMNS];
    gw_open_chunk *chunks[GW_MAX_COLUMNS];
    int64_t row[GW_MAX_COLUMNS];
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

static bool stays_below(const int64_t *values, size_t count, int64_t limit)
{
    for (size_t i = 0; limit != GW_NULL && i < count; i++)
        if (values[i] != GW_NULL && (values[i] < 0 || values[i] >= limit))
            return false;
    return true;
}

static bool read_values(gw_run *run, gw_kind kind, size_t position, gw_open_chunk *chunk)
{
    const gw_run_table *table = &run->tables[kind];
    const gw_run_column *stored = &table->columns[position];
    const gw_column *column = &gw_schemas[kind].columns[position];
    int64_t first = chunk->number * GW_CHUNK_ROWS;
    size_t count = (size_t)gw_min(table->stored_rows - first, GW_CHUNK_ROWS);

    gw_h5_lock();
    gw_packed_chunk packed = {0};
    if (stored->own_chunks)
        packed = gw_h5_read_chunk(stored->dataset, first);
    bool read = packed.bytes || gw_h5_read_integers(stored->dataset, first, count, chunk->values);
    gw_h5_unlock();

    if (packed.bytes)
        read = gw_chunk_unpack(packed, gw_run_chunk_rows(table->stored_rows), gw_run_width(column),
                               chunk->values);
    free(packed.bytes);
    return read && (run->is_new || stays_below(chunk->values, count, index_limit(run, column)));
}

/* Needs the table's lock. */
static void release(gw_open_chunk **chunk)
{
    if (*chunk && --(*chunk)->users == 0)
        free(*chunk);
    *chunk = NULL;
}

/* Needs the table's lock. */
static gw_open_chunk *use_kept(gw_run_column *column, int64_t number)
{
    for (size_t slot = 0; slot < GW_KEPT_CHUNKS; slot++)
        if (column->kept[slot] && column->kept[slot]->number == number) {
            column->kept[slot]->users++;
            return column->kept[slot];
        }
    return NULL;
}

static gw_status read_chunk(void *context, size_t index)
{
    gw_cursor *cursor = context;
    if (cursor->chunks[index])
        return GW_OK;
    gw_run_table *table = &cursor->run->tables[cursor->kind];
    size_t position = cursor->columns[index];
    gw_open_chunk *chunk = gw_reallocate(
        NULL, 1, sizeof *chunk + gw_run_chunk_rows(table->stored_rows) * sizeof(int64_t));
    chunk->number = cursor->next / GW_CHUNK_ROWS;
    if (!read_values(cursor->run, cursor->kind, position, chunk)) {
        free(chunk);
        const gw_schema *schema = &gw_schemas[cursor->kind];
        return gw_run_fail_read(cursor->run, schema->name, schema->columns[position].name);
    }

    gw_run_column *column = &table->columns[position];
    pthread_mutex_lock(&table->lock);
    gw_open_chunk **slot = &column->kept[column->next_kept++ % GW_KEPT_CHUNKS];
    release(slot);
    chunk->users = 2;
    cursor->chunks[index] = *slot = chunk;
    pthread_mutex_unlock(&table->lock);
    return GW_OK;
}

static bool enter_chunks(gw_cursor *cursor)
{
    gw_run_table *table = &cursor->run->tables[cursor->kind];
    int64_t number = cursor->next / GW_CHUNK_ROWS;
    bool all_kept = true;
    pthread_mutex_lock(&table->lock);
    for (size_t i = 0; i < cursor->column_count; i++) {
        release(&cursor->chunks[i]);
        cursor->chunks[i] = use_kept(&table->columns[cursor->columns[i]], number);
        all_kept &= cursor->chunks[i] != NULL;
    }
    pthread_mutex_unlock(&table->lock);

    if (!all_kept && gw_parallel_try(cursor->column_count, read_chunk, cursor) != GW_OK) {
        cursor->failure = gw_copy_text(gw_error_message());
        cursor->end = cursor->next;
        return false;
    }
    cursor->chunk_end = gw_min(cursor->end, (number + 1) * GW_CHUNK_ROWS);
    return true;
}

gw_cursor *gw_cursor_open(gw_run *run, gw_kind kind, gw_row_range rows, uint64_t columns)
{
    const gw_run_table *table = &run->tables[kind];
    gw_cursor *cursor = gw_allocate(1, sizeof *cursor);
    cursor->run = run;
    cursor->kind = kind;
    gw_row_clear(kind, cursor->row);
    if (rows.first < 0 || rows.count < 0 || rows.count > table->stored_rows - rows.first) {
        gw_run_fail_read(run, gw_schemas[kind].name, "");
        cursor->failure = gw_copy_text(gw_error_message());
        return cursor;
    }
    cursor->next = cursor->chunk_end = rows.first;
    cursor->end = rows.first + rows.count;
    for (size_t i = 0; i < gw_schemas[kind].column_count; i++)
        if (columns >> i & 1 && table->columns[i].dataset > 0)
            cursor->columns[cursor->column_count++] = (uint8_t)i;
    return cursor;
}

const void *gw_cursor_next(gw_cursor *cursor)
{
    if (cursor->next == cursor->chunk_end && (cursor->next == cursor->end || !enter_chunks(cursor)))
        return NULL;
    size_t offset = (size_t)cursor->next++ % GW_CHUNK_ROWS;
    for (size_t i = 0, count = cursor->column_count; i < count; i++)
        cursor->row[cursor->columns[i]] = cursor->chunks[i]->values[offset];
    return cursor->row;
}

gw_status gw_cursor_close(gw_cursor *cursor)
{
    gw_run_table *table = &cursor->run->tables[cursor->kind];
    pthread_mutex_lock(&table->lock);
    for (size_t i = 0; i < cursor->column_count; i++)
        release(&cursor->chunks[i]);
    pthread_mutex_unlock(&table->lock);
    gw_status status = cursor->failure ? gw_fail("%s", cursor->failure) : GW_OK;
    free(cursor->failure);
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
