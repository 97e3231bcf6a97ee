/* Tells a job's usual work from another phase, such as a checkpoint that takes many messages, or an
 * evaluation: that lacks operations which the job has nearly always had. Pure. */
#ifndef GW_ANALYSIS_FOLLOW_HABITS_H
#define GW_ANALYSIS_FOLLOW_HABITS_H

#include "analysis/report/results.h"

typedef struct {
    uint64_t key; /* of a kind of operation */
    double share; /* of the remembered time in which each step had it */
    bool is_usual;
} gw_habit;

/* Start one as {0}, and free its items. */
typedef struct {
    GW_VEC(gw_habit) all;
    int64_t time; /* that is remembered */
} gw_habits;

typedef enum {
    GW_USUAL_WORK,
    GW_OTHER_PHASE,
    GW_NEW_WORK, /* the other phase has lasted, and is the usual one from now on */
} gw_work_phase;

/* Takes in the results of a stretch that stands for so much time. */
gw_work_phase gw_habits_add(gw_habits *habits, const gw_results *results, int64_t time);

#endif
