/* The JSON Schema of the report, from the tables' layouts. It allows further keys, which later
 * releases may add. */
#include "analysis/report/json.h"

static void print_column(FILE *out, const gw_table_column *column)
{
    static const char *const types[] = {
        [GW_CELL_INTEGER] = "[\"integer\", \"null\"]",
        [GW_CELL_BOOLEAN] = "[\"boolean\", \"null\"]",
        [GW_CELL_REAL] = "[\"number\", \"null\"]",
        [GW_CELL_TEXT] = "[\"string\", \"null\"]",
        [GW_CELL_RANKS] = "\"array\", \"items\": {\"type\": \"integer\"}",
    };
    fprintf(out, "\n        \"%s\": {\"type\": %s, \"description\": ", column->name,
            types[column->type]);
    char *help = *column->unit ? gw_format("%s [%s]", column->help, column->unit)
                               : gw_copy_text(column->help);
    gw_json_print_string(out, help);
    free(help);
    fputc('}', out);
}

/* NOLINTNEXTLINE(misc-no-recursion): only the verdict holds another table */
static void print_row(FILE *out, const gw_table_layout *layout)
{
    const gw_table_layout *where = &gw_result_layouts[GW_R_WHERE];
    fprintf(out, "\"type\": %s,\n      \"required\": [",
            layout == where ? "[\"object\", \"null\"]" : "\"object\"");
    for (size_t i = 0; i < layout->column_count; i++)
        fprintf(out, "%s\"%s\"", i ? ", " : "", layout->columns[i].name);
    fputs("],\n      \"properties\": {", out);
    for (size_t i = 0; i < layout->column_count; i++) {
        fputs(i ? "," : "", out);
        if (layout != &gw_result_layouts[GW_R_VERDICT] ||
            i != GW_COLUMN(gw_verdict_result, where)) {
            print_column(out, &layout->columns[i]);
            continue;
        }
        fputs("\n        \"where\": {\"description\": ", out);
        gw_json_print_string(out, where->help);
        fputs(", ", out);
        print_row(out, where);
        fputc('}', out);
    }
    fputs("\n      }", out);
}

void gw_json_print_schema(FILE *out)
{
    fputs("{\n  \"$schema\": \"https://json-schema.org/draft/2020-12/schema\",\n"
          "  \"title\": \"gpuwrap-report --format json\",\n  \"type\": \"object\",\n"
          "  \"required\": [\"schema\", \"imbalance\"",
          out);
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++)
        if (id != GW_R_WHERE)
            fprintf(out, ", \"%s\"", gw_result_layouts[id].name);
    fprintf(out,
            "],\n  \"properties\": {\n    \"schema\": {\"const\": %d},\n"
            "    \"imbalance\": {\"type\": [\"number\", \"null\"], \"description\": \"as in job\"}",
            GW_JSON_SCHEMA);

    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++) {
        gw_result_shape shape = gw_result_shapes[id];
        if (id == GW_R_WHERE)
            continue;
        fprintf(out, ",\n    \"%s\": {\"description\": ", gw_result_layouts[id].name);
        gw_json_print_string(out, gw_result_layouts[id].help);
        fputs(shape == GW_SHAPE_OBJECT ? ", " : ", \"type\": \"array\", \"items\": {", out);
        if (shape == GW_SHAPE_STRINGS)
            fputs("\"type\": \"string\"", out);
        else
            print_row(out, &gw_result_layouts[id]);
        fputs(shape == GW_SHAPE_OBJECT ? "}" : "}}", out);
    }
    fputs("\n  }\n}\n", out);
}
