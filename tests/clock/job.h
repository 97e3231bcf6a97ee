/* Made-up jobs whose hosts' true clocks are known, and how well a fit recovers them. */
#ifndef GW_TESTS_CLOCK_JOB_H
#define GW_TESTS_CLOCK_JOB_H

#include "base/vector.h"
#include "merge/clock/fit.h"

#define US 1000LL
#define MS 1000000LL
#define SECOND 1000000000LL

typedef enum {
    WORLD,        /* a collective of all hosts */
    RING,         /* collectives of neighbours, in a closed ring */
    CHAIN,        /* the same in a line */
    GRID,         /* collectives of rows, then of columns */
    RANDOM_PAIRS, /* a new partner in each step */
    PIPELINE,     /* messages down a line and back */
    HALO,         /* messages to and from both neighbours in a ring */
    SHIFT,        /* messages one way round a ring */
    ROOTED,       /* a broadcast from host 0 and a reduce to it */
    BROADCAST,    /* the broadcast alone */
    SHAPE_COUNT
} job_shape;

extern const char *const job_shape_names[SHAPE_COUNT];

typedef struct {
    job_shape shape;
    int hosts, steps;
    int64_t period;
    double ppm;        /* the most that a host's clock drifts; half of that wanders */
    int64_t lateness;  /* of host 1, in every step */
    double bad_stamps; /* the share of parties that are moved by 0.2 to 20 ms */
    uint64_t seed;
} job_plan;

typedef struct {
    int64_t worst_error, widest_bound;
    int64_t outside;   /* instants at which the truth is outside the bounds */
    int64_t disorder;  /* the most by which a sound party ends before another began */
    int64_t backwards; /* knots at which aligned time runs backwards */
    int64_t outvoted, spoilt;
    int unaligned; /* hosts without a source of `reference` or `operations` */
    size_t knots;
    double seconds; /* that the fit took */
} job_score;

/* Makes the job, fits it and compares with the truth, at meetings and between them. */
job_score job_try(job_plan plan);

#endif
