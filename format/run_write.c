/* Appending rows to a run file, and sealing it. */
#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "format/run_file_private.h"
#include "format/run_slab.h"
#include "format/run_texts.h"

enum {
    PENDING_CHUNKS = 4,
    PENDING_ROWS = PENDING_CHUNKS * GW_CHUNK_ROWS,
    PENDING_STRIDE = PENDING_ROWS + 8, /* keeps the columns off each other's cache sets */
    TILE_ROWS = 128,                   /* rows that stay in the cache while they become columns */
};

static const char *unit_of(gw_type type)
{
    static const char *const units[] = {
        [GW_TYPE_INT32] = "",
        [GW_TYPE_INT64] = "",
        [GW_TYPE_BYTES] = "bytes",
        [GW_TYPE_TIME] = "ns",
        [GW_TYPE_DURATION] = "ns",
        [GW_TYPE_TEXT] = "row in /strings",
        [GW_TYPE_ENUM] = "position in `names`",
    };
    return units[type];
}

static bool make_datasets(gw_run *run, gw_kind kind, size_t chunk_rows)
{
    const gw_schema *schema = &gw_schemas[kind];
    hid_t group = gw_h5_make_group(run->file, schema->name, schema->help);
    bool made = group >= 0;
    for (size_t i = 0; made && i < schema->column_count; i++) {
        const gw_column *column = &schema->columns[i];
        hid_t type = gw_run_width(column) == 4 ? H5T_STD_I32LE : H5T_STD_I64LE;
        hid_t dataset = gw_h5_make_column(group, column->name, type, 0, chunk_rows);
        run->tables[kind].columns[i] = (gw_run_column){.dataset = dataset, .own_chunks = true};
        made = dataset >= 0 && gw_h5_describe(dataset, unit_of(column->type), column->help) &&
               (!column->values ||
                gw_h5_set_texts(dataset, "names", column->values->names, column->values->count));
    }
    return gw_h5_close(group) && made;
}

/* The pending rows of one table on their way into the file. */
typedef struct {
    gw_run *run;
    gw_kind kind;
    size_t chunk_rows, chunks;                               /* in each column */
    gw_packed_chunk packed[GW_MAX_COLUMNS * PENDING_CHUNKS]; /* empty for the column's `constant` */
    bool is_constant[GW_MAX_COLUMNS * PENDING_CHUNKS];
} batch;

static void pack_chunk(void *context, size_t index)
{
    batch *work = context;
    const gw_run_table *table = &work->run->tables[work->kind];
    size_t column = index / work->chunks, first = index % work->chunks * work->chunk_rows;
    int64_t *values = table->pending + column * PENDING_STRIDE + first;
    for (size_t i = table->pending_rows - first; i < work->chunk_rows; i++)
        values[i] = GW_NULL;
    const gw_run_column *stored = &table->columns[column];
    bool is_constant = memcmp(values, values + 1, (work->chunk_rows - 1) * sizeof *values) == 0;
    work->is_constant[index] = is_constant;
    if (!is_constant || !stored->constant.bytes || stored->constant_value != *values)
        work->packed[index] = gw_chunk_pack(values, work->chunk_rows,
                                            gw_run_width(&gw_schemas[work->kind].columns[column]));
}

/* Many columns hold one value for long stretches, whose chunks then need packing only once. */
static void keep_or_free_chunk(batch *work, size_t index)
{
    if (!work->is_constant[index] || !work->packed[index].bytes) {
        free(work->packed[index].bytes);
        return;
    }
    gw_run_table *table = &work->run->tables[work->kind];
    size_t column = index / work->chunks, first = index % work->chunks * work->chunk_rows;
    free(table->columns[column].constant.bytes);
    table->columns[column].constant = work->packed[index];
    table->columns[column].constant_value = table->pending[column * PENDING_STRIDE + first];
}

static bool write_column(const batch *work, size_t column)
{
    const gw_run_table *table = &work->run->tables[work->kind];
    hid_t dataset = table->columns[column].dataset;
    hsize_t first = (hsize_t)table->stored_rows;
    bool written = H5Dset_extent(dataset, &(hsize_t){first + table->pending_rows}) >= 0;
    for (size_t i = 0; written && i < work->chunks; i++, first += work->chunk_rows) {
        gw_packed_chunk chunk = work->packed[column * work->chunks + i];
        if (!chunk.bytes)
            chunk = table->columns[column].constant;
        written = H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, chunk.size, chunk.bytes) >= 0;
    }
    return written;
}

/* Only a table's last batch may end within a chunk. */
static gw_status store_pending(gw_run *run, gw_kind kind)
{
    gw_run_table *table = &run->tables[kind];
    size_t columns = gw_schemas[kind].column_count;
    batch work = {.run = run, .kind = kind};
    work.chunk_rows = gw_run_chunk_rows(table->stored_rows + (int64_t)table->pending_rows);
    work.chunks = (table->pending_rows + work.chunk_rows - 1) / work.chunk_rows;
    gw_parallel_for(columns * work.chunks, pack_chunk, &work);

    gw_h5_lock();
    bool written = table->stored_rows > 0 || make_datasets(run, kind, work.chunk_rows);
    for (size_t i = 0; written && i < columns; i++)
        written = write_column(&work, i);
    gw_status status = written ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();

    for (size_t i = 0; i < columns * work.chunks; i++)
        keep_or_free_chunk(&work, i);
    table->stored_rows += (int64_t)table->pending_rows;
    table->pending_rows = 0;
    return status;
}

/* `ranks` lie `stride` values apart. */
static gw_status index_rows(gw_run *run, gw_kind kind, const int64_t *ranks, size_t stride,
                            size_t count)
{
    gw_run_table *table = &run->tables[kind];
    for (size_t i = 0; i < count; i++) {
        int64_t rank = ranks[i * stride];
        size_t known = table->index.count;
        if (known && rank < table->index.items[known - 1].rank)
            return gw_fail("cannot write %s: rank %" PRId64 " is out of order in /%s", run->path,
                           rank, gw_schemas[kind].name);
        if (!known || rank > table->index.items[known - 1].rank)
            gw_push(
                &table->index,
                (gw_index_row){rank, table->stored_rows + (int64_t)(table->pending_rows + i), 0});
        table->index.items[table->index.count - 1].count++;
    }
    return GW_OK;
}

static gw_status append_tile(gw_run *run, gw_kind kind, const int64_t *rows, size_t count)
{
    gw_run_table *table = &run->tables[kind];
    size_t width = gw_schemas[kind].column_count;
    if (gw_schema_is_per_rank(kind) && index_rows(run, kind, rows, width, count) != GW_OK)
        return GW_FAILED;
    if (!table->pending)
        table->pending = gw_reallocate(NULL, width * PENDING_STRIDE, sizeof *table->pending);
    for (size_t column = 0; column < width; column++) {
        int64_t *values = table->pending + column * PENDING_STRIDE + table->pending_rows;
        for (size_t i = 0; i < count; i++)
            values[i] = rows[i * width + column];
    }
    table->pending_rows += count;
    return table->pending_rows == PENDING_ROWS ? store_pending(run, kind) : GW_OK;
}

gw_status gw_run_append(gw_run *run, gw_kind kind, const void *rows, size_t count)
{
    gw_run_table *table = &run->tables[kind];
    gw_status status = GW_OK;
    pthread_mutex_lock(&table->lock);
    for (size_t done = 0, tile; status == GW_OK && done < count; done += tile) {
        tile = TILE_ROWS - table->pending_rows % TILE_ROWS;
        tile = tile < count - done ? tile : count - done;
        status = append_tile(run, kind,
                             (const int64_t *)rows + done * gw_schemas[kind].column_count, tile);
    }
    pthread_mutex_unlock(&table->lock);
    return status;
}

static gw_status store_slab(gw_run *run, gw_kind kind, const gw_slab *slab)
{
    gw_run_table *table = &run->tables[kind];
    hsize_t first = (hsize_t)table->stored_rows;
    gw_h5_lock();
    bool written = first > 0 || make_datasets(run, kind, GW_CHUNK_ROWS);
    for (size_t i = 0; written && i < gw_schemas[kind].column_count; i++) {
        hid_t dataset = table->columns[i].dataset;
        gw_packed_chunk chunk = slab->columns[i];
        written = H5Dset_extent(dataset, &(hsize_t){first + GW_CHUNK_ROWS}) >= 0 &&
                  H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, chunk.size, chunk.bytes) >= 0;
    }
    gw_status status = written ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();
    table->stored_rows += GW_CHUNK_ROWS;
    return status;
}

static gw_status append_aligned_slab(gw_run *run, gw_kind kind, const gw_slab *slab)
{
    if (run->tables[kind].pending_rows && store_pending(run, kind) != GW_OK)
        return GW_FAILED;
    int64_t *ranks = gw_slab_column(slab, kind, 0);
    gw_status status = index_rows(run, kind, ranks, 1, GW_CHUNK_ROWS);
    free(ranks);
    return status == GW_OK ? store_slab(run, kind, slab) : status;
}

gw_status gw_run_append_slab(gw_run *run, gw_kind kind, const gw_slab *slab)
{
    gw_run_table *table = &run->tables[kind];
    pthread_mutex_lock(&table->lock);
    bool aligned = table->pending_rows % GW_CHUNK_ROWS == 0;
    gw_status status = aligned ? append_aligned_slab(run, kind, slab) : GW_OK;
    pthread_mutex_unlock(&table->lock);
    if (!aligned) {
        int64_t *rows = gw_slab_rows(slab, kind);
        status = gw_run_append(run, kind, rows, GW_CHUNK_ROWS);
        free(rows);
    }
    return status;
}

static bool write_index(hid_t group, const gw_run_table *table, const char *name)
{
    hid_t dataset = gw_h5_make_matrix(group, name, table->index.count, 3);
    bool written = !table->index.count || H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL,
                                                   H5P_DEFAULT, table->index.items) >= 0;
    return gw_h5_close(dataset) && written;
}

static bool write_indices(gw_run *run)
{
    hid_t group = gw_h5_make_group(run->file, "index",
                                   "For each table and rank: the rank, its first row, its rows");
    bool written = group >= 0;
    for (gw_kind kind = 0; written && kind < GW_KIND_COUNT; kind++)
        if (gw_schema_is_per_rank(kind))
            written = write_index(group, &run->tables[kind], gw_schemas[kind].name);
    return gw_h5_close(group) && written;
}

static bool write_strings(gw_run *run)
{
    const gw_strings *pool = &run->strings;
    for (size_t i = 0; i < pool->count; i++)
        gw_text_make_utf8(pool->texts[i]);
    hid_t dataset = gw_h5_make_column(run->file, "strings", gw_h5_text_type(), pool->count, 0);
    bool written = gw_h5_describe(dataset, "", "The texts that text columns refer to") &&
                   gw_run_write_texts(dataset, pool->count, pool->texts);
    return gw_h5_close(dataset) && written;
}

gw_status gw_run_seal(gw_run *run, gw_strings *strings)
{
    run->strings = *strings;
    *strings = (gw_strings){0};
    gw_map_free(&run->strings.numbers);
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++) {
        if (store_pending(run, kind) != GW_OK)
            return GW_FAILED;
        free(run->tables[kind].pending);
        run->tables[kind].pending = NULL;
    }
    gw_h5_lock();
    gw_status status = write_indices(run) && write_strings(run) ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();
    return status;
}
