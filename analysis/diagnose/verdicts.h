/* The kinds of verdict. docs/analysis.md says when each is given. */
#ifndef GW_ANALYSIS_DIAGNOSE_VERDICTS_H
#define GW_ANALYSIS_DIAGNOSE_VERDICTS_H

#include "format/enums.h"

/* clang-format off */
#define GW_VERDICTS(X) \
    X(GW_VERDICT_UNKNOWN, "unknown") \
    X(GW_VERDICT_HANG, "hang") \
    X(GW_VERDICT_STRAGGLER, "straggler") \
    X(GW_VERDICT_ROTATING, "rotating") \
    X(GW_VERDICT_HOST, "host") \
    X(GW_VERDICT_TRANSFER, "transfer") \
    X(GW_VERDICT_IO, "io") \
    X(GW_VERDICT_STRUCTURAL, "structural") \
    X(GW_VERDICT_BALANCED, "balanced") \
    X(GW_VERDICT_SLOWDOWN, "slowdown")
/* clang-format on */

typedef enum {
    GW_VERDICTS(GW_ENUM_CONSTANT) GW_VERDICT_COUNT
} gw_verdict;

#endif
