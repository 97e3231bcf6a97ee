/* The dependencies that a trace lacks. */
#ifndef GW_ANALYSIS_LOAD_INFER_H
#define GW_ANALYSIS_LOAD_INFER_H

#include "analysis/model/model.h"

/* Completes each task's edges, and sets `polled` and `lag`. It reads no file. */
void gw_infer_edges(gw_model *model);

#endif
