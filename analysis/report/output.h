/* Writes a report to stdout, or to a file that appears whole or not at all. */
#ifndef GW_ANALYSIS_REPORT_OUTPUT_H
#define GW_ANALYSIS_REPORT_OUTPUT_H

#include "analysis/report/report.h"

gw_status gw_report_write(const gw_report *report, gw_renderer *render);

/* Refuses a path, which may be NULL, at which a recording lies. gw_report_write() does so too. */
gw_status gw_report_check_output(const char *path);

/* Whether both paths, which may be NULL, lead to one file. */
bool gw_is_same_file(const char *a, const char *b);

#endif
