/* Appending rows to a run file, and sealing it. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "format/run_file_private.h"
#include "format/run_texts.h"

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

static gw_status index_slab(gw_run *run, const gw_slab *slab, size_t rows)
{
    gw_run_table *table = &run->tables[slab->kind];
    gw_chunk *ranks = gw_slab_column(slab, 0);
    gw_status status = GW_OK;
    for (size_t i = 0, step = ranks->varying ? 1 : rows; i < rows; i += step) {
        int64_t rank;
        gw_chunk_get(ranks, i, 1, &rank, 1);
        size_t known = table->index.count;
        if (known && rank < table->index.items[known - 1].rank)
            status = gw_fail("cannot write %s: rank %" PRId64 " is out of order in /%s", run->path,
                             rank, gw_schemas[slab->kind].name);
        if (!known || rank > table->index.items[known - 1].rank)
            gw_push(&table->index, (gw_index_row){rank, table->stored_rows + (int64_t)i, 0});
        table->index.items[table->index.count - 1].count += (int64_t)step;
    }
    free(ranks);
    return status;
}

/* Only in a table's last slab may `rows` be less than a chunk's. */
static gw_status store_slab(gw_run *run, const gw_slab *slab, size_t rows)
{
    gw_run_table *table = &run->tables[slab->kind];
    if (rows && gw_schema_is_per_rank(slab->kind) && index_slab(run, slab, rows) != GW_OK)
        return GW_FAILED;
    hsize_t first = (hsize_t)table->stored_rows;
    gw_h5_lock();
    bool written = first > 0 || make_datasets(run, slab->kind, gw_run_chunk_rows((int64_t)rows));
    for (size_t i = 0; written && rows && i < gw_schemas[slab->kind].column_count; i++) {
        hid_t dataset = table->columns[i].dataset;
        gw_packed_chunk chunk = slab->columns[i];
        written = H5Dset_extent(dataset, &(hsize_t){first + rows}) >= 0 &&
                  H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, chunk.size, chunk.bytes) >= 0;
    }
    gw_status status = written ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();
    table->stored_rows += (int64_t)rows;
    return status;
}

static size_t pending_rows(const gw_run_table *table)
{
    return table->pending ? gw_slab_maker_count(table->pending) : 0;
}

static gw_status store_pending(gw_run *run, gw_kind kind)
{
    gw_run_table *table = &run->tables[kind];
    size_t rows = pending_rows(table);
    gw_slab slab = {.kind = kind};
    if (rows)
        gw_slab_make(table->pending, table->stored_rows ? GW_CHUNK_ROWS : rows, &slab);
    gw_status status = store_slab(run, &slab, rows);
    gw_slab_free(&slab);
    return status;
}

gw_status gw_run_append(gw_run *run, gw_kind kind, const void *rows, size_t count)
{
    gw_run_table *table = &run->tables[kind];
    gw_status status = GW_OK;
    pthread_mutex_lock(&table->lock);
    if (!table->pending)
        table->pending = gw_slab_maker_new(kind);
    for (size_t done = 0, taken; status == GW_OK && done < count; done += taken) {
        taken =
            (size_t)gw_min(GW_CHUNK_ROWS - (int64_t)pending_rows(table), (int64_t)(count - done));
        gw_slab_maker_add(table->pending,
                          (const int64_t *)rows + done * gw_schemas[kind].column_count, taken);
        if (pending_rows(table) == GW_CHUNK_ROWS)
            status = store_pending(run, kind);
    }
    pthread_mutex_unlock(&table->lock);
    return status;
}

gw_status gw_run_append_slab(gw_run *run, const gw_slab *slab)
{
    gw_run_table *table = &run->tables[slab->kind];
    pthread_mutex_lock(&table->lock);
    bool fits = slab->count == GW_CHUNK_ROWS && !pending_rows(table);
    gw_status status = fits ? store_slab(run, slab, slab->count) : GW_OK;
    pthread_mutex_unlock(&table->lock);
    if (!fits) {
        int64_t *rows = gw_slab_rows(slab);
        status = gw_run_append(run, slab->kind, rows, slab->count);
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
        gw_slab_maker_free(run->tables[kind].pending);
        run->tables[kind].pending = NULL;
    }
    gw_h5_lock();
    gw_status status = write_indices(run) && write_strings(run) ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();
    return status;
}
