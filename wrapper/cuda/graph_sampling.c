#include "wrapper/cuda/graph_sampling.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/map.h"
#include "base/units.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/gpu_clock.h"
#include "wrapper/cuda/graph_timeline.h"

#define NODE_COST 1000 /* ns */
#define TOLERATED_COST 0.03
#define SLOWER 1.1
#define LONGEST_LEAD_IN (2 * GW_SECOND)

enum {
    FIRST_REPLAYS = 32, /* of a graph, and again after each change to it */
    CYCLE = 541, /* a prime, so as not to keep step with what a program does every so often */
    TRACED_IN_CYCLE = 12,
    TRACED_OUT_OF_TURN = 3,
    NODES_IN_WHOLE = 2, /* timing a replay as a whole costs as much as tracing so many */
};

typedef struct graph {
    SLIST_ENTRY(graph) link; /* once it is destroyed */
    uint32_t id;
    int64_t kernels;
    /* Under the lock. */
    int64_t replays, since_change;
    int64_t extra, extra_from; /* replays to be traced out of turn, and when that may next be */
    int64_t awaited;           /* records of whole replays */
    uint32_t changed_by;       /* a correlation */
    bool has_model;            /* of the graph as it is now */
    /* The reader's. */
    gw_graph_timeline model, latest;
    uint64_t signature_before; /* of the replay before the latest */
    bool is_model_old;
    int64_t shortest, slow_in_a_row;           /* of the whole replays since the model */
    int64_t wholes, first_traced, first_whole; /* a count, and two times or 0 */
} graph;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_map by_handle, by_id;
static SLIST_HEAD(, graph) destroyed;
static atomic_bool is_costly;

/* CUPTI has one switch for all graphs, so threads that use graphs at once end the sampling. The
 * reader, which CUPTI may call with its own locks held, never takes this one. */
static pthread_mutex_t switch_lock = PTHREAD_MUTEX_INITIALIZER;
static int calls_in_progress;
static bool times_wholes, have_calls_overlapped;

/* The reader's. */
static graph *last_found;
static struct {
    int64_t start, replays, nodes;
} recent;

/* Windows that come and go by themselves are short, and are there for the detail. */
static bool is_wanted(void)
{
    const gw_settings *settings = gw_recorder_settings();
    return !settings->all_graph_nodes && !gw_settings_have_rare_windows(settings) &&
           !settings->metrics;
}

static void time_wholes(bool on)
{
    CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_GRAPH_TRACE;
    if (on != times_wholes &&
        (on ? gw_cupti.ActivityEnable(kind) : gw_cupti.ActivityDisable(kind)) == CUPTI_SUCCESS)
        times_wholes = on;
}

/* These two give the state of the switch. */
static bool begin_call(bool wants_wholes)
{
    pthread_mutex_lock(&switch_lock);
    have_calls_overlapped |= calls_in_progress++ > 0;
    time_wholes(wants_wholes && !have_calls_overlapped);
    bool is_on = times_wholes;
    pthread_mutex_unlock(&switch_lock);
    return is_on;
}

static bool end_call(void)
{
    pthread_mutex_lock(&switch_lock);
    calls_in_progress--;
    bool is_on = times_wholes;
    pthread_mutex_unlock(&switch_lock);
    return is_on;
}

void gw_graph_sampling_forget(CUgraphExec executable)
{
    pthread_mutex_lock(&lock);
    graph *gone = gw_map_get_pointer(&by_handle, (uintptr_t)executable);
    gw_map_remove(&by_handle, (uintptr_t)executable);
    if (gone)
        SLIST_INSERT_HEAD(&destroyed, gone, link);
    pthread_mutex_unlock(&lock);
}

static bool find_id(CUgraphExec executable, uint32_t *id)
{
    return gw_cupti.GetGraphExecId && gw_cupti.GetGraphExecId(executable, id) == CUPTI_SUCCESS;
}

/* CUPTI 13.0 crashes if it is to time a graph that was instantiated with the switch off. */
void gw_graph_sampling_instantiating(bool may_be_traced)
{
    begin_call(may_be_traced && is_wanted());
}

void gw_graph_sampling_instantiated(CUgraphExec executable, int64_t kernels, uint32_t correlation)
{
    bool is_prepared = end_call();
    if (!executable)
        return;
    gw_graph_sampling_forget(executable); /* a reset frees handles without a word */
    uint32_t id = 0;
    graph *added = is_prepared && kernels != GW_NULL && find_id(executable, &id)
                       ? malloc(sizeof *added)
                       : NULL;
    if (!added)
        return;
    *added = (graph){.id = id, .kernels = kernels, .changed_by = correlation};
    pthread_mutex_lock(&lock);
    if (!gw_map_put_pointer(&by_id, id, added) ||
        !gw_map_put_pointer(&by_handle, (uintptr_t)executable, added))
        SLIST_INSERT_HEAD(&destroyed, added, link);
    pthread_mutex_unlock(&lock);
}

void gw_graph_sampling_change(CUgraphExec executable, uint32_t correlation)
{
    pthread_mutex_lock(&lock);
    graph *changed = gw_map_get_pointer(&by_handle, (uintptr_t)executable);
    if (changed) {
        changed->since_change = 0;
        changed->changed_by = correlation;
        changed->has_model = false;
    }
    pthread_mutex_unlock(&lock);
}

static bool count_replay(graph *launched)
{
    bool is_in_sample = launched->replays++ % CYCLE < TRACED_IN_CYCLE;
    bool is_extra = launched->extra > 0;
    launched->extra -= is_extra;
    return launched->since_change++ < FIRST_REPLAYS || is_in_sample || is_extra;
}

bool gw_graph_sampling_launching(CUgraphExec executable, bool is_traced)
{
    pthread_mutex_lock(&lock);
    graph *launched = gw_map_get_pointer(&by_handle, (uintptr_t)executable);
    bool is_whole = launched && !count_replay(launched) && launched->has_model && is_costly;
    pthread_mutex_unlock(&lock);
    if (!begin_call(is_whole && is_traced))
        return false;
    pthread_mutex_lock(&lock);
    if (launched)
        launched->awaited++;
    pthread_mutex_unlock(&lock);
    return true;
}

void gw_graph_sampling_launched(void)
{
    end_call();
}

void gw_graph_sampling_pause(void)
{
    pthread_mutex_lock(&switch_lock);
    time_wholes(false);
    pthread_mutex_unlock(&switch_lock);
}

static graph *find(uint32_t id)
{
    if (last_found && last_found->id == id)
        return last_found;
    pthread_mutex_lock(&lock);
    last_found = gw_map_get_pointer(&by_id, id);
    pthread_mutex_unlock(&lock);
    return last_found;
}

static void weigh_cost(const gw_graph_timeline *replay)
{
    if (recent.replays++ == 0)
        recent.start = replay->start;
    recent.nodes += (int64_t)replay->count - NODES_IN_WHOLE;
    if (recent.replays < FIRST_REPLAYS / 2)
        return;
    if ((double)(recent.nodes * NODE_COST) > TOLERATED_COST * (double)(replay->end - recent.start))
        is_costly = true;
    recent = (__typeof__(recent)){0};
}

/* The model is the shortest replay of the latest sample, which has waited least. A replay may have
 * lost records, unless it has the same nodes as the one before. */
static void close_replay(graph *own)
{
    gw_graph_timeline *latest = &own->latest, before = own->model;
    if (latest->count == 0)
        return;
    weigh_cost(latest);
    own->first_traced = own->first_traced ? own->first_traced : latest->start;
    uint32_t correlation = (uint32_t)latest->nodes->row.kernel.correlation;
    bool is_complete =
        latest->signature == own->signature_before && latest->kernels >= own->kernels;
    own->signature_before = latest->signature;
    bool is_better = own->is_model_old || latest->signature != before.signature ||
                     latest->end - latest->start < before.end - before.start;
    if (is_complete && is_better && gw_graph_timeline_lay_out(latest)) {
        own->model = *latest;
        own->is_model_old = false;
        own->shortest = own->model.end - own->model.start;
        *latest = before;
    }
    gw_graph_timeline_clear(latest);
    pthread_mutex_lock(&lock);
    own->has_model |= is_complete && own->model.signature == own->signature_before &&
                      (int32_t)(correlation - own->changed_by) > 0;
    pthread_mutex_unlock(&lock);
}

void gw_graph_sampling_see_node(uint32_t id, const gw_gpu_row *row)
{
    graph *own = find(id);
    if (!own)
        return;
    if (own->latest.count && own->latest.nodes->row.kernel.correlation != row->kernel.correlation)
        close_replay(own);
    (void)gw_graph_timeline_add(&own->latest, row);
}

/* The replays before the first whole one would outweigh the samples of the rest. So once there are
 * enough of those, that lead-in is marked as not to be judged. */
static void follow_lead_in(graph *own, int64_t start)
{
    own->first_whole = own->first_whole ? own->first_whole : start;
    gw_replay_row *row = ++own->wholes == (int64_t)2 * CYCLE ? gw_record_begin(GW_REPLAYS) : NULL;
    if (!row)
        return;
    row->start = gw_max(own->first_traced, own->first_whole - LONGEST_LEAD_IN);
    row->end = own->first_whole;
    row->passes = 0;
    gw_record_commit();
}

/* Only a new model tells which node has slowed. Ranks cannot agree on when to take one, so that is
 * left to the cycle where they meet within the graph. */
static bool has_slowed(graph *own, int64_t length)
{
    own->shortest = gw_min(own->shortest, length);
    own->slow_in_a_row =
        (double)length > (double)own->shortest * SLOWER ? own->slow_in_a_row + 1 : 0;
    return own->slow_in_a_row >= TRACED_IN_CYCLE && own->model.total.in[GW_GRAPH_IN_NCCL] == 0;
}

void gw_graph_sampling_write_whole(const gw_gpu_event *replay)
{
    graph *own = find(replay->graph);
    if (own) {
        close_replay(own);
        own->is_model_old = true;
        follow_lead_in(own, gw_gpu_clock_to_own(replay->start));
        bool needs_model = has_slowed(own, (int64_t)(replay->end - replay->start));
        pthread_mutex_lock(&lock);
        own->awaited--;
        if (needs_model && own->replays >= own->extra_from) {
            own->extra = TRACED_OUT_OF_TURN;
            own->extra_from = own->replays + CYCLE;
        }
        pthread_mutex_unlock(&lock);
    }
    if (own && own->model.count)
        gw_graph_timeline_write(&own->model, gw_gpu_clock_to_own(replay->start),
                                gw_gpu_clock_to_own(replay->end), replay->stream,
                                replay->correlation);
    else
        gw_record_note(GW_NOTE_LOSS, 1,
                       "replays of a CUDA graph were left out because their nodes are not known; "
                       "record with --graph-nodes all");
}

void gw_graph_sampling_tidy(void)
{
    pthread_mutex_lock(&lock);
    last_found = NULL;
    for (graph **place = &SLIST_FIRST(&destroyed), *gone; (gone = *place);) {
        if (gone->awaited > 0) {
            place = &SLIST_NEXT(gone, link);
            continue;
        }
        *place = SLIST_NEXT(gone, link);
        if (gw_map_get_pointer(&by_id, gone->id) == gone)
            gw_map_remove(&by_id, gone->id);
        free(gone->model.nodes);
        free(gone->latest.nodes);
        free(gone);
    }
    pthread_mutex_unlock(&lock);
}
