/* A typed table of results. Text, JSON, CSV, HTML and /analysis are loops over these. */
#ifndef GW_BASE_TABLE_H
#define GW_BASE_TABLE_H

#include <stdbool.h>

#include "base/number.h"
#include "base/vector.h"

typedef enum {
    GW_CELL_INTEGER, /* GW_NULL if unknown */
    GW_CELL_BOOLEAN, /* 0, 1 or GW_NULL, in `integer` */
    GW_CELL_REAL,    /* NaN if unknown */
    GW_CELL_TEXT,    /* NULL if unknown; never empty */
    GW_CELL_RANKS,   /* a list of ranks as text, in its own order, with runs folded: "5,0-3" */
} gw_cell_type;

typedef union {
    int64_t integer;
    double real;
    char *text;
} gw_cell;

typedef struct {
    const char *name; /* its JSON key, CSV heading and dataset */
    gw_cell_type type;
    const char *unit; /* "ns", "stamp" (ns on the aligned clock), "bytes", "GB/s", "fraction",
                         "ratio" or "" */
    const char *help;
} gw_table_column;

typedef struct {
    const char *name;
    const char *help;
    const gw_table_column *columns;
    size_t column_count;
} gw_table_layout;

/* Start one as {.layout = ...}. It owns its texts. */
typedef struct {
    const gw_table_layout *layout;
    size_t row_count;
    GW_VEC(gw_cell) cells;
} gw_table;

/* Appends a row of unknowns. Pointers to earlier rows become invalid. */
gw_cell *gw_table_add_row(gw_table *table);

gw_cell *gw_table_row(const gw_table *table, size_t row);

bool gw_cell_is_known(gw_cell cell, gw_cell_type type);

static inline bool gw_cell_holds_text(gw_cell_type type)
{
    return type == GW_CELL_TEXT || type == GW_CELL_RANKS;
}

/* Sorts rows by a numeric column, largest first and unknowns last; ties keep their order. */
void gw_table_sort_down(gw_table *table, size_t column);

/* Drops the rows for which `keep` is false. */
void gw_table_filter(gw_table *table,
                     bool (*keep)(const gw_table *, size_t row, const void *context),
                     const void *context);

/* The position of a column, or the number of columns if there is none of that name. */
size_t gw_table_find_column(const gw_table_layout *layout, const char *name);

/* Drops the rows from `row_count` on. */
void gw_table_truncate(gw_table *table, size_t row_count);

void gw_table_free(gw_table *table);

#endif
