/* The dependency graph of a run: its communication, with the work in between collapsed.
 *
 * Each rank has one lane of nodes in order of time. The edge into a node is the rank's own time
 * since the node before: kernels, copies and gaps on the host. Time in which the rank did nothing
 * but wait for a communication to end is on no edge; the node at that end joins it instead. Matches
 * tie lanes together: an interval ends its transfer time after the last arrival that it waits for.
 *
 * The functions here are the stages that build the graph, in the order in which they run. Only
 * those that take a gw_input read the run. */
#ifndef GW_ANALYSIS_GRAPH_GRAPH_H
#define GW_ANALYSIS_GRAPH_GRAPH_H

#include "analysis/activity.h"

/* Indices and step numbers fit their fields up to here. */
enum {
    GW_MAX_OPERATIONS = (1 << 28) - 1
};

/* One rank's part in an operation. */
typedef struct {
    int64_t arrival; /* before its interval, if it does not block */
    int64_t bytes;
    int32_t interval;
    int32_t match;        /* or GW_NONE */
    int32_t communicator; /* or GW_NONE */
    int32_t root;         /* of a collective, as a member; or GW_NONE */
    int32_t algorithm, protocol;
    uint8_t kind;
    bool is_root;
    bool left_early; /* its interval ended before every part had arrived */
    bool moves_on;   /* the start of its interval is a second arrival: see waits.c */
    bool depends;    /* it would wait for a later arrival */
} gw_part;

/* An NCCL kernel or an MPI call that carries operations. */
typedef struct {
    int64_t start, end;
    int64_t row;       /* in /kernels or /mpi_calls */
    int64_t bytes;     /* of all its parts */
    int64_t posted;    /* when the host issued it */
    int64_t wait;      /* the rest of its time is transfer */
    int64_t counted;   /* the part of the wait that no other interval of the rank has counted */
    int64_t exposed;   /* its time with no compute beside it */
    int64_t host_work; /* what the host had to do since it issued the NCCL interval before */
    int64_t host_cut;  /* the part of that beyond its peers' */
    int32_t rank;
    int32_t first_part, part_count;
    int32_t blocker;  /* the part whose arrival ended the wait, or GW_NONE */
    int32_t previous; /* the interval before it on its stream, or GW_NONE */
    int32_t step;
    uint32_t lead_in; /* 1 + the name of the first kernel launched since the one before, or 0 */
    uint8_t library;
    bool queued;     /* it started as soon as `previous` ended */
    bool matched;    /* one of its parts has a partner */
    bool complete;   /* one of them has all its partners */
    bool partial;    /* a member of one of them left no record of it */
    bool overlapped; /* the rank went on computing meanwhile */
    bool closes_step;
    bool selected;
    bool steady; /* selected, and in a step that counts */
} gw_interval;

/* At equal times, nodes come in this order. */
typedef enum {
    GW_NODE_JOIN,  /* an interval ends, and the rank was blocked on it */
    GW_NODE_END,   /* one ends behind the rank's own work; off the lane */
    GW_NODE_POST,  /* a non-blocking part arrives */
    GW_NODE_ENTER, /* an interval starts */
    GW_NODE_READY, /* a queued one could start, but for its stream */
    GW_NODE_START, /* it starts; off the lane */
} gw_node_type;

typedef struct {
    int64_t time;
    int64_t own;     /* the edge from the lane's node before */
    int64_t work;    /* the same less time in MPI calls and NCCL kernels that carry nothing known */
    int64_t compute; /* the part of the work in which a kernel runs */
    int64_t cut;     /* the part of the work beyond the median of the rank's peers */
    int32_t item;    /* the part of a POST, else the interval */
    unsigned step : 28;
    unsigned type : 4;
} gw_node;

/* Sums and unions over a rank's selected events. */
typedef struct {
    int64_t kernels, kernel_time, nccl_kernels, nccl_time, nccl_operations, mpi_calls;
    int64_t gpu_events, gpu, compute, nccl, any_kernel, mpi, outside_mpi;
    int64_t idle_mpi, idle_host, idle_queued;
} gw_totals;

typedef struct {
    int32_t first_interval, interval_count; /* in order of start */
    GW_VEC(gw_node) nodes;
    gw_totals totals;
    gw_tallies kernels;
    int64_t program;
    int64_t origin; /* where its first edge begins, in a profile of one or two steps; or GW_NULL */
    int32_t role;
    bool stepping;  /* it has the job's steps, and takes part in comparisons */
    int64_t excess; /* the sum of its cuts */
} gw_lane;

typedef struct {
    int64_t end;    /* when the last rank ends it */
    bool disturbed; /* by a pause in recording, or by --metrics */
    bool steady;
} gw_step;

typedef enum {
    GW_STEPS_NONE,        /* start-up, and the rest as one step */
    GW_STEPS_COLLECTIVES, /* no pattern repeats, so each collective ends a step */
    GW_STEPS_PATTERN,
    GW_STEPS_RANGES,
} gw_step_source;

typedef struct gw_schedule gw_schedule;

typedef struct {
    gw_lane *lanes;
    size_t rank_count;
    gw_interval *intervals; /* with gaps between the lanes' shares */
    gw_part *parts;
    size_t capacity; /* of both */
    const gw_communicator_row *communicators;
    size_t communicator_count;
    size_t match_count;
    int32_t *match_first; /* where each match begins in `match_parts`, and where the last ends */
    int32_t *match_parts; /* each match's in order of arrival, once the waits are found */
    GW_VEC(gw_step) steps;
    gw_step_source step_source;
    char *step_name;
    bool from_origins;     /* the first step is empty, and ends at the last origin */
    gw_schedule *schedule; /* all nodes, each after those that it depends on */
} gw_graph;

#define GW_EACH_INTERVAL(interval, graph, lane)                                             \
    for (gw_interval * (interval) = (graph)->intervals + (lane)->first_interval;            \
         (interval) < (graph)->intervals + (lane)->first_interval + (lane)->interval_count; \
         (interval)++)

#define GW_EACH_PART(part, graph, interval)                          \
    for (gw_part * (part) = (graph)->parts + (interval)->first_part; \
         (part) < (graph)->parts + (interval)->first_part + (interval)->part_count; (part)++)

static inline void gw_graph_each_part(gw_graph *graph, void (*visit)(gw_graph *, gw_part *, void *),
                                      void *context)
{
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            GW_EACH_PART (part, graph, interval)
                visit(graph, part, context);
}

static inline size_t gw_match_size(const gw_graph *graph, size_t match)
{
    return (size_t)(graph->match_first[match + 1] - graph->match_first[match]);
}

static inline int32_t *gw_match_parts(const gw_graph *graph, size_t match)
{
    return graph->match_parts + graph->match_first[match];
}

/* The interval whose arrival ended the wait of one that has a `blocker`. */
static inline const gw_interval *gw_late_interval(const gw_graph *graph, const gw_interval *waiting)
{
    return &graph->intervals[graph->parts[waiting->blocker].interval];
}

/* What follows the last step is numbered too, and is never steady. */
static inline bool gw_step_is_steady(const gw_graph *graph, size_t step)
{
    return step < graph->steps.count && graph->steps.items[step].steady;
}

static inline int64_t gw_interval_transfer(const gw_interval *interval)
{
    return interval->end - interval->start - interval->wait;
}

static inline const gw_part *gw_first_part(const gw_graph *graph, const gw_interval *interval)
{
    return &graph->parts[interval->first_part];
}

/* Whether it is there to move the program's data, not to set things up or tear them down. */
static inline bool gw_interval_is_traffic(const gw_graph *graph, const gw_interval *interval)
{
    uint8_t kind = gw_first_part(graph, interval)->kind;
    return kind != GW_OP_SETUP && kind != GW_OP_FINALIZE;
}

static inline gw_interval *gw_node_interval(const gw_graph *graph, const gw_node *node)
{
    return &graph->intervals[node->type == GW_NODE_POST ? graph->parts[node->item].interval
                                                        : node->item];
}

static inline bool gw_node_is_on_lane(const gw_node *node)
{
    return node->type != GW_NODE_END && node->type != GW_NODE_START;
}

/* Whether the node ends a unit of work: the rank's own time between two arrivals. */
static inline bool gw_node_ends_unit(const gw_node *node)
{
    return node->type == GW_NODE_POST || node->type == GW_NODE_ENTER || node->type == GW_NODE_READY;
}

/* load.c: intervals and parts. Free the graph also after a failure. */
gw_status gw_graph_load(gw_graph *graph, const gw_input *input);
void gw_graph_free(gw_graph *graph);

/* matches.c: ties parts into matches. */
void gw_graph_index_matches(gw_graph *graph);

/* matches.c: whether two parts of a collective differ in kind, size or root. */
bool gw_parts_disagree(const gw_part *a, const gw_part *b);

/* matches.c: a part that disagrees with the match's first, or NULL. */
const gw_part *gw_match_dissenter(const gw_graph *graph, size_t match);

/* waits.c: each interval's wait, which needs aligned clocks. */
void gw_graph_find_waits(gw_graph *graph);

/* step_ranges.c: one rank's `origin`. */
gw_status gw_graph_find_origin(gw_graph *graph, const gw_input *input, size_t rank);

/* lane.c: one rank's nodes and totals. */
gw_status gw_graph_build_lane(gw_graph *graph, const gw_input *input, size_t rank);

/* host_work.c: one rank's `host_work`. */
gw_status gw_graph_find_host_work(gw_graph *graph, const gw_input *input, size_t rank);

/* steps.c: steps, start-up and `steady`. */
gw_status gw_graph_find_steps(gw_graph *graph, const gw_input *input);

/* steps.c: when the steady steps ran; to be freed. */
gw_stretches gw_graph_steady_time(const gw_graph *graph);

/* roles.c: which ranks are peers. */
void gw_graph_find_roles(gw_graph *graph);

/* excess.c: the cuts. */
void gw_graph_find_excess(gw_graph *graph);

/* excess.c: a rank's work in the steady steps, less its excess. */
int64_t gw_lane_usual_work(const gw_graph *graph, const gw_lane *lane);

/* schedule.c: `schedule`, a copy for replays, so the graph must not change after it. */
void gw_graph_make_schedule(gw_graph *graph);
void gw_schedule_free(gw_schedule *schedule);

#endif
