/* What a renderer is given. Renderers compute nothing. */
#ifndef GW_ANALYSIS_REPORT_REPORT_H
#define GW_ANALYSIS_REPORT_REPORT_H

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/report/results.h"
#include "analysis/selection.h"

/* What only --follow knows. Times may be GW_NULL. */
typedef struct {
    const char *key; /* the job's */
    bool is_running;
    int64_t age;       /* of the verdict */
    int64_t still_for; /* while ranks wait for one that stands still */
    int64_t silent;    /* ranks that no longer write */
} gw_following;

typedef struct {
    gw_run *run;                   /* NULL while following */
    const gw_following *following; /* or NULL */
    const gw_results *results;
    gw_selection selection;
    GW_VEC(gw_result_id) sections; /* in the order asked for; empty for the default */
    int64_t top;                   /* rows of a table, or GW_NULL for the default */
    const char *output;            /* the file's name, or NULL for stdout */
    bool colour;
} gw_report;

typedef gw_status gw_renderer(FILE *out, const gw_report *report);

gw_renderer gw_render_text, gw_render_json, gw_render_csv, gw_render_html, gw_render_chrome,
    gw_render_folded, gw_render_prometheus;

/* The hosts of the verdict's ranks, on one line, separated by commas. */
gw_renderer gw_render_hosts;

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
