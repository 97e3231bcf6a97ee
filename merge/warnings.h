/* What the user must know about a run's gaps before trusting its figures. */
#ifndef GW_MERGE_WARNINGS_H
#define GW_MERGE_WARNINGS_H

#include "merge/state.h"

/* Adds the warnings to the merge's notes, once the ranks have been written. */
void gw_warnings_add(gw_merge *merge);

#endif
