/* gpuwrap-report's command line, and what it asks for. */
#ifndef GW_ANALYSIS_REQUEST_H
#define GW_ANALYSIS_REQUEST_H

#include "analysis/report/compare/compare.h"
#include "analysis/report/conditions.h"
#include "analysis/report/report.h"
#include "base/options.h"

typedef struct {
    const gw_arguments *arguments;
    bool schema;
    size_t nvprof;    /* the first of nvprof's options if its tables are asked for, or else 0 */
    gw_report report; /* without its run and results */
    gw_renderer *render;
    gw_conditions conditions;
    const char *hosts_file; /* or NULL */
    bool follows;
    int64_t hold;                   /* for so long a condition must hold while following */
    const char *attempt, *baseline; /* or NULL */
    bool series;                    /* each operand is a run */
    gw_terms terms;
} gw_request;

extern const gw_command gw_report_command;

/* Free the request also after a failure. */
gw_status gw_request_parse(const gw_arguments *arguments, gw_request *r);
void gw_request_free(gw_request *r);

static inline bool gw_request_compares(const gw_request *r)
{
    return r->baseline || r->series;
}

#endif
