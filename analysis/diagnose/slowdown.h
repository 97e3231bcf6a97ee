/* Whether a slow period is a slowdown, and what changed. The job is held against its own past, as a
 * culprit is against its peers. Times are those of one unit of work: a step, where there are any.
 */
#ifndef GW_ANALYSIS_DIAGNOSE_SLOWDOWN_H
#define GW_ANALYSIS_DIAGNOSE_SLOWDOWN_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/model/growth.h"
#include "analysis/pace/pace.h"

enum {
    GW_BEFORE,
    GW_DURING,
    GW_SIDES,
    GW_WITNESSES = 5, /* ranks whose kernels and call paths are read */
};

typedef struct {
    uint8_t library, kind;
    int64_t size, count, bytes, wait, transfer; /* the last four of all ranks */
} gw_side_traffic;

/* The judged steps on one side of an onset, of one segment. All 0 if there are none. */
typedef struct {
    int64_t time, steps; /* `steps` is 0 where those are stretches */
    double units;
    int64_t accounts[GW_ACCOUNT_COUNT];
    gw_own_time *own; /* for each rank */
    GW_VEC(gw_side_traffic) traffic;
    bool has_gpu;
    gw_profile profiles[GW_WITNESSES];
} gw_side;

/* What was counted for the pace. */
typedef enum {
    GW_BY_PROGRESS,
    GW_BY_STEPS,
    GW_BY_OPERATIONS,
} gw_pace_source;

/* Who takes the time that the job loses. */
typedef enum {
    GW_SLOWED_UNKNOWN,
    GW_SLOWED_SOME,    /* particular ranks */
    GW_SLOWED_ALL,     /* every rank, in its own work */
    GW_SLOWED_BETWEEN, /* no rank's own work: they communicate, or take turns at being late */
} gw_slowed;

/* The mean clock of a witness's GPU. */
typedef struct {
    double mhz, throttled; /* NaN without samples */
    int64_t reasons;
} gw_gpu_clock;

typedef struct {
    gw_slow_period period;
    int64_t wall; /* at the start of `during`, or GW_NULL */
    gw_side sides[GW_SIDES];
    gw_growth *growths[GW_SIDES]; /* for each rank */
    gw_slowed slowed;
    gw_numbers ranks;     /* of GW_SLOWED_SOME, the worst first */
    bool is_inside_mpi;   /* that is where those lose the time, off their cores */
    gw_numbers witnesses; /* the rank whose own time grew most, and then others */
    gw_cause cause;       /* on the first of those, with its past as `usual` */
    bool runs_other_code; /* all ranks have left what they mostly ran, so it is a phase after all */
    gw_gpu_clock clocks[GW_SIDES];
    gw_port_effect port; /* a fault that began with it; `port.name` is GW_NULL if none did */
} gw_slowdown;

typedef struct {
    gw_pace_history pace;
    gw_pace_source source;
    GW_VEC(gw_slowdown) slowdowns; /* the costliest first */
    const gw_slowdown *lead;       /* the one that the verdict is, or NULL */
    gw_slow_period more_work;      /* a last phase in which all GPUs got more to do, or all 0 */

    /* Of a watched run; there are no groups if its windows could not be weighed. */
    gw_window_groups groups;
    int64_t represented; /* by windows with judged steps */
    int64_t step_time;   /* the mean by the windows' weights, or 0 */
} gw_history;

static inline bool gw_slowdown_is_seen(const gw_slowdown *slowdown)
{
    return slowdown->sides[GW_BEFORE].time > 0 && slowdown->sides[GW_DURING].time > 0;
}

static inline int64_t gw_per_unit(const gw_side *side, int64_t time)
{
    return gw_scale(time, 1 / side->units);
}

static inline double gw_slowdown_factor(const gw_slowdown *slowdown)
{
    return slowdown->period.pace / slowdown->period.usual;
}

/* The speedup of the whole run without it. */
static inline double gw_slowdown_gain(const gw_history *history, const gw_slowdown *slowdown)
{
    return gw_speedup_of(gw_ratio(slowdown->period.lost, gw_history_time(&history->pace)));
}

/* The one that the verdict tells of, or NULL. */
static inline const gw_slowdown *gw_main_slowdown(const gw_history *history)
{
    return history->lead              ? history->lead
           : history->slowdowns.count ? history->slowdowns.items
                                      : NULL;
}

/* sides.c: the same steps, with none judged but those within a time. Free `all` and `judged`. */
gw_steps gw_steps_within(const gw_steps *steps, gw_stretch time);

/* sides.c: all but `units` and the profiles, from evidence with such steps. */
void gw_measure_side(const gw_evidence *e, gw_side *side);
gw_status gw_profile_side(const gw_evidence *e, const gw_numbers *witnesses, gw_side *side);
void gw_slowdown_free(gw_slowdown *slowdown);

/* same_work.c: whether the ranks communicate as they did. It sets both sides' `units`. */
bool gw_communicates_alike(gw_slowdown *slowdown, size_t ranks, gw_pace_source source);

/* same_work.c: whether every witness runs more kernels, larger ones or others than it did. */
bool gw_has_more_work(const gw_slowdown *slowdown);

/* slowdown.c: `slowed`, `ranks` and `witnesses`, from the sides or else from the growths. */
void gw_find_slowed_ranks(gw_slowdown *slowdown, size_t ranks, bool has_gpus, bool has_nccl);

/* slowdown_cause.c: `cause` and `runs_other_code`, once there are profiles and clocks; and `port`.
 */
void gw_explain_slowdown(gw_slowdown *slowdown);
void gw_find_port_at_onset(gw_slowdown *slowdown, const gw_ports *ports);

/* slowdown.c: adds the ranks that slowed, where the windows are too short to tell them from chance.
 */
void gw_suspect_slowed_ranks(const gw_history *history, int64_t judged_time, gw_suspects *suspects);

/* slowdown.c: sets `lead`, and what the windows of a watched run leave open. */
void gw_judge_history(gw_history *history, gw_diagnosis *whole);

#endif
