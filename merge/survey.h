/* The first look at a .gwt file. */
#ifndef GW_MERGE_SURVEY_H
#define GW_MERGE_SURVEY_H

#include "merge/trace.h"

/* Fails if the format is too new. */
gw_status gw_trace_check_version(const char *name, uint32_t version);

/* Reads the headers of its blocks and its process record. A trace that has lost that record takes
 * its rank from its file name; the rank stays null if there is none. */
void gw_trace_survey(gw_trace *trace);

/* Counts its `rows` again, as those of the blocks that are wanted. */
void gw_trace_count_rows(gw_trace *trace);

#endif
