/* What a run file holds: found and checked when it is opened, and looked up later. */
#include "format/run_file_private.h"
#include "format/run_texts.h"

enum {
    MIN_TEXT_SIZE = 16 /* bytes that a variable-length text takes in the file */
};

static gw_status find_strings(gw_run *run)
{
    hid_t dataset = H5Dopen2(run->file, "strings", H5P_DEFAULT);
    int64_t count = gw_h5_length(dataset, run->size / MIN_TEXT_SIZE);
    bool read = count >= 0;
    if (count > 0) {
        run->strings.count = (size_t)count;
        run->strings.texts = gw_allocate((size_t)count, sizeof *run->strings.texts);
        read = gw_run_read_texts(run, "strings", "", dataset, (size_t)count, run->strings.texts);
    }
    gw_h5_close(dataset);
    return read ? GW_OK : gw_run_fail_read(run, "strings", "");
}

/* Later releases may add columns, so one that is missing is null and no error. */
static gw_status find_columns(gw_run *run, gw_kind kind, hid_t group)
{
    const gw_schema *schema = &gw_schemas[kind];
    gw_run_table *table = &run->tables[kind];
    for (size_t i = 0; i < schema->column_count; i++) {
        const char *name = schema->columns[i].name;
        if (i > 0 && gw_h5_lacks(group, name))
            continue;
        gw_run_column *column = &table->columns[i];
        column->dataset = H5Dopen2(group, name, H5P_DEFAULT);
        int64_t rows = gw_h5_length(column->dataset, gw_run_row_limit(run));
        if (rows < 0 || (i > 0 && rows != table->stored_rows))
            return gw_run_fail_read(run, schema->name, name);
        table->stored_rows = rows;
        column->own_chunks = gw_h5_has_own_chunks(column->dataset, gw_run_chunk_rows(rows),
                                                  gw_run_width(&schema->columns[i]));
    }
    return GW_OK;
}

gw_status gw_run_find_columns(gw_run *run, gw_kind kind)
{
    hid_t group = H5Gopen2(run->file, gw_schemas[kind].name, H5P_DEFAULT);
    gw_status status = find_columns(run, kind, group);
    gw_h5_close(group);
    return status;
}

static bool index_covers_table(const gw_run_table *table)
{
    int64_t next = 0;
    for (size_t i = 0; i < table->index.count; i++) {
        const gw_index_row *entry = &table->index.items[i];
        if (entry->first != next || entry->count < 0 || entry->count > table->stored_rows - next ||
            (i > 0 && entry[-1].rank >= entry->rank))
            return false;
        next += entry->count;
    }
    return next == table->stored_rows;
}

static gw_status find_index(gw_run *run, gw_kind kind)
{
    gw_run_table *table = &run->tables[kind];
    hid_t group = H5Gopen2(run->file, "index", H5P_DEFAULT);
    hid_t dataset = H5Dopen2(group, gw_schemas[kind].name, H5P_DEFAULT);
    hid_t space = H5Dget_space(dataset);
    hsize_t shape[2] = {0};
    bool read = H5Sget_simple_extent_ndims(space) == 2 &&
                H5Sget_simple_extent_dims(space, shape, NULL) == 2 && shape[1] == 3 &&
                shape[0] <= (hsize_t)gw_min(table->stored_rows, run->size);
    if (read && shape[0]) {
        table->index.count = shape[0];
        table->index.items = gw_allocate(shape[0], sizeof *table->index.items);
        read = H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                       table->index.items) >= 0;
    }
    gw_h5_close(space);
    gw_h5_close(dataset);
    gw_h5_close(group);
    return read && index_covers_table(table)
               ? GW_OK
               : gw_run_fail_read(run, "index", gw_schemas[kind].name);
}

gw_status gw_run_find_contents(gw_run *run)
{
    gw_status status = find_strings(run);
    for (gw_kind kind = 0; status == GW_OK && kind < GW_KIND_COUNT; kind++) {
        if (gw_h5_lacks(run->file, gw_schemas[kind].name))
            continue;
        status = gw_run_find_columns(run, kind);
        if (status == GW_OK && gw_schema_is_per_rank(kind))
            status = find_index(run, kind);
    }
    return status;
}

const char *gw_run_text(const gw_run *run, int64_t number)
{
    return gw_strings_text(&run->strings, number);
}

size_t gw_run_text_count(const gw_run *run)
{
    return run->strings.count;
}

gw_row_range gw_run_rows(const gw_run *run, gw_kind kind)
{
    return (gw_row_range){0, run->tables[kind].stored_rows};
}

static int compare_ranks(const void *left, const void *right)
{
    return gw_compare(((const gw_index_row *)left)->rank, ((const gw_index_row *)right)->rank);
}

const gw_index_row *gw_run_index_row(const gw_run *run, gw_kind kind, int64_t rank)
{
    const gw_run_table *table = &run->tables[kind];
    if (!table->index.count)
        return NULL;
    return bsearch(&(gw_index_row){.rank = rank}, table->index.items, table->index.count,
                   sizeof(gw_index_row), compare_ranks);
}

gw_row_range gw_run_rank_rows(const gw_run *run, gw_kind kind, int64_t rank)
{
    const gw_index_row *entry = gw_run_index_row(run, kind, rank);
    return entry ? (gw_row_range){entry->first, entry->count} : (gw_row_range){0, 0};
}
