/* The analysis's tables, under /analysis. Texts are stored in place, and an unknown one as "". */
#include <string.h>

#include "base/text.h"
#include "format/run_texts.h"

_Static_assert(sizeof(gw_cell) == sizeof(char *), "HDF5 reads and writes arrays of cells");

static hid_t memory_type(gw_cell_type type)
{
    if (gw_cell_holds_text(type))
        return gw_h5_text_type();
    return type == GW_CELL_REAL ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

static bool write_column(hid_t group, const gw_table *table, size_t position)
{
    const gw_table_column *column = &table->layout->columns[position];
    bool is_text = gw_cell_holds_text(column->type);
    size_t rows = table->row_count;
    gw_cell *cells = gw_allocate(rows, sizeof *cells);
    for (size_t row = 0; row < rows; row++) {
        cells[row] = gw_table_row(table, row)[position];
        if (is_text) {
            cells[row].text = gw_copy_text(cells[row].text ? cells[row].text : "");
            gw_text_make_utf8(cells[row].text);
        }
    }

    hid_t type = memory_type(column->type);
    hid_t dataset = gw_h5_make_column(group, column->name, type, rows, 0);
    bool written =
        gw_h5_describe(dataset, column->unit ? column->unit : "", column->help) &&
        (is_text ? gw_run_write_texts(dataset, rows, (char **)cells)
                 : !rows || H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) >= 0);
    for (size_t row = 0; is_text && row < rows; row++)
        free(cells[row].text);
    free(cells);
    return gw_h5_close(dataset) && written;
}

gw_status gw_run_store_result(gw_run *run, const gw_table *table)
{
    gw_h5_lock();
    hid_t results = !gw_h5_lacks(run->file, "analysis")
                        ? H5Gopen2(run->file, "analysis", H5P_DEFAULT)
                        : gw_h5_make_group(run->file, "analysis", "The tables of the report");
    hid_t group = gw_h5_make_group(results, table->layout->name, table->layout->help);
    bool written = group >= 0;
    for (size_t i = 0; written && i < table->layout->column_count; i++)
        written = write_column(group, table, i);
    written &= gw_h5_close(group);
    written &= gw_h5_close(results);
    gw_status status = written ? GW_OK : gw_run_fail_write(run);
    gw_h5_unlock();
    return status;
}

static bool read_column(const gw_run *run, const char *place, hid_t dataset, size_t rows,
                        gw_table *table, size_t position)
{
    const gw_table_column *column = &table->layout->columns[position];
    gw_cell_type type = column->type;
    gw_cell *cells = gw_allocate(rows, sizeof *cells);
    bool read =
        !rows ||
        (gw_cell_holds_text(type)
             ? gw_run_read_texts(run, place, column->name, dataset, rows, (char **)cells)
             : H5Dread(dataset, memory_type(type), H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) >= 0);
    for (size_t row = 0; read && row < rows; row++) {
        if (row == table->row_count)
            gw_table_add_row(table);
        if (gw_cell_holds_text(type) && !*cells[row].text)
            free(cells[row].text);
        else
            gw_table_row(table, row)[position] = cells[row];
    }
    free(cells);
    return read;
}

gw_status gw_run_load_result(gw_run *run, gw_table *table)
{
    gw_h5_lock();
    char *place = gw_format("analysis/%s", table->layout->name);
    hid_t group = H5Gopen2(run->file, place, H5P_DEFAULT);
    gw_status status = GW_OK;
    if (group < 0 && !gw_h5_lacks(run->file, "analysis") && !gw_h5_lacks(run->file, place))
        status = gw_run_fail_read(run, place, "");
    for (size_t i = 0; status == GW_OK && group >= 0 && i < table->layout->column_count; i++) {
        const char *name = table->layout->columns[i].name;
        if (gw_h5_lacks(group, name))
            continue;
        hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
        int64_t rows = gw_h5_length(dataset, gw_run_row_limit(run));
        if (rows < 0 || (table->row_count && (size_t)rows != table->row_count) ||
            !read_column(run, place, dataset, (size_t)rows, table, i))
            status = gw_run_fail_read(run, place, name);
        gw_h5_close(dataset);
    }
    gw_h5_close(group);
    free(place);
    gw_h5_unlock();
    return status;
}
