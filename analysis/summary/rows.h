/* The rows of a summary, each in the three parts of sums.h. A "rank" is one of the model's. */
#ifndef GW_ANALYSIS_SUMMARY_ROWS_H
#define GW_ANALYSIS_SUMMARY_ROWS_H

#include "analysis/baseline/chance.h"
#include "analysis/baseline/ledger.h"
#include "analysis/load/mpi_calls.h"

/* clang-format off */
#define GW_SUM_ROW(name, keys, sums, bests) \
    typedef struct { struct { keys } key; struct { sums } sum; struct { bests } best; } gw_##name##_sum;
#define GW_OF(...) __VA_ARGS__

/* What adds up to the run's own figures. Times are those of judged steps, but for `wait`. */
typedef struct {
    int64_t judged_time, judged_count;
    int64_t step_time, step_count; /* of those that are the program's steps */
    int64_t disturbed_time;
    gw_unjudged_replays unjudged;
    int64_t accounts[GW_ACCOUNT_COUNT], unmatched, unknown_mpi; /* of the mean rank */
    int64_t wait, steady_wait, unresolved;                      /* of all ranks */
} gw_run_figures;

/* Most steps were graph replays that were timed as a whole, and are not judged. */
static inline bool gw_rests_on_traced_replays(gw_run_figures figures)
{
    return figures.unjudged.whole.count > figures.step_count;
}

GW_SUM_ROW(segment,
    int64_t index;,
    GW_OF(gw_run_figures figures;
          int64_t steps;             /* that it owns, judged or not */
          gw_stretch judged;         /* from the first judged step to the last; or null */
          int64_t last_activity;
          int64_t latest_rank;       /* the one with the most own time beyond its peers', or GW_NONE */
          int64_t lateness;          /* that time */
          int64_t late_ending;       /* the longest wait after the last step */
          int64_t disagrees;         /* ranks disagree on a collective */
          int64_t patience, moment;) /* as in a gw_hang */,
    )

/* `best` is from the segment with the most judged time, so it is the same one for all ranks. */
GW_SUM_ROW(rank,
    int64_t rank;,
    GW_OF(gw_totals totals;
          int64_t wait, intervals, matched;
          int64_t own, queued, compute; /* of its ledger */
          int64_t excess;
          int64_t own_in_block[GW_MOST_BLOCKS];),
    GW_OF(int64_t judged_time, segment, role, replica, has_replicas;))

/* When a rank last completed an operation. */
GW_SUM_ROW(progress, int64_t rank;, , int64_t time;)

GW_SUM_ROW(kernel, GW_OF(int64_t name, rank;), GW_OF(int64_t count, time, estimated;), int64_t communicates;)

GW_SUM_ROW(mpi, GW_OF(int64_t rank, name, process, path;), gw_mpi_figures figures;, int64_t longest;)

GW_SUM_ROW(blocker, GW_OF(int64_t rank, blocker;), int64_t wait;, )

/* Steps in a row that are judged alike. Only a long run has more than one in a row. */
GW_SUM_ROW(step,
    GW_OF(int64_t segment, first;),
    GW_OF(int64_t count, judged, is_stretch, start, time, even_time, wait, culprit;),
    )

GW_SUM_ROW(hiccup, GW_OF(int64_t segment, step;), GW_OF(int64_t start, rank, resource, time;), )

GW_SUM_ROW(bin, int64_t bin;, int64_t judged_time;, )

GW_SUM_ROW(heat, GW_OF(int64_t rank, bin;), GW_OF(int64_t wait, excess;), )

/* `kernel` is the name of one in which ranks meet, or GW_NONE. */
typedef struct {
    int64_t communicator, library, kind, kernel, size;
} gw_class_key;

GW_SUM_ROW(class,
    gw_class_key of;,
    GW_OF(int64_t count, fused, startup, wait, transfer, exposed, rounded, matched, bytes;),
    GW_OF(int64_t segment, algorithm, protocol;))

/* A class's medians in one of GW_MOST_BLOCKS parts of the run, from the segment with the most
 * samples there. Rates are bytes a millisecond. */
GW_SUM_ROW(rate,
    GW_OF(gw_class_key of; int64_t block;),
    int64_t samples;,
    GW_OF(int64_t most_samples, transfer, rates[3], raw_rate;))

GW_SUM_ROW(pair,
    GW_OF(int64_t sender, receiver, library;),
    GW_OF(int64_t messages, bytes, timed, timed_bytes, time;),
    GW_OF(int64_t most_timed, slowdown;) /* per mille */)

typedef enum {
    GW_FILE_READING,
    GW_FILE_WRITING,
    GW_FILE_OTHER,
    GW_FILE_USES
} gw_file_use;

/* `time` leaves out the wait. */
GW_SUM_ROW(file,
    GW_OF(int64_t name, rank;),
    GW_OF(int64_t calls[GW_FILE_USES], bytes[GW_FILE_USES], time[GW_FILE_USES], wait;),
    )

/* `doing` is a gw_doing, and `name` a text, a kind of operation or null. */
GW_SUM_ROW(critical, GW_OF(int64_t rank, doing, name;), int64_t time;, )

/* The rest are of a long run's replayed segments, each scaled to the time that it stands for. */

/* `saved` is by ending each account, where that was estimated. */
GW_SUM_ROW(cost,
    ,
    GW_OF(int64_t saved_by_evenness, saved_by_free_transfers, saved[GW_ACCOUNT_COUNT];
          int64_t wait, wait_if_fixed, wait_if_even;
          int64_t slow_steps;),
    )

/* `low` and `high` are the bounds of `saved`. */
GW_SUM_ROW(gain,
    GW_OF(int64_t identity, segment;),
    GW_OF(int64_t kind, reading, least_per_mille, time, saved, low, high, steps, if_removed, if_shared;),
    )

/* What fixing one culprit alone saves. */
GW_SUM_ROW(culprit, int64_t rank;, int64_t saved;, )

#define GW_SUMMARY_TABLES(X) \
    X(segment) X(rank) X(progress) X(kernel) X(blocker) X(step) X(hiccup) X(bin) X(heat) X(class) \
    X(rate) X(pair) X(file) X(critical) X(cost) X(gain) X(culprit) X(mpi)
/* clang-format on */

#endif
