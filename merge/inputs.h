/* Finds the traces that the operands name. */
#ifndef GW_MERGE_INPUTS_H
#define GW_MERGE_INPUTS_H

#include "merge/notes.h"
#include "merge/trace.h"

/* Fills `traces` with at least one surveyed trace whose rank is known. Archives are unpacked, and
 * other tools' traces converted, in the folder `scratch`, which is made if it is needed. Called by
 * the whole team, which all get the same traces or failure, and in `views` what merge/listing.h
 * says. */
gw_status gw_inputs_find(char *const *operands, size_t count, const char *scratch, int *views,
                         gw_notes *notes, gw_traces *traces);

#endif
