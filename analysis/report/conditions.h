/* --fail-if: conditions on a run's figures, such as `imbalance>10%`, for users' CI. */
#ifndef GW_ANALYSIS_REPORT_CONDITIONS_H
#define GW_ANALYSIS_REPORT_CONDITIONS_H

#include "analysis/report/results.h"

#define GW_CONDITION_FIGURES                                                                \
    "verdict, imbalance, speedup, wait, efficiency, step, slowdown, scaling, warnings and " \
    "incomplete"

typedef struct {
    const char *text;
    size_t figure;
    bool if_less, if_equal, if_greater;
    double value;
    const char *word; /* for the verdict */
} gw_condition;

/* Keeps pointers into the text. Fails with GW_USAGE. */
gw_status gw_condition_parse(const char *text, bool has_baseline, gw_condition *condition);

/* Sets `holds`, and says so on stderr if it does. Fails if the run lacks the figure, so that a
 * pipeline never passes for want of data. */
gw_status gw_condition_check(const gw_condition *condition, const gw_results *results, bool *holds);

#endif
