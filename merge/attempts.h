/* Tells apart the starts of a job whose traces lie together. Pure: it reads no file. */
#ifndef GW_MERGE_ATTEMPTS_H
#define GW_MERGE_ATTEMPTS_H

#include "merge/trace.h"

enum {
    /* A lone, idle process that ran beside an attempt, such as a launcher's agent. */
    GW_BYSTANDER = 0,
    /* The trace has lost what would tell. */
    GW_ANY_ATTEMPT = -1,
};

/* Gives each surveyed trace its attempt in `numbers`, from 1 for the oldest, and returns how many
 * there are. docs/merging.md has the rules. */
int64_t gw_attempts_number(const gw_trace *traces, size_t count, int64_t *numbers);

/* Whether two traces are files of one process. */
bool gw_traces_share_process(const gw_trace *a, const gw_trace *b);

/* Orders traces by rank, then process by process as they started, then by time. */
int gw_traces_compare(const gw_trace *a, const gw_trace *b);

#endif
