#include "analysis/report/text_table.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/report/phrase.h"
#include "base/units.h"

enum {
    MOST_COLUMNS = 24,
    NARROWEST_TEXT = 8,
    GAP = 2
};

typedef struct {
    const gw_table_column *column;
    size_t index, width;
    const char *heading;
    bool is_change;
} shown_column;

typedef struct {
    FILE *out;
    const gw_report *report;
    const gw_table *table;
    const size_t *rows;
    size_t row_count;
    shown_column columns[MOST_COLUMNS];
    size_t count;
} layout;

static char *show_real(double value, const char *unit)
{
    if (strcmp(unit, "fraction") == 0)
        return gw_copy_text(gw_show_percentage(value).text);
    if (strcmp(unit, "gain") == 0)
        return gw_copy_text(gw_show_gain(value).text);
    if (strcmp(unit, "ratio") == 0)
        return gw_format("%.2fx", value);
    return value >= 100 ? gw_format("%.0f", value)
                        : gw_format(value >= 0.01 ? "%.3g" : "%.4f", value);
}

static char *show_integer(const gw_report *report, int64_t value, const char *unit)
{
    const gw_job_result *job = gw_result_row(report->results, GW_R_JOB, 0);
    if (strcmp(unit, "ns") == 0)
        return gw_copy_text(gw_show_duration(value).text);
    if (strcmp(unit, "bytes") == 0)
        return gw_copy_text(gw_show_size(value).text);
    if (strcmp(unit, "stamp") == 0)
        return gw_format("%.4f s", (double)(int64_t)((uint64_t)value - (uint64_t)job->start) / 1e9);
    return gw_format("%" PRId64, value);
}

char *gw_show_cell(const gw_report *report, gw_cell cell, const gw_table_column *column,
                   size_t width)
{
    if (!gw_cell_is_known(cell, column->type))
        return gw_copy_text("-");
    switch (column->type) {
    case GW_CELL_TEXT:
        return gw_short_name(cell.text, width);
    case GW_CELL_RANKS:
        return gw_short_ranks(cell.text, gw_text_width(cell.text) <= width ? width
                                         : width > 16                      ? width - 16
                                                                           : 0);
    case GW_CELL_BOOLEAN:
        return gw_copy_text(cell.integer ? "yes" : "no");
    case GW_CELL_REAL:
        return show_real(cell.real, column->unit);
    default:
        return show_integer(report, cell.integer, column->unit);
    }
}

static gw_cell cell_of(const layout *l, size_t row, size_t index)
{
    return gw_table_row(l->table, l->rows[row])[index];
}

/* Tenfold growth and more reads better as a factor. To be freed. */
static char *show_field(const layout *l, const shown_column *shown, size_t row, size_t width)
{
    gw_cell cell = cell_of(l, row, shown->index);
    bool real = shown->column->type == GW_CELL_REAL;
    if (shown->is_change && real && cell.real >= 9)
        return gw_format("%.0fx", cell.real + 1);
    char *text = gw_show_cell(l->report, cell, shown->column, width);
    if (!shown->is_change || !(real ? cell.real > 0 : cell.integer > 0))
        return text;
    char *with_sign = gw_format("+%s", text);
    free(text);
    return with_sign;
}

static bool says_nothing(const layout *l, size_t index)
{
    gw_cell_type type = l->table->layout->columns[index].type;
    for (size_t row = 0; row < l->row_count; row++) {
        gw_cell cell = cell_of(l, row, index);
        if (gw_cell_is_known(cell, type) &&
            (type == GW_CELL_REAL || gw_cell_holds_text(type) || cell.integer != 0))
            return false;
    }
    return true;
}

static void add_column(layout *l, char *entry)
{
    bool optional = *entry == '?', is_change = *entry == '+';
    char *name = entry + optional + is_change, *heading = strchr(name, '=');
    if (heading)
        *heading++ = '\0';
    size_t index = gw_table_find_column(l->table->layout, name);
    if (index == l->table->layout->column_count || l->count == MOST_COLUMNS ||
        (optional && says_nothing(l, index)))
        return;

    shown_column *shown = &l->columns[l->count++];
    *shown = (shown_column){&l->table->layout->columns[index], index, 0, heading ? heading : name,
                            is_change};
    shown->width = strlen(shown->heading);
    for (size_t row = 0; row < l->row_count; row++) {
        char *text = show_field(l, shown, row, GW_PAGE_WIDTH);
        shown->width = gw_text_width(text) > shown->width ? gw_text_width(text) : shown->width;
        free(text);
    }
}

/* Narrows the widest texts first, and then gives up the last columns. */
static void fit_page(layout *l)
{
    while (l->count > 1) {
        size_t total = 0;
        shown_column *widest = NULL;
        for (shown_column *c = l->columns; c < l->columns + l->count; c++) {
            total += GAP + c->width;
            if (gw_cell_holds_text(c->column->type) && (!widest || c->width > widest->width))
                widest = c;
        }
        if (total <= GW_PAGE_WIDTH)
            return;
        if (widest && widest->width > NARROWEST_TEXT)
            widest->width--;
        else
            l->count--;
    }
}

static void print_field(const layout *l, size_t position, const char *text)
{
    const shown_column *shown = &l->columns[position];
    size_t width = gw_text_width(text);
    int padding = width < shown->width ? (int)(shown->width - width) : 0;
    if (!gw_cell_holds_text(shown->column->type))
        fprintf(l->out, "%*s%s", GAP + padding, "", text);
    else
        fprintf(l->out, "%*s%s%*s", GAP, "", text, position + 1 < l->count ? padding : 0, "");
}

void gw_print_table(FILE *out, const gw_report *report, const gw_table *table, const char *columns,
                    const size_t *rows, size_t row_count)
{
    layout l = {out, report, table, rows, row_count, .count = 0};
    gw_draft all;
    gw_draft_open(&all);
    for (size_t i = 0; !columns && i < table->layout->column_count; i++)
        fprintf(all.out, "%s,", table->layout->columns[i].name);
    fputs(columns ? columns : "", all.out);
    char *entries = gw_draft_close(&all), *rest = entries;
    for (char *entry; (entry = strsep(&rest, ","));)
        add_column(&l, entry);
    fit_page(&l);

    fputs(report->colour ? "\033[2m" : "", out);
    for (size_t i = 0; i < l.count; i++)
        print_field(&l, i, l.columns[i].heading);
    fputs(report->colour ? "\033[0m\n" : "\n", out);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < l.count; i++) {
            char *text = show_field(&l, &l.columns[i], row, l.columns[i].width);
            print_field(&l, i, text);
            free(text);
        }
        fputc('\n', out);
    }
    free(entries);
}
