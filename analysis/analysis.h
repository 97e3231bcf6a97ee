/* The analysis as the merge sees it. */
#ifndef GW_ANALYSIS_ANALYSIS_H
#define GW_ANALYSIS_ANALYSIS_H

#include "format/run_file.h"

/* Analyses a sealed run and stores the results in it. `verdict` gets the verdict in plain words,
 * which the caller frees. */
gw_status gw_analysis_store(gw_run *run, char **verdict);

#endif
