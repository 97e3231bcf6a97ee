/* A discrete-event simulator of GPU and MPI jobs, which writes their traces and knows the truth
 * about them. It is what the analysis is tested against, so it shares no logic with it.
 *
 * Ranks here are numbered by their place in the pattern; `numbers` gives those that traces show. */
#ifndef GW_TESTS_SIMULATOR_H
#define GW_TESTS_SIMULATOR_H

#include "base/map.h"
#include "base/vector.h"
#include "format/gwt_file.h"

#define US 1000LL
#define MS 1000000LL

/* clang-format off */
/* X(constant, name, what the report should give as cause and reason) */
#define SIM_FAULTS(X) \
    X(FAULT_NONE, "none", NULL, NULL) \
    X(FAULT_SLOW_GPU, "slow-gpu", "kernel", "slower") \
    X(FAULT_LARGE_GRID, "large-grid", "kernel", "larger_grid") \
    X(FAULT_MORE_LAUNCHES, "more-launches", "kernel", "more_launches") \
    X(FAULT_LATE_COPY, "late-copy", "copy", "slower") \
    X(FAULT_HOST_COMPUTING, "host-computing", "host", "computing") \
    X(FAULT_HOST_STARVED, "host-starved", "host", "starved") \
    X(FAULT_HOST_IO, "host-io", "host", "io") \
    X(FAULT_HOST_ASLEEP, "host-asleep", "host", "asleep") \
    X(FAULT_SMALL_COLLECTIVES, "small-collectives", NULL, NULL) \
    X(FAULT_SLOW_LINKS, "slow-links", NULL, NULL) \
    X(FAULT_FALLING_BANDWIDTH, "falling-bandwidth", NULL, NULL) \
    X(FAULT_SLOW_PAIR, "slow-pair", NULL, NULL)
/* clang-format on */

typedef enum {
    SIM_FAULTS(GW_ENUM_CONSTANT)
} sim_fault;

typedef enum {
    WHEN_STEADY,
    WHEN_OCCASIONAL,
    WHEN_ROTATING
} sim_when;

typedef struct sim_job sim_job;
typedef struct sim_builder sim_builder;

typedef struct {
    const char *name;
    bool gpu, mpi;
    void (*build)(sim_builder *builder);
} sim_pattern;

/* patterns.c; the list ends with a null name. */
extern const sim_pattern sim_patterns[];

/* The command line; --help describes each. */
typedef struct {
    const char *folder; /* NULL to write nothing */
    const sim_pattern *pattern;
    int64_t ranks, ranks_per_host, stages, steps, kernels, sync_every, reduce_every;
    int64_t work, bytes, eager_limit, latency, bandwidth, heartbeat;
    int64_t window, pause; /* in job-wide collectives */
    const char *watched;   /* a list of steps, or NULL */
    int64_t from_step, until_step;
    double jitter, noise, hiccups;
    bool ranges, phases, overlap, dependencies, own_names, own_tags;
    const char *own_kernel; /* or NULL */
    sim_fault fault;
    sim_when when;
    const char *on; /* a rank list */
    int64_t on_host, delay;
    double factor;
    bool hidden;
    int64_t clock_offset, drift, permutation, seed;
} sim_options;

/* options.c. `*answered` is set if the help was all that was asked for. */
gw_status sim_options_parse(int argc, char **argv, sim_options *options, bool *answered);

typedef struct {
    gw_library library;
    const char *name;
    GW_VEC(int64_t) ranks;
    bool is_world; /* its members are numbered as the ranks are */
    bool has_slow_link;
} sim_communicator;

/* One collective or message. */
typedef struct {
    int64_t latest; /* arrival */
    int64_t sent;   /* the sender's arrival, or GW_NULL */
    int64_t arrived;
} sim_meeting;

/* A communicator's collectives, or its messages from one rank to another with one tag. */
typedef struct {
    size_t communicator;
    int64_t from, to, tag; /* GW_NULL for collectives */
    GW_VEC(sim_meeting) meetings;
} sim_channel;

typedef enum {
    DO_HOST,        /* work on the host */
    DO_COPY,        /* launch a copy to the GPU */
    DO_KERNELS,     /* launch `count` kernels */
    DO_NCCL,        /* launch `count` NCCL operations */
    DO_STREAM_WAIT, /* make `stream` wait for what `other_stream` has been given */
    DO_SYNC,        /* wait for the GPU; with a `count`, only in every so many steps */
    DO_MPI,         /* `count` blocking MPI calls */
    DO_POST,        /* a non-blocking one */
    DO_WAIT_ALL,    /* complete the `count` posts before this */
    DO_SET_UP,      /* meet all ranks, unseen, as NCCL's set-up does */
} sim_action;

enum {
    SIM_STREAMS = 3
};

typedef struct {
    sim_action action;
    const char *name; /* of the kernel, range or MPI function */
    int64_t count, duration, bytes;
    int stream, other_stream;
    bool can_fail;     /* a rank's fault strikes here, if it is of this kind */
    bool is_rare;      /* it comes only in every --reduce-every steps */
    bool second_phase; /* it is left out in the first half of the steps */
    gw_operation_kind kind;
    size_t channel;
    size_t counter;          /* which of the rank's counters numbers its operations */
    int64_t member;          /* the rank's place in the communicator */
    int64_t ordinal, posted; /* of the operation in progress */
} sim_instruction;

typedef struct {
    GW_VEC(sim_instruction) code; /* the start-up, one step, and the ending */
    size_t step_begins, step_ends, counters;
    const char *name;
    bool chosen;         /* by --on or --on-host */
    double chosen_share; /* of the ranks that run this program */
} sim_program;

typedef struct {
    bool faulty, free_communication;
    bool shared; /* the ranks of each program share out what a fault in kernels adds */
} sim_variant;

struct sim_job {
    const sim_options *options;
    sim_variant variant;
    int64_t *numbers;
    sim_program *programs;
    GW_VEC(sim_communicator) communicators;
    GW_VEC(sim_channel) channels;
    int64_t end; /* of the run, in true time from 0 */
};

/* program.c */
sim_job sim_job_build(const sim_options *options, sim_variant variant);
void sim_job_free(sim_job *job);

/* A number from 0 to 1 that depends on nothing but the seed and its keys. */
static inline double sim_chance(int64_t seed, int64_t a, int64_t b, int64_t c)
{
    uint64_t keys = gw_hash_mix((uint64_t)seed << 32 ^ (uint64_t)a, (uint64_t)b);
    return (double)(gw_hash_mix(keys, (uint64_t)c) >> 11) * 0x1p-53;
}

static inline int64_t sim_host_of(const sim_options *options, int64_t rank)
{
    return rank / options->ranks_per_host;
}

static inline bool sim_fault_is_on(const sim_job *job, int64_t step)
{
    return job->variant.faulty && step >= job->options->from_step &&
           step < gw_known_or(job->options->until_step, INT64_MAX);
}

/* engine.c: runs the job and returns the time of its steps after the first. It keeps each meeting's
 * arrivals and nothing about kernels. */
int64_t sim_run(sim_job *job);

/* Whether the fault, if it is a rank's, strikes this rank in this step. */
bool sim_is_struck(const sim_job *job, int64_t rank, int64_t step);

/* After sim_run(), one rank can be run again alone, to write its trace. Ranks may do so at once. */
gw_status sim_write_rank(sim_job *job, int64_t rank);

/* trace.c: what a host's clock reads at a true time. */
int64_t sim_clock_reading(const sim_options *options, int64_t host, int64_t time);

#endif
