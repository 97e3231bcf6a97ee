/* Metrics, sensors and migrations in words, for the end of a run and for the text report. */
#ifndef GW_ANALYSIS_REPORT_MEASUREMENT_TEXT_H
#define GW_ANALYSIS_REPORT_MEASUREMENT_TEXT_H

#include <stdio.h>

#include "analysis/report/results.h"

/* A block for each kernel, the longest first; those after `most_kernels` are only counted. */
void gw_print_metrics(FILE *out, const gw_results *results, size_t most_kernels);

/* All that the run measured, in short; nothing if it measured nothing. */
void gw_print_measurements(FILE *out, const gw_results *results);

#endif
