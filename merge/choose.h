/* Picks the traces of one attempt, and says what was left out. */
#ifndef GW_MERGE_CHOOSE_H
#define GW_MERGE_CHOOSE_H

#include "merge/notes.h"
#include "merge/trace.h"

/* Keeps the traces of attempt `wanted`, or with 0 of the newest, in gw_traces_compare()'s order and
 * without copies. With 0 it fails if an operand has only other runs. */
gw_status gw_choose_attempt(gw_traces *traces, int64_t wanted, gw_notes *notes);

#endif
