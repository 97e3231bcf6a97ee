/* The stage that says what holds a job back. Each detector has a file, and gives typed findings;
 * diagnose.c chooses the verdict among them. Words are the report's business. */
#ifndef GW_ANALYSIS_DIAGNOSE_DIAGNOSIS_H
#define GW_ANALYSIS_DIAGNOSE_DIAGNOSIS_H

#include "analysis/baseline/links.h"
#include "analysis/baseline/suspects.h"
#include "analysis/baseline/traffic.h"
#include "analysis/diagnose/verdicts.h"
#include "analysis/model/ports.h"
#include "analysis/model/profile.h"
#include "analysis/model/settings.h"
#include "analysis/policy.h"
#include "analysis/replay/replay.h"

/* clang-format off */
#define GW_FINDING_KINDS(X) \
    X(GW_FOUND_STRAGGLER, "straggler") \
    X(GW_FOUND_ROTATING, "rotating") \
    X(GW_FOUND_HOST, "host") \
    X(GW_FOUND_TRANSFER, "transfer") \
    X(GW_FOUND_IO, "io") \
    X(GW_FOUND_STRUCTURAL, "structural") \
    X(GW_FOUND_IMBALANCE, "imbalance") \
    X(GW_FOUND_KERNEL_GAPS, "kernel_gaps") \
    X(GW_FOUND_AFTER_STEPS, "after_steps") \
    X(GW_FOUND_SMALL_COLLECTIVES, "small_collectives") \
    X(GW_FOUND_SLOW_COMMUNICATOR, "slow_communicator") \
    X(GW_FOUND_FALLING_BANDWIDTH, "falling_bandwidth") \
    X(GW_FOUND_NO_OVERLAP, "no_overlap") \
    X(GW_FOUND_SLOW_PAIR, "slow_pair") \
    X(GW_FOUND_SLOW_LINK, "slow_link") \
    X(GW_FOUND_PORT_ERRORS, "port_errors") \
    X(GW_FOUND_LINK_FLAP, "link_flap") \
    X(GW_FOUND_SLOW_PORT, "slow_port") \
    X(GW_FOUND_SOCKETS, "sockets") \
    X(GW_FOUND_SETTING, "setting")

#define GW_REASONS(X) \
    X(GW_REASON_UNKNOWN, NULL) \
    X(GW_REASON_SLOWER, "slower") \
    X(GW_REASON_THROTTLED, "throttled") \
    X(GW_REASON_LARGER_GRID, "larger_grid") \
    X(GW_REASON_MORE_LAUNCHES, "more_launches") \
    X(GW_REASON_MORE_BYTES, "more_bytes") \
    X(GW_REASON_ONLY_HERE, "only_here") \
    X(GW_REASON_COMPUTING, "computing") \
    X(GW_REASON_STARVED, "starved") \
    X(GW_REASON_STOPPED, "stopped") \
    X(GW_REASON_IO, "io") \
    X(GW_REASON_ASLEEP, "asleep") \
    X(GW_REASON_GC, "gc") \
    X(GW_REASON_GIL, "gil")
/* clang-format on */

typedef enum {
    GW_FINDING_KINDS(GW_ENUM_CONSTANT)
} gw_finding_kind;

typedef enum {
    GW_REASONS(GW_ENUM_CONSTANT)
} gw_reason;

/* What a fix does with the excess. */
typedef enum {
    GW_REMOVE, /* a slow GPU, a loader, a pause */
    GW_EITHER, /* the evidence cannot tell */
    GW_SHARE,  /* more work */
} gw_remedy;

/* Why the verdict is unknown. */
typedef enum {
    GW_NO_DOUBT,
    GW_DOUBT_CLOCKS,
    GW_DOUBT_NO_EVENTS,
    GW_DOUBT_DISTURBED,
    GW_DOUBT_TOO_SHORT,
    GW_DOUBT_NO_MATCHES,
    GW_DOUBT_ONE_OF_MANY,
    GW_DOUBT_UNMATCHED,
    GW_DOUBT_UNKNOWN_MPI,
    GW_DOUBT_HELD_QUEUES,
    GW_DOUBT_KERNEL_GAPS,
    GW_DOUBT_FEW_STEPS,
    GW_DOUBT_LITTLE_JUDGED,
    GW_DOUBT_UNEXPLAINED_WAIT,
    GW_DOUBT_BETWEEN_WINDOWS,
    GW_DOUBT_BETWEEN_REPLAYS,
    GW_DOUBT_ONLY_WHEN_TRACED,
} gw_doubt;

/* One cause of one rank's lateness. Times are those of a step in which it is late. */
typedef struct {
    int32_t rank;
    gw_resource resource;
    gw_reason reason;
    gw_remedy remedy;
    int64_t name; /* the kernel or copy, or the range or call that was open; or GW_NULL */
    int64_t late_steps;
    int64_t time, usual;         /* in that kernel or copy, or on the host */
    int64_t all_time, all_usual; /* in all kernels, or copies */
    double factor;    /* of the grid, launches, bytes or clock, where that is the reason */
    double share;     /* the named one's, of the excess */
    double speedup;   /* with this rank alone fixed */
    bool all_kernels; /* the reason holds for its kernels at large */
    int64_t throttle_reasons;
    gw_location where; /* the line that takes the time, or launches the work */
} gw_cause;

/* Ranks that are late by more than chance. */
typedef struct {
    const gw_groups *groups; /* among which they were compared */
    gw_numbers ranks;        /* the worst first */
    bool *is_culprit;
    size_t reading;          /* which of gw_suspects' they are */
    size_t late;             /* so many are late in this segment: all, for a run in one piece */
    GW_VEC(gw_cause) causes; /* of the worst few, each one's largest first */
    gw_remedy remedy;
    bool are_stages;     /* whole stages of a pipeline */
    bool are_occasional; /* the worst is on time in a good part of the steps */
    gw_gain if_removed, if_shared;
    gw_outcome fixed; /* with their excess removed */
} gw_culprits;

/* What tells how long operations would take without a port's fault. */
typedef enum {
    GW_BY_LIKE_OPERATIONS,
    GW_BY_RATE,
    GW_BY_NOTHING,
} gw_effect_basis;

/* A fault of one port, and the operations that it slowed. */
typedef struct {
    gw_finding_kind kind;
    gw_port_use port; /* without its stretches */
    gw_effect_basis basis;
    int64_t idle_name, idle_rate; /* of the InfiniBand port that sockets passed over */
    int64_t count, time, lost;
    const gw_part *operation; /* the one that lost most */
} gw_port_effect;

enum {
    GW_MOST_ODD_SETTINGS = 3
};

typedef struct {
    const char *name;
    int64_t value, usual; /* texts, or GW_NULL */
    int32_t rank;         /* the first that has the value */
    int64_t count, peers; /* how many have each */
} gw_odd_setting;

typedef struct {
    gw_finding_kind kind;
    gw_gain gain;
    const gw_interval *worst;  /* the instance to look at, or NULL */
    const gw_task *worst_task; /* the same, for what is no communication */
    const gw_part *operation;  /* the one that it is mostly about, or NULL */
    gw_location where;         /* of `rotating` and `host` */
    double least;              /* the speedup from which it is listed, if more than the usual */
    /* In a long run: */
    int64_t identity; /* equal for the segments' findings that it adds up */
    size_t segment;   /* the one that shows it best */
    double extent;    /* the share of the time in which it shows */
    union {
        struct {
            const gw_culprits *culprits;
        } late; /* straggler and imbalance */
        struct {
            gw_gain if_removed, if_shared;
            gw_resource resource;
            gw_remedy remedy;
            int32_t rank; /* the one that is the latest nearly always, or GW_NONE */
            bool pauses;  /* events, as opposed to jitter */
            int64_t time; /* by which the latest rank is late in a slow step */
        } rotating;
        struct {
            gw_account reason;
            bool alone;   /* the gain is that of ending this reason, not all of them */
            int64_t name; /* the range or call that is open, or GW_NULL */
        } host;
        struct {
            const gw_numbers
                *role;   /* that sets the pace; NULL for a pipeline or a chain of waits */
            double load; /* its own time over the mean */
        } structural;
        struct {
            int32_t rank; /* that does most of it, or GW_NONE */
        } io;
        struct {
            int64_t count, time, usual;
            int32_t rank; /* one on the host that all slow communicators share, or GW_NONE */
            double share, exposed;
            const gw_traffic_class *class;
            const gw_pair *pair;
        } network;
        struct {
            gw_port_effect worst;
            int64_t count;
        } ports;
        struct {
            gw_finding_kind explains; /* its gain is that finding's */
            size_t count;
            gw_odd_setting odd[GW_MOST_ODD_SETTINGS];
        } setting;
    };
} gw_finding;

enum {
    GW_HICCUPS_LISTED = 20,
    GW_FINEST_HICCUP = 200, /* one is listed from one part in this many of the run */
};

typedef struct {
    int64_t even_time; /* with every rank's excess cut */
    int64_t most_late;
    int32_t latest_rank; /* or GW_NONE */
    gw_resource resource;
    bool slow; /* it is judged, and evenness matters in it */
} gw_step_cost;

typedef struct {
    int64_t excess, blame;
} gw_rank_cost;

/* What the detectors are given. */
typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    const gw_ledger *ledger;
    const gw_peers *peers;
    const gw_traffic *traffic;
    const gw_schedule *schedule;
    gw_profiler profiler;
    const gw_links *links;           /* the whole run's, or NULL */
    const gw_traffic *shown_traffic; /* that of the selected ranks, for the tables alone */
    /* What only the whole of a long run can show. NULL for a run in one piece. */
    const gw_suspects *suspects;
    const gw_trends *trends;
    gw_ports ports; /* in the judged time */
    gw_differences differences;
} gw_evidence;

typedef struct {
    gw_verdict verdict; /* never a hang */
    gw_doubt doubt;
    bool judged;                 /* the replays' figures mean something */
    GW_VEC(gw_finding) findings; /* the largest gain first */
    GW_VEC(gw_finding) unlisted; /* too small here, but they may add to other segments' */
    const gw_finding *lead;      /* the one that the verdict is, or NULL */
    gw_culprits culprits;        /* also where they cost too little for a verdict */
    gw_culprits next_culprits;   /* stages that set the pace once those are fixed */
    GW_VEC(gw_port_effect) port_effects;
    gw_excess excess; /* every rank's */
    gw_outcome observed, even;
    gw_gain even_gain, free_transfers; /* each on the observed run */
    gw_step_cost *steps;
    gw_rank_cost *ranks;
    size_t slow_steps;
    gw_numbers hiccups; /* steps, the costliest first */
    int64_t judged_time;
    double judged_share;
    int64_t accounts[GW_ACCOUNT_COUNT]; /* the mean ledger, with its structural wait set apart */
    double speedups[GW_ACCOUNT_COUNT];
    int64_t total_wait, startup_wait, blame, structural, unresolved;
} gw_diagnosis;

/* Free it also after a failure. */
gw_status gw_diagnose(const gw_evidence *evidence, gw_diagnosis *diagnosis);
void gw_diagnosis_free(gw_diagnosis *diagnosis);

static inline bool gw_lies_in_few_steps(const gw_steps *steps, gw_gain gain)
{
    return gw_ratio(gain.steps, (int64_t)steps->judged_count) <= 1 - gw_policy.mostly;
}

/* The task of a finding's worst instance, or NULL. */
static inline const gw_task *gw_finding_task(const gw_model *model, const gw_finding *finding)
{
    return finding->worst ? &model->tasks.items[finding->worst->task] : finding->worst_task;
}

#endif
