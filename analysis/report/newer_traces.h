/* Notices a run file that is out of date: its folder was used again, or its job went on. */
#ifndef GW_ANALYSIS_REPORT_NEWER_TRACES_H
#define GW_ANALYSIS_REPORT_NEWER_TRACES_H

#include "format/run_file.h"

/* Sets `warning`, to free, if traces beside the run file at `path` are newer than what it holds. */
gw_status gw_find_newer_traces(gw_run *run, const char *path, char **warning);

#endif
