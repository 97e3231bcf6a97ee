#include "base/table.h"

#include <math.h>
#include <string.h>

gw_cell *gw_table_add_row(gw_table *table)
{
    for (size_t i = 0; i < table->layout->column_count; i++) {
        gw_cell_type type = table->layout->columns[i].type;
        gw_cell cell = {.integer = GW_NULL};
        if (type == GW_CELL_REAL)
            cell.real = NAN;
        else if (gw_cell_holds_text(type))
            cell.text = NULL;
        gw_push(&table->cells, cell);
    }
    return gw_table_row(table, table->row_count++);
}

gw_cell *gw_table_row(const gw_table *table, size_t row)
{
    return table->cells.items + row * table->layout->column_count;
}

bool gw_cell_is_known(gw_cell cell, gw_cell_type type)
{
    if (type == GW_CELL_REAL)
        return isfinite(cell.real);
    return gw_cell_holds_text(type) ? cell.text != NULL : cell.integer != GW_NULL;
}

typedef struct {
    double value;
    size_t row;
} sort_key;

static int compare_keys(const void *left, const void *right)
{
    const sort_key *a = left, *b = right;
    if (a->value != b->value)
        return a->value > b->value ? -1 : 1;
    return gw_compare((int64_t)a->row, (int64_t)b->row);
}

void gw_table_sort_down(gw_table *table, size_t column)
{
    gw_cell_type type = table->layout->columns[column].type;
    sort_key *keys = gw_allocate(table->row_count, sizeof *keys);
    for (size_t row = 0; row < table->row_count; row++) {
        gw_cell cell = gw_table_row(table, row)[column];
        keys[row] = (sort_key){-INFINITY, row};
        if (gw_cell_is_known(cell, type))
            keys[row].value = type == GW_CELL_REAL ? cell.real : (double)cell.integer;
    }
    gw_sort(keys, table->row_count, sizeof *keys, compare_keys);

    size_t width = table->layout->column_count;
    gw_cell *sorted = gw_allocate(table->cells.capacity, sizeof *sorted);
    for (size_t row = 0; row < table->row_count; row++)
        memcpy(sorted + row * width, gw_table_row(table, keys[row].row), width * sizeof *sorted);
    free(table->cells.items);
    table->cells.items = sorted;
    free(keys);
}

void gw_table_filter(gw_table *table,
                     bool (*keep)(const gw_table *, size_t row, const void *context),
                     const void *context)
{
    size_t kept = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (!keep(table, row, context))
            continue;
        gw_cell *from = gw_table_row(table, row), *to = gw_table_row(table, kept++);
        for (size_t i = 0; i < table->layout->column_count; i++) {
            gw_cell dropped = to[i];
            to[i] = from[i];
            from[i] = dropped;
        }
    }
    gw_table_truncate(table, kept);
}

size_t gw_table_find_column(const gw_table_layout *layout, const char *name)
{
    size_t column = 0;
    while (column < layout->column_count && strcmp(layout->columns[column].name, name) != 0)
        column++;
    return column;
}

void gw_table_truncate(gw_table *table, size_t row_count)
{
    while (table->row_count > row_count) {
        gw_cell *row = gw_table_row(table, --table->row_count);
        for (size_t i = 0; i < table->layout->column_count; i++)
            if (gw_cell_holds_text(table->layout->columns[i].type))
                free(row[i].text);
        table->cells.count -= table->layout->column_count;
    }
}

void gw_table_free(gw_table *table)
{
    gw_table_truncate(table, 0);
    free(table->cells.items);
    *table = (gw_table){.layout = table->layout};
}
