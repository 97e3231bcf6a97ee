/* A table in nvprof's layout, as text or CSV. Rows are gone through twice and never kept: first to
 * find each column's unit, then to print. */
#ifndef GW_ANALYSIS_REPORT_NVPROF_SHEET_H
#define GW_ANALYSIS_REPORT_NVPROF_SHEET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* The values of -u. */
typedef enum {
    GW_UNIT_NS,
    GW_UNIT_US,
    GW_UNIT_MS,
    GW_UNIT_S,
    GW_UNIT_BY_COLUMN,
    GW_UNIT_BY_VALUE,
} gw_time_unit;

typedef struct {
    bool csv;
    gw_time_unit unit;
} gw_sheet_style;

typedef enum {
    GW_SHEET_TEXT, /* cut to the column's width, if it has one */
    GW_SHEET_COUNT,
    GW_SHEET_REAL,
    GW_SHEET_PERCENT,
    GW_SHEET_TIME, /* nanoseconds */
    GW_SHEET_SIZE, /* bytes */
    GW_SHEET_RATE, /* bytes per second */
} gw_sheet_type;

/* A column without a title for the format at hand is left out. */
typedef struct {
    const char *title, *csv_title;
    int width;
    gw_sheet_type type;
} gw_sheet_column;

/* {0} is an empty cell. */
typedef struct {
    const char *text;
    double number;
    bool is_number;
    gw_sheet_type own_type; /* of a number that is not of its column's */
} gw_sheet_cell;

enum {
    GW_SHEET_MAX_COLUMNS = 24
};

/* Start one with `out`, `style` and the columns. */
typedef struct {
    FILE *out;
    gw_sheet_style style;
    const gw_sheet_column *columns;
    size_t column_count;
    bool keeps_units; /* on each value, whatever the style */
    bool is_hidden[GW_SHEET_MAX_COLUMNS];
    double largest[GW_SHEET_MAX_COLUMNS];
} gw_sheet;

void gw_sheet_measure(gw_sheet *sheet, const gw_sheet_cell *row);
void gw_sheet_print_head(const gw_sheet *sheet);
void gw_sheet_print_row(const gw_sheet *sheet, const gw_sheet_cell *row);

/* Prints users' text without what a terminal would obey. */
void gw_print_plainly(FILE *out, const char *text);

#endif
