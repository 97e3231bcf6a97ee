/* The analysis as the merge and the report see it. docs/analysis.md explains the method. */
#ifndef GW_ANALYSIS_ANALYSIS_H
#define GW_ANALYSIS_ANALYSIS_H

#include "analysis/results.h"

/* A part of a run. */
typedef struct {
    int64_t from, to;  /* nanoseconds since the run's start, or GW_NULL */
    const char *range; /* only work issued inside ranges of this name, or NULL */
    const char *ranks; /* only these in the kernel and operation tables, or NULL */
} gw_selection;

#define GW_WHOLE_RUN ((gw_selection){GW_NULL, GW_NULL, NULL, NULL})

/* Fills freshly initialised results. */
gw_status gw_analyse(gw_run *run, const gw_selection *selection, gw_results *results);

/* Analyses a sealed run and stores the results in it. `verdict` gets the verdict in plain words,
 * ready for a terminal, which the caller frees. */
gw_status gw_analysis_store(gw_run *run, char **verdict);

#endif
