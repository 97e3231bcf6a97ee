/* Results as JSON. */
#ifndef GW_ANALYSIS_REPORT_JSON_H
#define GW_ANALYSIS_REPORT_JSON_H

#include <stdio.h>

#include "analysis/report/results.h"

enum {
    GW_JSON_SCHEMA = 1
};

/* The JSON Schema of what gw_render_json() prints. */
void gw_json_print_schema(FILE *out);

void gw_json_print_cell(FILE *out, gw_cell cell, gw_cell_type type);

/* A string with its quotes, which can also stand inside an HTML script element. */
void gw_json_print_string(FILE *out, const char *text);

#endif
