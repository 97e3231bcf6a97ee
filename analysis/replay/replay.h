/* What-if: runs the model again with something shortened. With nothing changed it gives the
 * observed times. The model is only read, so replays can run side by side. */
#ifndef GW_ANALYSIS_REPLAY_REPLAY_H
#define GW_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/baseline/excess.h"

/* Every task's issue, start and end, each after those that it depends on. */
typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    GW_VEC(uint32_t) events;
} gw_schedule;

gw_schedule gw_make_schedule(const gw_model *model, const gw_steps *steps);

/* It applies to the judged steps. Any pointer may be NULL. */
typedef struct {
    const gw_cut *cuts;      /* for each task */
    const bool *cut_ranks;   /* the ranks whose cuts apply; NULL for all */
    const bool *not_stalled; /* for each rank: it is never stopped inside MPI */
    const double *starved;   /* for each rank: the share of its host's time that goes */
    const float *saved;      /* for each interval: the share of its transfer that goes */
    bool free_transfers, no_copies, no_file_io;
    bool no_waits;                         /* no rank waits for another */
    bool no_pauses, no_launches, no_syncs; /* on hosts with a GPU */
} gw_scenario;

typedef struct {
    int64_t time;                    /* of the judged steps */
    int64_t wait;                    /* all ranks', in them */
    const gw_interval *longest_wait; /* there, counting no more than was observed; or NULL */
    int64_t *step_times;             /* to be freed */
} gw_outcome;

gw_outcome gw_replay(const gw_schedule *schedule, const gw_scenario *scenario);

typedef struct {
    int64_t time;              /* saved; GW_NULL if that is not estimated */
    double speedup, low, high; /* of the observed run; the bounds are NaN with too few steps */
    int64_t steps;             /* the fewest that hold most of it */
} gw_gain;

#define GW_UNKNOWN_GAIN ((gw_gain){GW_NULL, NAN, NAN, NAN, 0})

/* gain.c: the speedup from saving a share of the time. */
double gw_speedup_of(double saved_share);

/* gain.c: what `after` saves on `before`, but no more than `limit`. */
gw_gain gw_measure_gain(const gw_steps *steps, const gw_outcome *before, const gw_outcome *after,
                        int64_t limit);

/* The events of a schedule: a task's index times four, plus one of these. */
typedef enum {
    GW_AT_END,
    GW_AT_ISSUE,
    GW_AT_START,
} gw_task_event;

#endif
