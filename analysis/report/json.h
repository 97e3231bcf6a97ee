/* Results as JSON. */
#ifndef GW_ANALYSIS_REPORT_JSON_H
#define GW_ANALYSIS_REPORT_JSON_H

#include <stdio.h>

#include "analysis/results.h"

enum {
    GW_JSON_SCHEMA = 1
};

/* Every table, whatever the view. */
void gw_json_print(FILE *out, const gw_results *results);

/* The JSON Schema of that. */
void gw_json_print_schema(FILE *out);

/* A string with its quotes, which can also stand inside an HTML script element. */
void gw_json_print_string(FILE *out, const char *text);

#endif
