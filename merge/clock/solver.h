/* What the steps of the fit share; fit.c runs them in order. docs/clocks.md gives the method. */
#ifndef GW_MERGE_CLOCK_SOLVER_H
#define GW_MERGE_CLOCK_SOLVER_H

#include "merge/clock/curve.h"
#include "merge/clock/model.h"

/* No limit. Sums of it and a stamp or two are never formed. */
#define GW_UNBOUNDED INT64_MAX

/* One clock's part in a meeting that it shares with other clocks: the latest start of its sources,
 * the earliest end of its sinks, or both where the ends coincide. */
typedef struct {
    int64_t time;   /* the end if it is a sink, otherwise the start */
    int64_t length; /* from its start to its end */
    int64_t offset; /* the estimate at `time` */
    uint32_t meeting;
    int32_t lag; /* from the earliest of its ends to their mean */
    bool source, sink;
    bool nccl, presumed;
    bool outvoted;
} gw_observation;

static inline bool gw_observation_coincides(const gw_observation *observation)
{
    return observation->source && observation->sink;
}

static inline int64_t gw_observation_start(const gw_observation *observation)
{
    return observation->sink ? observation->time - observation->length : observation->time;
}

/* The stated error of one stamp. CUPTI's are converted from a GPU's clock. */
static inline int64_t gw_observation_stamp_error(const gw_observation *observation)
{
    return observation->nccl ? 2500 : 500;
}

/* A clock and its observations, in order of time. */
typedef struct {
    gw_observation *observations;
    size_t count;
    int64_t evidence; /* meetings */
    int64_t mismatched;
    int64_t outvoted;  /* observations, when they were last counted */
    int64_t wall;      /* the offset that the wall clocks give */
    int64_t rough;     /* the offset at which it leaves MPI_Init with its root, or GW_NULL */
    int64_t set_out;   /* when it leaves that */
    int64_t tolerance; /* how far its estimate may be off at a coinciding end, or GW_UNBOUNDED */
    int64_t gap;       /* the longest time that its estimate bridges */
    int64_t width;     /* if messages alone placed it, the room that they left it; otherwise 0 */
    int32_t root;      /* the clock that its group is aligned to, which stays where it is */
    bool failed;
} gw_clock_track;

typedef struct {
    const gw_clock_problem *problem;
    gw_clock_track *tracks;       /* one for each clock */
    gw_observation *observations; /* those of all tracks */
    size_t observation_count;
    bool presumes;         /* sure evidence is scarce */
    GW_VEC(int32_t) order; /* the clocks that have not failed, as they were placed */
} gw_solver;

/* observations.c: a party as the fit takes it: with no role that lacks its stamp, and with a
 * presumed order if the solver presumes. */
gw_clock_party gw_clock_party_of(const gw_solver *solver, const gw_clock_meeting *meeting,
                                 size_t index);

/* Fills a solver that has only its problem. */
void gw_clock_gather(gw_solver *solver);

/* What the clocks placed so far say of a meeting, in aligned time; GW_NULL where nothing. */
typedef struct {
    int64_t latest_start, earliest_end;
    int64_t coinciding_end, second_end, ends;
    int64_t transfer;       /* the shortest of the observations whose ends coincide */
    int64_t receive_length; /* of the sink that ended first */
} gw_consensus;

/* envelope.c: the curve along the tight side of readings that are all lower limits (`side` 1) or
 * all upper limits (-1). */
gw_curve gw_clock_envelope(const gw_points *limits, int side, bool must_drift);

/* estimate.c: sets a track's offsets, tolerance, gap and width from one or more meetings that have
 * a consensus. `flight` is how long a message is taken to fly, where none goes the other way. */
void gw_clock_estimate(gw_clock_track *track, const gw_consensus *consensuses, int64_t flight);

/* Holds a track's offsets to the drift limit. */
void gw_clock_limit_drift(gw_clock_track *track);

/* How far a curve may be from the truth. */
static inline int64_t gw_clock_tolerance(const gw_curve *curve)
{
    return 10000 + 4 * curve->scatter;
}

/* refine.c: where partners keep changing, the clocks placed first had little to go by; this fits
 * each again, against all its partners. */
void gw_clock_refine(gw_solver *solver);

/* place.c: sets the order, the roots and every offset. Without `estimate`, offsets are the wall
 * clock's. */
void gw_clock_place(gw_solver *solver, bool estimate);

/* vote.c: whether any guaranteed order is broken, beyond the stamps' error if `lenient`. */
bool gw_clock_contradicted(const gw_solver *solver, bool lenient);

/* Outvotes the fewest observations that leave no order broken by more than `allowance` on each
 * side; with GW_NULL, by more than each track's tolerance. Counts them, and returns whether there
 * are new ones. */
bool gw_clock_outvote(gw_solver *solver, int64_t allowance);

typedef struct {
    bool bend;    /* offsets may move differently over time, within the drift limit */
    bool lenient; /* stamps may be off by their stated error */
} gw_repair;

/* relax.c: moves offsets just far enough to keep every order that is not outvoted. False, with
 * nothing moved, if that cannot be done. */
bool gw_clock_repair(gw_solver *solver, gw_repair repair);

/* For each observation, how far the true offset can lie above (`side` 1) or below (-1) the
 * estimate, relative to its root, or GW_UNBOUNDED. The caller frees it. */
int64_t *gw_clock_bound(const gw_solver *solver, int side);

/* knots.c: makes a track's offsets piecewise linear, in as few pieces as its accuracy needs. */
void gw_clock_straighten(gw_clock_track *track);

/* The knots, offset and bounds of a track with observations. `below` and `above` hold one value
 * for each of them, or are NULL. */
void gw_clock_make_knots(gw_clock_model *model, const gw_clock_track *track,
                         const gw_clock_input *input, const int64_t *below, const int64_t *above);

#endif
