/* Finds the traces that the operands name. They are told by their content, never by their names. */
#ifndef GW_MERGE_INPUTS_H
#define GW_MERGE_INPUTS_H

#include "merge/notes.h"
#include "merge/trace.h"

/* Fills `traces` with at least one surveyed trace whose rank is known. PyTorch profiler JSON is
 * converted in the folder `scratch`, which is made if it is needed. */
gw_status gw_inputs_find(char *const *operands, size_t count, const char *scratch, gw_notes *notes,
                         gw_traces *traces);

/* Whether there is a trace of either format at `path`. */
bool gw_inputs_is_trace(const char *path);

#endif
