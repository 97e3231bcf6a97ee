/* The first pass over an SQLite export of Nsight Systems. */
#ifndef GW_MERGE_IMPORT_NSIGHT_NSIGHT_H
#define GW_MERGE_IMPORT_NSIGHT_NSIGHT_H

#include "merge/import/capture.h"
#include "merge/import/content.h"

/* Of an SQLite file: GW_FILE_SQLITE if it is such an export, or too damaged to tell; or else
 * GW_FILE_NVPROF or GW_FILE_OTHER. */
gw_file_content gw_nsight_recognise(const char *path);

/* Gives the source a capture for each rank. */
gw_status gw_nsight_read(gw_import_source *source);

#endif
