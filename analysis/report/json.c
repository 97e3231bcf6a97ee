#include "analysis/report/json.h"

#include <inttypes.h>

#include "analysis/report/report.h"
#include "base/rank_list.h"
#include "base/text.h"

void gw_json_print_string(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    while (*text) {
        size_t length = gw_text_character_length(text);
        unsigned char byte = (unsigned char)*text;
        if (length == 0)
            fputs("\\ufffd", out);
        else if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else if (byte < 0x20 || byte == 0x7f || byte == '<')
            fprintf(out, "\\u%04x", byte);
        else if (length == 1)
            putc_unlocked(byte, out);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    putc_unlocked('"', out);
}

static void print_ranks(FILE *out, const char *list)
{
    const char *separator = "";
    fputc('[', out);
    for (int64_t first, last; list && gw_rank_list_next(&list, &first, &last);)
        for (; first <= last; first++, separator = ", ")
            fprintf(out, "%s%" PRId64, separator, first);
    fputc(']', out);
}

void gw_json_print_cell(FILE *out, gw_cell cell, gw_cell_type type)
{
    if (type == GW_CELL_RANKS)
        print_ranks(out, cell.text);
    else if (!gw_cell_is_known(cell, type))
        fputs("null", out);
    else if (type == GW_CELL_TEXT)
        gw_json_print_string(out, cell.text);
    else if (type == GW_CELL_REAL)
        gw_print_real(out, cell.real);
    else if (type == GW_CELL_BOOLEAN)
        fputs(cell.integer ? "true" : "false", out);
    else
        fprintf(out, "%" PRId64, cell.integer);
}

static void print_cells(FILE *out, const gw_table *table, size_t row, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const gw_table_column *column = &table->layout->columns[i];
        fprintf(out, "%s\"%s\": ", i ? ", " : "{", column->name);
        gw_json_print_cell(out, gw_table_row(table, row)[i], column->type);
    }
}

static void print_row(FILE *out, const gw_table *table, size_t row)
{
    print_cells(out, table, row, 0, table->layout->column_count);
    fputc('}', out);
}

/* Its `where` is the table of that name. */
static void print_verdict(FILE *out, const gw_results *results)
{
    const gw_table *table = &results->tables[GW_R_VERDICT];
    size_t where = GW_COLUMN(gw_verdict_result, where);
    print_cells(out, table, 0, 0, where);
    fputs(", \"where\": ", out);
    if (gw_table_row(table, 0)[where].text)
        print_row(out, &results->tables[GW_R_WHERE], 0);
    else
        fputs("null", out);
    print_cells(out, table, 0, where + 1, table->layout->column_count);
    fputc('}', out);
}

static void print_table(FILE *out, const gw_table *table, gw_result_shape shape)
{
    if (shape == GW_SHAPE_OBJECT) {
        print_row(out, table, 0);
        return;
    }
    fputc('[', out);
    for (size_t row = 0; row < table->row_count; row++) {
        fputs(row ? ",\n    " : "\n    ", out);
        if (shape == GW_SHAPE_STRINGS)
            gw_json_print_cell(out, *gw_table_row(table, row), GW_CELL_TEXT);
        else
            print_row(out, table, row);
    }
    fputs(table->row_count ? "\n  ]" : "]", out);
}

gw_status gw_render_json(FILE *out, const gw_report *report)
{
    const gw_results *results = report->results;
    const gw_job_result *job = gw_result_row(results, GW_R_JOB, 0);
    fprintf(out, "{\n  \"schema\": %d,\n  \"imbalance\": ", GW_JSON_SCHEMA);
    gw_json_print_cell(out, (gw_cell){.real = job->imbalance}, GW_CELL_REAL);
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++) {
        if (id == GW_R_WHERE)
            continue;
        fprintf(out, ",\n  \"%s\": ", gw_result_layouts[id].name);
        if (id == GW_R_VERDICT)
            print_verdict(out, results);
        else
            print_table(out, &results->tables[id], gw_result_shapes[id]);
    }
    fputs("\n}\n", out);
    return GW_OK;
}
