/* Sorts the CUDA calls of other tools' traces. */
#ifndef GW_MERGE_IMPORT_CALL_KIND_H
#define GW_MERGE_IMPORT_CALL_KIND_H

#include "format/enums.h"

/* What a CUDA function does to its thread; the import leaves GW_CALL_OTHER out. */
gw_call_kind gw_call_kind_of_name(const char *name);

#endif
