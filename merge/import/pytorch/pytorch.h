/* The first pass over a PyTorch profiler trace. */
#ifndef GW_MERGE_IMPORT_PYTORCH_PYTORCH_H
#define GW_MERGE_IMPORT_PYTORCH_PYTORCH_H

#include "merge/import/capture.h"

/* Gives the source one capture, or one for each rank that was merged into it. */
gw_status gw_pytorch_read(gw_import_source *source);

#endif
