/* The second pass: writes one window's spill as a .gwt, now that its place in the job is known. */
#ifndef GW_MERGE_IMPORT_CONVERT_H
#define GW_MERGE_IMPORT_CONVERT_H

#include "merge/import/job.h"

gw_status gw_import_write_window(const gw_import_job *job, const gw_import_window *window,
                                 const char *path);

#endif
