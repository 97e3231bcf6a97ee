#include <string.h>

#include "analysis/report/html/html.h"
#include "analysis/report/json.h"

enum {
    TABLE_BYTES = 700000,
    MOST_STEPS = 8192,
};

/* Lists of ranks stay folded. */
static void print_cell(FILE *out, gw_cell cell, const gw_table_column *column, int64_t start)
{
    if (strcmp(column->unit, "stamp") == 0 && cell.integer != GW_NULL)
        cell.integer = (int64_t)((uint64_t)cell.integer - (uint64_t)start);
    gw_json_print_cell(out, cell, column->type == GW_CELL_RANKS ? GW_CELL_TEXT : column->type);
}

static void print_layout(FILE *out, const gw_table_layout *layout)
{
    fputs("\"help\":", out);
    gw_json_print_string(out, layout->help);
    for (size_t i = 0; i < layout->column_count; i++) {
        const gw_table_column *column = &layout->columns[i];
        fprintf(out, "%s{\"name\":\"%s\",\"unit\":\"%s\",\"numeric\":%s,\"help\":",
                i ? "," : ",\"columns\":[", column->name, column->unit,
                gw_cell_holds_text(column->type) ? "false" : "true");
        gw_json_print_string(out, column->help);
        fputc('}', out);
    }
    fputc(']', out);
}

/* Of too many steps, the slowest in each stretch is kept, so that no outlier is lost. */
static size_t slowest_step(const gw_results *results, size_t first, size_t count)
{
    size_t slowest = first;
    for (size_t i = first; i < first + count && i < gw_result_count(results, GW_R_STEPS); i++) {
        const gw_step_result *step = gw_result_row(results, GW_R_STEPS, i);
        const gw_step_result *best = gw_result_row(results, GW_R_STEPS, slowest);
        slowest = step->duration_ns > best->duration_ns ? i : slowest;
    }
    return slowest;
}

static void print_rows(FILE *out, const gw_results *results, gw_result_id id, int64_t start)
{
    const gw_table *table = &results->tables[id];
    bool whole = id == GW_R_RANKS || id == GW_R_HEAT || id == GW_R_STEPS;
    size_t stride = id == GW_R_STEPS ? table->row_count / MOST_STEPS + 1 : 1;
    long limit = ftell(out) + TABLE_BYTES;
    for (size_t row = 0; row < table->row_count && (whole || ftell(out) < limit); row += stride) {
        const gw_cell *cells =
            gw_table_row(table, stride > 1 ? slowest_step(results, row, stride) : row);
        fputs(row ? ",\n" : "", out);
        for (size_t i = 0; i < table->layout->column_count; i++) {
            fputc(i ? ',' : '[', out);
            print_cell(out, cells[i], &table->layout->columns[i], start);
        }
        fputc(']', out);
    }
}

void gw_html_print_tables(FILE *out, const gw_results *results, int64_t start)
{
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++) {
        if (id == GW_R_WAITS) /* they go with the events */
            continue;
        const gw_table *table = &results->tables[id];
        fprintf(out, "%s\"%s\":{\"total\":%zu,", id ? ",\n" : "{", table->layout->name,
                table->row_count);
        print_layout(out, table->layout);
        fputs(",\"rows\":[", out);
        print_rows(out, results, id, start);
        fputs("]}", out);
    }
    fputc('}', out);
}
