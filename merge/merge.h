/* From traces to a sealed run file, in passes. docs/merging.md describes them. */
#ifndef GW_MERGE_MERGE_H
#define GW_MERGE_MERGE_H

#include "format/run_file.h"
#include "merge/excerpt.h"

typedef struct {
    char *const *operands; /* folders and files; at least one */
    size_t operand_count;
    const char *output;   /* NULL for a nameless file in $TMPDIR, which cannot be committed */
    int64_t attempt;      /* from 1; 0 for the newest */
    const char *trace;    /* instead, the attempt of the trace whose name begins so; or NULL */
    int64_t most_records; /* an attempt with more fails, with an empty message; 0 for no limit */
    bool quiet;           /* warnings go only to the file */
    gw_excerpt excerpt;   /* the run need hold no more than this */
} gw_merge_request;

/* Takes the value of --attempt, which may be NULL and must outlive the request. */
gw_status gw_merge_parse_attempt(const char *text, gw_merge_request *request);

/* Called by the whole team (team/team.h). The leader gets the run, which it analyses, and
 * commits or closes; the others get NULL. */
gw_status gw_merge_traces(const gw_merge_request *request, gw_run **run);

/* The same for surveyed clips of one attempt, in gw_traces_compare()'s order, which it takes over.
 * The run is nameless. `shared` gets gw_excerpt_of_clips(). */
gw_status gw_merge_clips(gw_traces clips, gw_run **run, gw_excerpt *shared);

#endif
