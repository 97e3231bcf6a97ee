/* The compared runs' ledgers for a terminal: as a table, and as a chart of letters. */
#ifndef GW_ANALYSIS_REPORT_COMPARE_LEDGERS_H
#define GW_ANALYSIS_REPORT_COMPARE_LEDGERS_H

#include "analysis/report/report.h"

/* Of these rows of `runs`. Prints nothing if no runs compare. */
void gw_print_ledgers(FILE *out, const gw_report *report, const size_t *rows, size_t count);

#endif
