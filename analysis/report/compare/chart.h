/* The table of runs as a chart of letters, for a terminal. */
#ifndef GW_ANALYSIS_REPORT_COMPARE_CHART_H
#define GW_ANALYSIS_REPORT_COMPARE_CHART_H

#include "analysis/report/report.h"

/* Prints nothing if no runs compare. */
void gw_print_runs_chart(FILE *out, const gw_results *results);

#endif
