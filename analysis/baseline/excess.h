/* How much of each task goes beyond what the same piece of work takes on the rank's peers. */
#ifndef GW_ANALYSIS_BASELINE_EXCESS_H
#define GW_ANALYSIS_BASELINE_EXCESS_H

#include "analysis/baseline/peers.h"
#include "analysis/baseline/placing.h"

typedef struct {
    gw_cut *removed;    /* for each task: with the excess gone */
    gw_cut *shared;     /* with all peers at their mean; negative where a rank takes work over */
    float *bytes_saved; /* for each interval: the share of its transfer that sharing saves too */
} gw_excess;

typedef enum {
    /* The culprits lose their lasting excess and their events, and keep their jitter, as they would
     * in a rerun without the fault. */
    GW_EXCESS_OF_CULPRITS,
    /* The same for culprits that lack a core. They lose it for a time slice at any point of a step,
     * so their jitter on the host is the fault itself, and goes. */
    GW_EXCESS_OF_STARVED,
    /* Every rank loses all that goes beyond the reference, step by step. */
    GW_EXCESS_OF_ALL,
} gw_excess_scope;

/* The reference in each group is the ranks that are no culprits. */
gw_excess gw_find_excess(const gw_model *model, const gw_steps *steps, const gw_groups *groups,
                         const bool *culprits, gw_excess_scope scope);
void gw_excess_free(gw_excess *excess);

#endif
