/* From traces to a sealed run file, in passes. docs/merging.md describes them. */
#ifndef GW_MERGE_MERGE_H
#define GW_MERGE_MERGE_H

#include "format/run_file.h"

typedef struct {
    char *const *operands; /* folders and files; at least one */
    size_t operand_count;
    const char *output;
    int64_t attempt; /* from 1; 0 for the newest */
    bool quiet;      /* warnings go only to the file */
} gw_merge_request;

/* Called by the whole team (merge/team/team.h). The leader gets the run, which it analyses, and
 * commits or closes; the others get NULL. */
gw_status gw_merge_traces(const gw_merge_request *request, gw_run **run);

#endif
