/* Blame and the verdict, from replays of the finished graph. */
#ifndef GW_ANALYSIS_GRAPH_JUDGEMENT_H
#define GW_ANALYSIS_GRAPH_JUDGEMENT_H

#include "analysis/graph/replay.h"

/* The speedups at which a verdict is given. */
#define GW_BALANCE_MATTERS 1.05
#define GW_TRANSFER_MATTERS 1.25

/* What one rank's excess costs. Where two ranks are late together, neither's fix helps alone, so
 * `gain` and `wait` are means of fixing it first and fixing it last. */
typedef struct {
    double gain, wait;
    int64_t time_if_fixed; /* GW_NULL for lesser ranks, whose cost is scaled from their excess */
    int64_t blame;
    bool culprit;
} gw_rank_cost;

typedef struct {
    int64_t time, balanced_time;
    int64_t most_excess;
    int32_t worst_rank; /* or GW_NONE */
    bool slow;          /* it is steady, and balance matters in it */
} gw_step_cost;

typedef struct {
    gw_verdict verdict;
    bool waits_for_unseen; /* why it is unknown: ranks that left no record may be the cause */
    gw_outcome observed, balanced, free_transfers, culprits_fixed;
    gw_rank_cost *ranks;
    int32_t *by_gain; /* all ranks: the culprits, worst first, and then the others */
    size_t culprit_count;
    gw_step_cost *steps;
    size_t steady_steps, slow_steps;
    int64_t total_wait, startup_wait, blame, structural, unresolved;
} gw_judgement;

/* How far a rank's true clock offset may lie below and above the fitted one, over the run. */
typedef struct {
    int64_t clock;
    const gw_clock_knot_row *knots; /* one or more */
    size_t knot_count;
} gw_clock_doubt;

/* verdict.c. It never finds a hang. */
void gw_judge(const gw_graph *graph, const gw_clock_doubt *clocks, gw_judgement *judgement);
void gw_judgement_free(gw_judgement *judgement);

/* Adds a rank's excess in each step to an array that has one more item than there are steps. */
void gw_add_step_excess(const gw_lane *lane, int64_t *excess);

/* Whether that much excess makes a rank one of the late ones in a step. */
static inline bool gw_is_late(const gw_step_cost *step, int64_t excess)
{
    return step->slow && excess * 2 >= step->most_excess;
}

/* blame.c: `ranks` and `by_gain`, before the verdict. */
void gw_find_rank_costs(const gw_graph *graph, gw_judgement *judgement);

/* blame.c: splits the wait, once the culprits are known. */
void gw_share_blame(const gw_graph *graph, const gw_clock_doubt *clocks, gw_judgement *judgement);

static inline double gw_speedup(const gw_judgement *judgement, int64_t time)
{
    return gw_ratio(judgement->observed.time, gw_max(time, 1));
}

#endif
