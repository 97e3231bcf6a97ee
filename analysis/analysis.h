/* The analysis as the merge and the report see it. docs/analysis.md explains the method. */
#ifndef GW_ANALYSIS_ANALYSIS_H
#define GW_ANALYSIS_ANALYSIS_H

#include "analysis/report/results.h"
#include "analysis/selection.h"

/* Fills freshly initialised results: with those that the merge stored, if they answer the question
 * and this release would give the same, and else by analysing the run. */
gw_status gw_analysis_results(gw_run *run, const gw_selection *selection, gw_results *results);

/* Analyses a sealed run and stores the results in it. `verdict` gets the verdict in plain words,
 * ready for a terminal, which the caller frees. The whole team calls it, each member with the run
 * open, and the leader alone stores and gets the verdict. */
gw_status gw_analysis_store(gw_run *run, char **verdict);

#endif
