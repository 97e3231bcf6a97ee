/* What a renderer is given. Renderers compute nothing. */
#ifndef GW_ANALYSIS_REPORT_REPORT_H
#define GW_ANALYSIS_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/analysis.h"

typedef struct {
    gw_run *run;
    const gw_results *results;
    gw_selection selection;
    GW_VEC(gw_result_id) sections; /* in the order asked for; empty for the default */
    int64_t top;                   /* rows of a table, or GW_NULL for the default */
    const char *output;            /* the file's name, or NULL for stdout */
    bool colour;
} gw_report;

typedef gw_status gw_renderer(FILE *out, const gw_report *report);

gw_renderer gw_render_text, gw_render_json, gw_render_csv, gw_render_html, gw_render_chrome;

/* How many of a table's rows --top allows. */
static inline size_t gw_report_rows(const gw_report *report, const gw_table *table)
{
    return report->top != GW_NULL && (uint64_t)report->top < table->row_count ? (size_t)report->top
                                                                              : table->row_count;
}

#endif
