/* Hand-made models for the unit tests of the analysis. A test begins a sketch, says what each rank
 * does in the order of its program, and then runs the stages on it. There is one at a time.
 *
 * Time starts at 0. Launches cost nothing, and queued work starts the moment that it can. */
#ifndef GW_TESTS_ANALYSIS_SKETCH_H
#define GW_TESTS_ANALYSIS_SKETCH_H

#include "analysis/diagnose/diagnosis.h"
#include "tests/base/unit.h"

#define US INT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define MIB INT64_C(1048576)

/* Unlike cmocka's assert_float_equal(), it fails on NaN. */
#define assert_near(value, expected, tolerance)                      \
    do {                                                             \
        double value_ = (value), expected_ = (expected);             \
        if (!(fabs(value_ - expected_) <= (tolerance)))              \
            fail_msg("%s is %g, not %g", #value, value_, expected_); \
    } while (0)

enum {
    SKETCH_RANKS = 8,          /* at most */
    EVERYONE = 0xff,           /* sets of ranks have a bit for each */
    ON_CPUS = GW_LIBRARY_MPI,  /* operations block the host */
    ON_GPUS = GW_LIBRARY_NCCL, /* operations are queued on lane 0, behind the kernels */
};

typedef struct {
    gw_model model;
    gw_marks marks;
    gw_steps steps;
    gw_ledger ledger;
    gw_peers peers;
    gw_schedule schedule;
    bool is_in_graph, is_estimated; /* a test sets them, for the GPU's tasks that follow */
} sketch_stages;

extern sketch_stages sketch;

/* Frees the sketch before it. */
void sketch_begin(int ranks, int library);

/* These follow on from what the rank did before. The first returns how far its host has come. */
int64_t sketch_host(int rank, int64_t time);
void sketch_kernel(int rank, int name, int64_t time);
void sketch_sync(int rank);

/* Kernels, or without GPUs the host's own work. */
void sketch_work(int rank, int64_t time);

/* These end `transfer` after the last of their ranks has come. */
void sketch_collective(unsigned ranks, int kind, int64_t bytes, int64_t transfer);
void sketch_message(int from, int to, int64_t transfer);

/* The end of a usual step: an AllReduce of all that takes 1 ms, for which the hosts wait. */
void sketch_end_step(void);

/* Steps in which each rank works for its time, in milliseconds. */
void sketch_steps(int count, const int *work);

/* Batches go through a pipeline of some ranks in a row. Each stage takes 10 ms for a batch, and 1
 * us to pass it on. */
void sketch_pipeline(int first, int stages, int batches);

/* These take their times as given. A part needs only its kind, bytes, match and `is_root`. */
void sketch_task(int rank, gw_task task);
void sketch_part(int rank, gw_part part, int64_t start, int64_t end);

/* Finishes the model. The second goes on to the steps, the ledger, the peers and the schedule. */
void sketch_finish(void);
void sketch_analyse(void);

/* Of a finished model. */
const gw_task *sketched_task(int rank, int index);
const gw_interval *sketched_interval(int rank, int index);

/* A list of ranks as a set. */
unsigned rank_set(const gw_numbers *ranks);

/* The same noise in every run, from -`most` to `most`. */
int64_t noise(int rank, int step, int64_t most);

#endif
