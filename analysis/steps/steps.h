/* The stage that cuts a run into steps, and sets start-up apart. What has no steps is cut into
 * stretches, which are judged in the same way. One rank is cut first, and the others follow it
 * through the operations that they share. */
#ifndef GW_ANALYSIS_STEPS_STEPS_H
#define GW_ANALYSIS_STEPS_STEPS_H

#include "analysis/model/marks.h"
#include "analysis/model/model.h"

typedef struct {
    int64_t end;     /* when the last rank ends it */
    bool is_stretch; /* it is no step of the program */
    bool disturbed; /* by a pause in recording, by --metrics, or by a rank that did not record it */
    bool has_graph, is_estimated, is_selected; /* it has such a task */
    bool is_passed_over; /* it is disturbed only by how its graphs were timed */
    bool in_margin;      /* it belongs to another segment */
    bool judged;
} gw_step;

typedef enum {
    GW_STEPS_NONE,
    GW_STEPS_PATTERN,
    GW_STEPS_RANGES,
    GW_STEPS_ASKED,
} gw_step_source;

typedef struct {
    int64_t count, time;
} gw_replay_sum;

/* The steps that are not judged since their graphs were only timed as a whole. */
typedef struct {
    gw_replay_sum whole;
    gw_replay_sum traced; /* the judged ones beside them; `time` is without what tracing cost */
    int64_t cost_beyond_nodes; /* the part of that cost which their nodes are too few for */
    int64_t misfit;            /* the time that the whole ones seem to lose only by estimates */
} gw_unjudged_replays;

typedef struct {
    GW_VEC(gw_step) all; /* the first is start-up, or empty */
    gw_step_source source;
    const char *name;   /* of the ranges, or as asked for; it belongs to the marks */
    gw_loop loop;       /* of a pattern */
    int32_t **closings; /* for each rank: each step's last task; NULL if it does not keep step */
    int32_t *of_task;   /* what follows the last step has the number of steps */
    size_t rank_count;
    size_t judged_count;
    int64_t judged_time;
    gw_stretches judged;
    gw_unjudged_replays unjudged;
    int64_t last_activity; /* the end of the last kernel or traffic */
} gw_steps;

gw_steps gw_find_steps(const gw_model *model, const gw_marks *marks);
void gw_steps_free(gw_steps *steps);

/* graph_replays.c: marks the steps with traced graphs, or those with whole ones, as disturbed. */
void gw_choose_replays(const gw_model *model, const gw_marks *marks, gw_steps *steps);

/* graph_replays.c: once it is settled which steps are judged. */
gw_unjudged_replays gw_sum_unjudged_replays(const gw_model *model, const gw_steps *steps);

/* graph_replays.c: how many times as long the unjudged steps took as the judged; NaN without. */
double gw_pace_between_replays(gw_unjudged_replays replays);

/* graph_replays.c: whether the whole replays refute half or more of this gain in each step. */
bool gw_only_traced_replays_gain(gw_unjudged_replays replays, double gain);

/* graph_replays.c: whether the traced replays missed delays between the graphs, or caught more
 * than their share. Those are measured in every step, so all should then be judged, provided
 * that the estimates fit. */
bool gw_traced_replays_mislead(gw_unjudged_replays replays);

static inline bool gw_step_is_judged(const gw_steps *steps, size_t step)
{
    return step < steps->all.count && steps->all.items[step].judged;
}

static inline int64_t gw_step_time(const gw_steps *steps, size_t step)
{
    return steps->all.items[step].end - steps->all.items[step - 1].end;
}

static inline size_t gw_step_of(const gw_steps *steps, const gw_interval *interval)
{
    return (size_t)steps->of_task[interval->task];
}

static inline bool gw_task_is_judged(const gw_steps *steps, ptrdiff_t task)
{
    return gw_step_is_judged(steps, (size_t)steps->of_task[task]);
}

static inline bool gw_interval_is_judged(const gw_steps *steps, const gw_interval *interval)
{
    return interval->selected && gw_task_is_judged(steps, interval->task);
}

/* When a rank that keeps step ended one; GW_NULL if it had done nothing by then. */
static inline int64_t gw_step_end_on(const gw_model *model, const gw_steps *steps, size_t rank,
                                     size_t step)
{
    int32_t closing = steps->closings[rank][step];
    return closing < model->ranks.items[rank].first_task ? model->ranks.items[rank].origin
                                                         : model->tasks.items[closing].end;
}

#endif
