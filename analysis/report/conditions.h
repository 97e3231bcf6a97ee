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

typedef GW_VEC(gw_condition) gw_conditions;

/* Which figures there are depends on what is reported. */
typedef enum {
    GW_OF_A_RUN,
    GW_OF_A_COMPARISON,
    GW_OF_A_FOLLOWED_JOB,
} gw_condition_subject;

/* Keeps pointers into the text. Fails with GW_USAGE. */
gw_status gw_condition_parse(const char *text, gw_condition_subject subject,
                             gw_condition *condition);

/* Whether its figure is the step's time or the slowdown. */
bool gw_condition_is_of_pace(const gw_condition *condition);

/* False if the results lack the figure. Otherwise it sets `holds`. */
bool gw_condition_test(const gw_condition *condition, const gw_results *results, bool *holds);

/* Sets `holds`, and says so on stderr if it does. Fails if the run lacks the figure, so that a
 * pipeline never passes for want of data. */
gw_status gw_condition_check(const gw_condition *condition, const gw_results *results, bool *holds);

#endif
