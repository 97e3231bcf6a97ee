/* Results as JSON. */
#ifndef GW_ANALYSIS_REPORT_JSON_H
#define GW_ANALYSIS_REPORT_JSON_H

#include <stdio.h>

#include "analysis/results.h"

enum {
    GW_JSON_SCHEMA = 1
};

void gw_json_print(FILE *out, const gw_results *results);

#endif
