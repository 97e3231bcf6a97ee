/* The first pass over an SQLite export of Nsight Systems. */
#ifndef GW_MERGE_IMPORT_NSIGHT_NSIGHT_H
#define GW_MERGE_IMPORT_NSIGHT_NSIGHT_H

#include "merge/import/capture.h"

/* Gives the source a capture for each rank. */
gw_status gw_nsight_read(gw_import_source *source);

#endif
