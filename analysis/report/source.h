/* Opens what the user named: a run file, or traces, which gpuwrap-merge first turns into a
 * temporary one. The traces' folder is left as it is. */
#ifndef GW_ANALYSIS_REPORT_SOURCE_H
#define GW_ANALYSIS_REPORT_SOURCE_H

#include "analysis/analysis.h"

typedef struct {
    gw_run *run;
    gw_results results;
    const char *temporary;
} gw_source;

/* The results are the stored ones, or computed anew for a selection. `attempt` is NULL or passed to
 * the merge. Close the source also after a failure. */
gw_status gw_source_open(gw_source *source, char *const *paths, size_t count, const char *attempt,
                         const gw_selection *selection);
void gw_source_close(gw_source *source);

#endif
