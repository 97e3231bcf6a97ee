/* The tables of call paths and of stacks, for a terminal. Each must have a row. */
#ifndef GW_ANALYSIS_REPORT_CALL_PATHS_TEXT_H
#define GW_ANALYSIS_REPORT_CALL_PATHS_TEXT_H

#include "analysis/report/report.h"

/* The `limit` largest, without the libraries' frames that only call the next. */
void gw_print_call_paths(FILE *out, const gw_results *results, size_t limit);

void gw_print_stacks(FILE *out, const gw_results *results, size_t limit);

#endif
