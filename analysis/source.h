/* Opens what the user named: a run file, or traces, which are first merged into a
 * nameless one. The traces' folder is left as it is. */
#ifndef GW_ANALYSIS_SOURCE_H
#define GW_ANALYSIS_SOURCE_H

#include "analysis/analysis.h"

typedef struct {
    gw_run *run;
    gw_results results;
    char *outdated; /* a warning, if newer traces lie beside the run file; it has been printed */
    bool is_part;   /* of the traces, so that the whole run cannot be analysed */
} gw_source;

/* What is wanted of a source. Of traces, no more may be merged. */
typedef struct {
    const char *attempt;           /* NULL, or passed to the merge */
    const gw_selection *selection; /* one of its ranks must be in the run */
    bool only_events; /* no analysis, which needs all ranks; of a part, the merge prints its
                         warnings */
} gw_source_request;

/* The results stay empty. Close the source also after a failure. */
gw_status gw_source_open(gw_source *source, char *const *paths, size_t count,
                         const gw_source_request *request);

/* The same for a run that is meant to be an old one. */
gw_status gw_source_open_baseline(gw_source *source, char *path, const gw_selection *selection);

/* Fills the results: with the stored ones, or for a part of the run by analysing it anew. */
gw_status gw_source_read_results(gw_source *source, const gw_selection *selection);

/* The same, where only some tables will be read. If none of them is a sum over the selected ranks,
 * those ranks need no new analysis. */
gw_status gw_source_read_tables(gw_source *source, const gw_selection *selection,
                                const gw_result_id *tables, size_t count);

void gw_source_close(gw_source *source);

#endif
