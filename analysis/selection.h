/* What a user can ask of the analysis. */
#ifndef GW_ANALYSIS_SELECTION_H
#define GW_ANALYSIS_SELECTION_H

#include <stdbool.h>
#include <stddef.h>

#include "base/number.h"

typedef struct {
    int64_t from, to;               /* nanoseconds since the run's start, or GW_NULL */
    const char *range;              /* only work issued inside ranges of this name, or NULL */
    const char *ranks;              /* only these in the kernel and operation tables, or NULL */
    const char *step_at;            /* the range, kernel or call that marks a step, or NULL */
    const char *collective_kernels; /* a regular expression for more such kernels, or NULL */
    bool is_latest; /* the run is a job's last seconds, with no past to compare them with */
} gw_selection;

#define GW_WHOLE_RUN ((gw_selection){.from = GW_NULL, .to = GW_NULL})

#endif
