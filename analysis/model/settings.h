/* A setting, a library's version or a model of GPU, on which the ranks do not agree. */
#ifndef GW_ANALYSIS_MODEL_SETTINGS_H
#define GW_ANALYSIS_MODEL_SETTINGS_H

#include "base/vector.h"

typedef struct {
    const char *name;
    int64_t *values;   /* a text for each rank, or GW_NULL */
    bool is_variable;  /* so a rank without a value has left it unset; otherwise it is unknown */
    bool is_placement; /* jobs often give each rank of a host its own */
} gw_difference;

typedef GW_VEC(gw_difference) gw_differences;

#endif
