/* The model of a run: tasks, and the edges between them. Once built it never changes.
 *
 *   host     --[launch]-[launch]--[launch]-[ sync.................. ]----[ MPI call ]--
 *                  |        |         |                            ^          ^
 *   stream 7       +-> [ work ]       +---------------> [ work ]---+          | match
 *                           |  \                       ^                      v
 *   stream 16               +---+-> [ wait | transfer ]+               (another rank)
 *
 * The host issues a rank's tasks in order, and spends `host` time before each. A task starts once
 * it is issued and the tasks at its edges have ended. Matches tie ranks together: a communication
 * ends its transfer time after the last arrival that it depends on.
 *
 * A run of kernels with no communication between them is one task, so the model grows with the
 * operations and hardly with the kernels. A "rank" is a row of /ranks throughout the analysis,
 * or one GPU of a row that has several. */
#ifndef GW_ANALYSIS_MODEL_MODEL_H
#define GW_ANALYSIS_MODEL_MODEL_H

#include "analysis/model/segment.h"
#include "analysis/model/tally.h"
#include "analysis/statistics.h"
#include "analysis/stretches.h"
#include "format/operation.h"
#include "format/schema.h"

enum {
    GW_NONE = -1,
    /* In one segment. Indices fit their fields up to here. */
    GW_MAX_OPERATIONS = (1 << 26) - 1,
    /* Beside the libraries: a kernel in which ranks meet, of which no library has told. With no
     * row, it is a CUDA call in which the GPUs of one process do. */
    GW_OWN_KERNEL = 127,
};

/* One rank's part in an operation. */
typedef struct {
    int64_t arrival; /* before its interval, if it does not block */
    int64_t bytes;
    int32_t interval;
    int32_t match;        /* or GW_NONE */
    int32_t communicator; /* or GW_NONE */
    int32_t root;         /* of a collective, as a member; or GW_NONE */
    union {
        int32_t algorithm; /* for GW_OWN_KERNEL, the kernel's name */
        int32_t file;      /* in file I/O, its name */
    };
    int32_t protocol;
    int32_t partner, partner_rank; /* the other end of a matched message, or GW_NONE */
    int32_t post;                  /* the task that posts it, if it does not block; or GW_NONE */
    uint8_t kind;
    bool is_root : 1;
    bool left_early : 1; /* its interval ended before every part had arrived */
    bool moves_on : 1;   /* the start of its interval is a second arrival: see waits.c */
    bool depends : 1;    /* it would wait for a later arrival */
    bool releases : 1;   /* the start of its interval lets a one-sided call go on */
} gw_part;

/* A kernel or an MPI call that carries operations. Its time is wait, stall and transfer. */
typedef struct {
    int64_t start, end;
    int64_t row;     /* in /kernels or /mpi_calls */
    int64_t bytes;   /* of all its parts */
    int64_t wait;    /* for the last arrival */
    int64_t stall;   /* for a rank that had arrived and was then stopped, or had no core */
    int64_t counted; /* its wait for other ranks, less what another interval has counted */
    int64_t exposed; /* its time with no compute beside it */
    int32_t rank, task;
    int32_t first_part, part_count;
    int32_t blocker; /* the part whose arrival ended the wait, or GW_NONE */
    int32_t stalled; /* the rank of `stall`, or GW_NONE */
    uint8_t library;
    bool matched;      /* one of its parts has a partner */
    bool complete;     /* one of them has all its partners */
    bool partial;      /* a member of one of them left no record of it */
    bool polls : 1;    /* it is a loop of tests, between which the program may have worked */
    bool retries : 1;  /* it is the wait in such a loop, which spans several rows: see polling.c */
    bool released : 1; /* it is one-sided, and its blocker has no part in it: see one_sided.c */
    bool selected;
} gw_interval;

typedef enum {
    GW_TASK_WORK,          /* kernels and copies, in a row on one stream */
    GW_TASK_COMMUNICATION, /* an interval */
    GW_TASK_POST,          /* the arrival of a non-blocking part */
    GW_TASK_SYNC,          /* the host waits for its GPU */
} gw_task_kind;

typedef struct {
    int64_t issued, start, end;
    int64_t host;   /* the host's own time since it issued, or came back from, the task before */
    int64_t pause;  /* the end of that, if it was a long time without a launch */
    int64_t opaque; /* beside that, time in MPI calls that carry no known operation */
    int64_t lag;    /* from the last thing that it waits for to its start */
    int64_t compute, copy;
    int64_t idle; /* within work: the stream waited for the next launch */
    int32_t item; /* the interval, the part that is posted, or the first kernel's name */
    int32_t rank;
    int32_t lane;       /* in the rank's `lanes`; GW_NONE if it blocks the host */
    int32_t first_edge; /* edges hold back the start, or the end of a GW_TASK_SYNC */
    int32_t polled;     /* a task that the host waited for, unrecorded, before it went on */
    uint32_t site;      /* equal for tasks from the same place in the program */
    uint8_t kind, edge_count;
    bool launched; /* when the host issued it is known */
    bool has_recorded_edges;
    bool is_in_graph : 1;
    bool is_estimated : 1; /* that graph's replay was only timed as a whole */
    bool selected;
} gw_task;

/* What runs beside a rank's host: a stream of one GPU, or a thread other than the main one. */
typedef struct {
    int64_t process, device, number; /* `device` is GW_NULL for a thread */
} gw_lane;

/* Sums and unions over a rank's selected events. */
typedef struct {
    int64_t kernels, kernel_time, nccl_kernels, nccl_time, nccl_operations, mpi_calls;
    int64_t gpu_events, estimated_events, gpu, compute, nccl, any_kernel, mpi, outside_mpi;
    int64_t idle_mpi, idle_host, idle_queued;
} gw_totals;

typedef enum {
    GW_COUNTER_ELAPSED,
    GW_COUNTER_CPU,
    GW_COUNTER_RUN_QUEUE,
    GW_COUNTER_IO_WAIT,
    GW_COUNTER_IO_BYTES,
    GW_COUNTER_COUNT
} gw_counter;

/* A process's counters at a heartbeat, where GW_COUNTER_ELAPSED is its time; or their growth. */
typedef struct {
    int64_t of[GW_COUNTER_COUNT];
} gw_counters;

typedef struct {
    int32_t first_task, task_count; /* in order of issue */
    int32_t first_interval, interval_count;
    GW_VEC(gw_lane) lanes;
    GW_VEC(gw_counters) heartbeats;
    gw_stretches stopped; /* when its process did not run at all, for long */
    gw_totals totals;
    gw_tallies kernels;
    int64_t program, host;
    gw_stretch alive; /* from the start of its recording to its last record */
    int64_t origin;   /* where its first step begins, in a profile of one or two; or GW_NULL */
    int64_t clock;
    const gw_clock_knot_row *knots; /* of its clock; one or more, where the clock has bounds */
    size_t knot_count;
} gw_rank;

typedef struct {
    GW_VEC(gw_rank) ranks;
    GW_VEC(gw_task) tasks;
    GW_VEC(int32_t) edges; /* earlier tasks of the same rank */
    GW_VEC(gw_interval) intervals;
    GW_VEC(gw_part) parts;
    const gw_communicator_row *communicators;
    gw_numbers *members; /* for each communicator, its ranks that left a trace */
    size_t communicator_count;
    size_t match_count;
    int32_t *match_first; /* where each match begins in `match_parts`, and where the last ends */
    int32_t *match_parts; /* each match's in order of arrival, once the waits are found */
    int64_t size;         /* ranks in the job, recorded or not */
    gw_stretch span;      /* of the part of the run that was read */
    gw_segment segment;
    bool aligned;  /* no clock has failed */
    bool imported; /* it is a profile from the middle of a run */
} gw_model;

#define GW_EACH_IN(item, vector, first, count)                            \
    for (__typeof__((vector).items + 0)(item) = (vector).items + (first); \
         (item) < (vector).items + (first) + (count); (item)++)
#define GW_EACH_TASK(task, model, rank) \
    GW_EACH_IN (task, (model)->tasks, (rank)->first_task, (rank)->task_count)
#define GW_EACH_EDGE(edge, model, task) \
    GW_EACH_IN (edge, (model)->edges, (task)->first_edge, (task)->edge_count)
#define GW_EACH_INTERVAL(interval, model, rank) \
    GW_EACH_IN (interval, (model)->intervals, (rank)->first_interval, (rank)->interval_count)
#define GW_EACH_PART(part, model, interval) \
    GW_EACH_IN (part, (model)->parts, (interval)->first_part, (interval)->part_count)

static inline size_t gw_match_size(const gw_model *model, size_t match)
{
    return (size_t)(model->match_first[match + 1] - model->match_first[match]);
}

static inline int32_t *gw_match_parts(const gw_model *model, size_t match)
{
    return model->match_parts + model->match_first[match];
}

static inline gw_interval *gw_interval_of(const gw_model *model, int32_t part)
{
    return &model->intervals.items[model->parts.items[part].interval];
}

static inline const gw_part *gw_first_part(const gw_model *model, const gw_interval *interval)
{
    return &model->parts.items[interval->first_part];
}

static inline int64_t gw_interval_transfer(const gw_interval *interval)
{
    return interval->end - interval->start - interval->wait - interval->stall;
}

/* Whether it cannot end before all the others in its match have arrived. */
static inline bool gw_is_own_collective(const gw_interval *interval, const gw_part *part)
{
    return interval->library == GW_OWN_KERNEL && !gw_operation_is_message(part->kind);
}

/* Its time waiting for other ranks, whether those were late or stalled. */
static inline int64_t gw_interval_wait(const gw_interval *interval)
{
    return interval->wait + (interval->stalled == interval->rank ? 0 : interval->stall);
}

/* The rank that it waited for longest, or GW_NONE. */
static inline int32_t gw_late_rank(const gw_model *model, const gw_interval *interval)
{
    if (gw_interval_wait(interval) > 2 * interval->wait)
        return interval->stalled;
    return interval->blocker == GW_NONE ? GW_NONE : gw_interval_of(model, interval->blocker)->rank;
}

/* Whether it is there to move the program's data, not to set things up or tear them down. */
static inline bool gw_interval_is_traffic(const gw_model *model, const gw_interval *interval)
{
    uint8_t kind = gw_first_part(model, interval)->kind;
    return kind != GW_OP_SETUP && kind != GW_OP_FINALIZE;
}

static inline bool gw_interval_is_file_io(const gw_model *model, const gw_interval *interval)
{
    return gw_operation_is_file_io(gw_first_part(model, interval)->kind);
}

/* Whether its wait is known: it has a partner, or needs none. */
static inline bool gw_wait_is_known(const gw_model *model, const gw_interval *interval)
{
    return interval->matched || gw_operation_is_independent(gw_first_part(model, interval)->kind);
}

/* Whether the rest of its time, after the wait, is known to be that of moving data. */
static inline bool gw_transfer_is_known(const gw_model *model, const gw_interval *interval)
{
    return model->aligned && !interval->partial && !interval->polls;
}

/* NULL unless the task is a communication. */
static inline const gw_interval *gw_task_interval(const gw_model *model, const gw_task *task)
{
    return task->kind == GW_TASK_COMMUNICATION ? &model->intervals.items[task->item] : NULL;
}

/* A part's size as nccl-tests counts it, or GW_NULL. */
static inline int64_t gw_part_size(const gw_model *model, const gw_part *part)
{
    int64_t members =
        part->communicator == GW_NONE ? GW_NULL : model->communicators[part->communicator].size;
    return gw_operation_size(part->kind, part->bytes, members);
}

static inline bool gw_task_blocks(const gw_task *task)
{
    return task->lane == GW_NONE;
}

/* The host's own time before it. Where the launch is not known, the gap on its lane stands in. */
static inline int64_t gw_task_host_time(const gw_task *task)
{
    return task->launched ? task->host : gw_max(0, task->lag);
}

static inline bool gw_rank_has_gpu(const gw_rank *rank)
{
    return rank->totals.compute > 0;
}

/* model.c: frees one that was built in part, too. */
void gw_model_free(gw_model *model);

/* model.c: how many distinct hosts some ranks ran on; GW_NULL if one is not known. */
int64_t gw_count_hosts(const gw_model *model, const gw_numbers *ranks);

/* model.c: how a rank's counters grew during some stretches, to go by the periods between
 * heartbeats that lie in them; all 0 if those are too few. */
gw_counters gw_counters_during(const gw_rank *rank, const gw_stretches *during);

/* model.c: the share of a rank's time ready to run in which it had no core. */
double gw_queued_share(gw_counters grown);

/* model.c: whether a task found its GPU idle, and waited only for its launch to get there. */
bool gw_task_starts_on_launch(const gw_task *task);

/* model.c: how much closer two ranks' stamps may really be; INT64_MAX if there is no bound. */
int64_t gw_clock_doubt(const gw_model *model, int32_t early_rank, int64_t early_time,
                       int32_t late_rank, int64_t late_time);

/* model.c: the part of a wait that remains at the unfavourable end of the clocks' bounds. */
int64_t gw_certain_wait(const gw_model *model, const gw_interval *interval);

/* matches.c: whether two parts of a collective differ in kind, size or root. */
bool gw_parts_disagree(const gw_part *a, const gw_part *b);

/* matches.c: a part that disagrees with the match's first, or NULL. */
const gw_part *gw_match_dissenter(const gw_model *model, size_t match);

/* matches.c: the earliest match that has such a part, or GW_NONE. */
int32_t gw_first_disagreement(const gw_model *model);

/* The other part of a matched message, or NULL. */
static inline const gw_part *gw_message_partner(const gw_model *model, const gw_part *part)
{
    return part->partner == GW_NONE ? NULL : &model->parts.items[part->partner];
}

/* The stages that finish a model whose tasks have been read, in their order. */
void gw_match_own_kernels(gw_model *model); /* own_kernels.c */
void gw_index_matches(gw_model *model);     /* matches.c */
void gw_fit_whole_replays(gw_model *model); /* whole_replays.c; it needs aligned clocks */
void gw_find_waits(gw_model *model);        /* waits.c; so does this */
void gw_find_stalls(gw_model *model);       /* stalls.c; it sets `counted` too */

/* whole_replays.c: whether some operation lies in a replay that was only timed as a whole. */
bool gw_ranks_meet_in_whole_replays(const gw_model *model);

/* own_kernels.c: whether two ranks' launches of one kernel, each in order of end, show that the
 * ranks meet in it: they start apart and end together, one with one, time after time. */
bool gw_launches_meet(const gw_stretches *a, const gw_stretches *b);

#endif
