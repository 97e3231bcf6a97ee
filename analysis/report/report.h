/* What a renderer is given. Renderers compute nothing. */
#ifndef GW_ANALYSIS_REPORT_REPORT_H
#define GW_ANALYSIS_REPORT_REPORT_H

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/results.h"
#include "analysis/selection.h"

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

gw_renderer gw_render_text, gw_render_json, gw_render_csv, gw_render_html, gw_render_chrome,
    gw_render_folded;

/* Whether it is of --compare, and so about all its runs rather than the last. */
static inline bool gw_report_is_series(const gw_report *report)
{
    const gw_comparison_result *comparison = gw_result_row(report->results, GW_R_COMPARISON, 0);
    return comparison->kind && strcmp(comparison->kind, "baseline") != 0;
}

/* For programs to read: six digits, though counts stay whole. */
static inline void gw_print_real(FILE *out, double value)
{
    fprintf(out, fabs(value) < 1e6 ? "%.6g" : "%.15g", value);
}

#endif
