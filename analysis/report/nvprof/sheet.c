#include "analysis/report/nvprof/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    UNIT_COUNT = 4,
    NUMBER_SIZE = 64,
};

/* A value moves to the next unit at 1000, also where that unit is 1024 times as large. */
static const struct {
    double step;
    const char *names[UNIT_COUNT];
} scales[] = {
    [GW_SHEET_TIME] = {1000, {"ns", "us", "ms", "s"}},
    [GW_SHEET_SIZE] = {1024, {"B", "KB", "MB", "GB"}},
    [GW_SHEET_RATE] = {1024, {"B/s", "KB/s", "MB/s", "GB/s"}},
};

static bool has_scale(gw_sheet_type type)
{
    return type >= GW_SHEET_TIME;
}

static double in_unit(gw_sheet_type type, double value, int unit)
{
    double size = 1;
    while (unit-- > 0)
        size *= scales[type].step;
    return value / size;
}

static int fitting_unit(gw_sheet_type type, double value)
{
    int unit = 0;
    while (unit + 1 < UNIT_COUNT && in_unit(type, value, unit) >= 1000)
        unit++;
    return unit;
}

static bool has_row_of_units(const gw_sheet *sheet)
{
    return !sheet->keeps_units && (sheet->style.csv || sheet->style.unit != GW_UNIT_BY_VALUE);
}

static int unit_of_column(const gw_sheet *sheet, size_t column)
{
    gw_sheet_type type = sheet->columns[column].type;
    return type == GW_SHEET_TIME && sheet->style.unit <= GW_UNIT_S
               ? (int)sheet->style.unit
               : fitting_unit(type, sheet->largest[column]);
}

/* With as many decimals as fit. */
static void fill_width(char *text, double value, const char *unit, int width)
{
    int before = value >= 100 ? 4 : value >= 10 ? 3 : 2;
    for (int decimals = width - (int)strlen(unit) - before; decimals >= 0; decimals--)
        if (snprintf(text, NUMBER_SIZE, "%.*f%s", decimals, value, unit) <= width)
            return;
}

static void show_scaled(char *text, const gw_sheet *sheet, size_t column, gw_sheet_type type,
                        double number)
{
    bool is_bare = has_row_of_units(sheet);
    int unit = is_bare ? unit_of_column(sheet, column) : fitting_unit(type, number);
    const char *name = is_bare ? "" : scales[type].names[unit];
    double value = in_unit(type, number, unit);
    if (unit == 0 && value < 1000 && type != GW_SHEET_RATE)
        snprintf(text, NUMBER_SIZE, "%.0f%s", value, name);
    else if (sheet->style.csv)
        snprintf(text, NUMBER_SIZE, "%f%s", value, name);
    else if (is_bare && (value >= 1000 || (value > 0 && value < 0.01)))
        snprintf(text, NUMBER_SIZE, "%.2e", value);
    else if (is_bare && type == GW_SHEET_RATE)
        snprintf(text, NUMBER_SIZE, "%f", value);
    else
        fill_width(text, value, name, sheet->columns[column].width);
}

static void show_number(char *text, const gw_sheet *sheet, size_t column, const gw_sheet_cell *cell)
{
    gw_sheet_type type = cell->own_type ? cell->own_type : sheet->columns[column].type;
    double number = cell->number;
    if (has_scale(type))
        show_scaled(text, sheet, column, type, number);
    else if (type == GW_SHEET_PERCENT)
        snprintf(text, NUMBER_SIZE, "%.*f%s", sheet->style.csv ? 6 : 2, number,
                 has_row_of_units(sheet) ? "" : "%");
    else
        snprintf(text, NUMBER_SIZE, "%.*f", type == GW_SHEET_REAL ? 6 : 0, number);
}

static char *printable_copy(const char *text)
{
    char *copy = gw_copy_text(text);
    gw_text_make_printable(copy, false);
    return copy;
}

void gw_print_plainly(FILE *out, const char *text)
{
    char *plain = printable_copy(text);
    fputs(plain, out);
    free(plain);
}

static void print_quoted(FILE *out, const char *text)
{
    char *plain = printable_copy(text);
    fputc('"', out);
    for (const char *at = plain; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputc('"', out);
    free(plain);
}

static void print_cut(FILE *out, const char *text, int width)
{
    char *plain = gw_copy_text(text);
    if (width > 0 && strlen(plain) > (size_t)width)
        plain[width] = '\0';
    gw_text_make_printable(plain, false);
    fprintf(out, "%*s", width, plain);
    free(plain);
}

static const char *title_of(const gw_sheet *sheet, size_t column)
{
    if (sheet->is_hidden[column])
        return NULL;
    return sheet->style.csv ? sheet->columns[column].csv_title : sheet->columns[column].title;
}

/* Moves on to the next column that is shown, and prints what separates it from the last. */
static bool next_column(const gw_sheet *sheet, size_t *column, size_t end)
{
    bool is_first = *column == SIZE_MAX;
    do
        ++*column;
    while (*column < end && !title_of(sheet, *column));
    if (*column >= end)
        fputc('\n', sheet->out);
    else if (!is_first)
        fputs(sheet->style.csv ? "," : "  ", sheet->out);
    return *column < end;
}

static void print_bare(const gw_sheet *sheet, size_t column, const char *text)
{
    fprintf(sheet->out, "%*s", sheet->style.csv ? 0 : sheet->columns[column].width, text);
}

static const char *name_of_unit(const gw_sheet *sheet, size_t column)
{
    gw_sheet_type type = sheet->columns[column].type;
    if (has_scale(type))
        return scales[type].names[unit_of_column(sheet, column)];
    return type == GW_SHEET_PERCENT ? "%" : "";
}

void gw_sheet_print_head(const gw_sheet *sheet)
{
    size_t end = sheet->column_count;
    for (size_t column = SIZE_MAX; next_column(sheet, &column, end);)
        if (sheet->style.csv)
            print_quoted(sheet->out, title_of(sheet, column));
        else
            print_bare(sheet, column, title_of(sheet, column));
    if (!has_row_of_units(sheet))
        return;
    while (!sheet->style.csv && end > 0 &&
           (!title_of(sheet, end - 1) || !*name_of_unit(sheet, end - 1)))
        end--;
    for (size_t column = SIZE_MAX; next_column(sheet, &column, end);)
        print_bare(sheet, column, name_of_unit(sheet, column));
}

void gw_sheet_measure(gw_sheet *sheet, const gw_sheet_cell *row)
{
    for (size_t column = 0; column < sheet->column_count; column++)
        if (row[column].is_number && row[column].number > sheet->largest[column])
            sheet->largest[column] = row[column].number;
}

void gw_sheet_print_row(const gw_sheet *sheet, const gw_sheet_cell *row)
{
    for (size_t column = SIZE_MAX; next_column(sheet, &column, sheet->column_count);) {
        const gw_sheet_cell *cell = &row[column];
        char number[NUMBER_SIZE];
        if (cell->is_number) {
            show_number(number, sheet, column, cell);
            print_bare(sheet, column, number);
        } else if (!cell->text) {
            print_bare(sheet, column, sheet->style.csv ? "" : "-");
        } else if (sheet->style.csv) {
            print_quoted(sheet->out, cell->text);
        } else {
            print_cut(sheet->out, cell->text, sheet->columns[column].width);
        }
    }
}
