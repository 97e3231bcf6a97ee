/* The HTML report: a fixed page, and the run as JSON in it. page/data.js describes that JSON.
 * Stamps count from the start of the run, since JavaScript's numbers could not hold them whole. */
#ifndef GW_ANALYSIS_REPORT_HTML_HTML_H
#define GW_ANALYSIS_REPORT_HTML_HTML_H

#include "analysis/load/input.h"
#include "analysis/report/report.h"

/* The lines of the page up to its body, ending with NULL; embed.awk makes them from page/. */
extern const char *const gw_html_page[];

/* tables.c: every result table, each cut to a size that a page can hold. `out` is a draft. */
void gw_html_print_tables(FILE *out, const gw_results *results, int64_t start);

/* detail.c: the timeline's events around the worst moments, in about `most_bytes` at most. */
gw_status gw_html_print_detail(FILE *out, const gw_input *input, const gw_results *results,
                               int64_t most_bytes);

#endif
