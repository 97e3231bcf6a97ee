/* One table as RFC 4180 CSV, in base units. An unknown is an empty field. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/report.h"

static void print_text(FILE *out, const char *text)
{
    fputc('"', out);
    /* A spreadsheet would run these as formulas; after an apostrophe they stay text. */
    if (*text && strchr("=+-@\t\r", *text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        bool control = (unsigned char)*text < 0x20 && !strchr("\t\n\r", *text);
        fputc(control ? '?' : *text, out);
    }
    fputc('"', out);
}

static void print_cell(FILE *out, gw_cell cell, gw_cell_type type)
{
    if (!gw_cell_is_known(cell, type))
        return;
    if (gw_cell_holds_text(type))
        print_text(out, cell.text);
    else if (type == GW_CELL_REAL)
        gw_print_real(out, cell.real);
    else
        fprintf(out, "%" PRId64, cell.integer);
}

gw_status gw_render_csv(FILE *out, const gw_report *report)
{
    if (report->sections.count > 1)
        return gw_fail_usage("a CSV file holds one table; give --section one name");
    gw_result_id usual = gw_report_is_series(report) ? GW_R_RUNS : GW_R_RANKS;
    const gw_table *table =
        &report->results->tables[report->sections.count ? report->sections.items[0] : usual];
    const gw_table_layout *layout = table->layout;
    for (size_t i = 0; i < layout->column_count; i++)
        fprintf(out, "%s%c", layout->columns[i].name, i + 1 < layout->column_count ? ',' : '\n');
    size_t rows = (size_t)gw_min((int64_t)table->row_count, gw_known_or(report->top, INT64_MAX));
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < layout->column_count; i++) {
            print_cell(out, gw_table_row(table, row)[i], layout->columns[i].type);
            fputc(i + 1 < layout->column_count ? ',' : '\n', out);
        }
    }
    return GW_OK;
}
