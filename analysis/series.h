/* Opens the runs that --compare or --baseline name, and compares them. */
#ifndef GW_ANALYSIS_SERIES_H
#define GW_ANALYSIS_SERIES_H

#include "analysis/report/compare/compare.h"
#include "analysis/source.h"

/* Each path is one run. `last` gets the last of them, or of a scaling study the one with the most
 * ranks, and its results hold the comparison. Close it also after a failure. */
gw_status gw_series_open(gw_source *last, char *const *paths, size_t count,
                         const gw_selection *selection, gw_terms terms);

/* Adds the comparison with a baseline to the results of the run at `path`. */
gw_status gw_series_add_baseline(gw_source *source, const char *path, char *baseline,
                                 const gw_selection *selection, bool same_work);

#endif
