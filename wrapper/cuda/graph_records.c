#include "wrapper/cuda/graph_records.h"

#include <stdlib.h>

#include "base/units.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/gpu_clock.h"
#include "wrapper/cuda/sampled_graphs.h"

#define NODE_COST 1000 /* ns */
#define TOLERATED_COST 0.03
#define SLOWER 1.1
#define LONGEST_LEAD_IN (2 * GW_SECOND)

enum {
    TRACED_OUT_OF_TURN = 3,
    NODES_IN_WHOLE = 2, /* timing a replay as a whole costs as much as tracing so many */
};

static gw_sampled_graph *last_found;
static struct {
    int64_t start, replays, nodes;
} recent;

static gw_sampled_graph *find(uint32_t id)
{
    if (last_found && last_found->id == id)
        return last_found;
    pthread_mutex_lock(&gw_sampled.lock);
    last_found = gw_map_get_pointer(&gw_sampled.by_id, id);
    pthread_mutex_unlock(&gw_sampled.lock);
    return last_found;
}

static void weigh_cost(const gw_graph_timeline *replay)
{
    if (recent.replays++ == 0)
        recent.start = replay->start;
    recent.nodes += (int64_t)replay->count - NODES_IN_WHOLE;
    if (recent.replays < GW_GRAPH_FIRST_REPLAYS / 2)
        return;
    if ((double)(recent.nodes * NODE_COST) > TOLERATED_COST * (double)(replay->end - recent.start))
        gw_sampled.is_costly = true;
    recent = (__typeof__(recent)){0};
}

/* The model is the shortest replay of the latest sample, which has waited least. A replay may have
 * lost records, unless it has the same nodes as the one before. */
static void close_replay(gw_sampled_graph *own)
{
    gw_graph_timeline *latest = &own->latest, before = own->model;
    if (latest->count == 0)
        return;
    weigh_cost(latest);
    own->last_end = latest->end;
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
    pthread_mutex_lock(&gw_sampled.lock);
    own->has_model |= is_complete && own->model.signature == own->signature_before &&
                      (int32_t)(correlation - own->changed_by) > 0;
    pthread_mutex_unlock(&gw_sampled.lock);
}

static bool has_spent_replay(const gw_sampled_graph *own)
{
    return own->spent_nodes > 0 && own->spent_nodes >= own->model.count;
}

/* Even its start may be that of a later replay, so it is held to the start of the next. */
static void write_spent(gw_sampled_graph *own, int64_t next_start)
{
    if (!has_spent_replay(own))
        return;
    int64_t length = own->model.end - own->model.start;
    int64_t start = gw_min(gw_gpu_clock_to_own(own->first_spent.start), next_start - length);
    start = gw_max(start, own->last_end);
    own->last_end = gw_max(start + 1, gw_min(start + length, next_start));
    gw_graph_timeline_write(&own->model, start, own->last_end, own->first_spent.stream,
                            own->first_spent.correlation);
    own->spent_nodes = 0;
    pthread_mutex_lock(&gw_sampled.lock);
    own->awaited--;
    pthread_mutex_unlock(&gw_sampled.lock);
}

bool gw_graph_records_take_spent(const gw_gpu_event *node)
{
    gw_sampled_graph *own = find(node->graph);
    bool is_spent = false;
    for (size_t i = 0; own && i < GW_GRAPH_MOST_SPENT; i++)
        is_spent |= own->spent[i] == node->correlation;
    if (!is_spent)
        return false;
    if (node->correlation != own->first_spent.correlation) {
        write_spent(own, gw_gpu_clock_to_own(node->start));
        close_replay(own);
        own->first_spent = *node;
        own->spent_nodes = 0;
        own->spent_flushes = 0;
    }
    own->spent_nodes++;
    return true;
}

void gw_graph_records_see_node(uint32_t id, const gw_gpu_row *row)
{
    gw_sampled_graph *own = find(id);
    if (!own)
        return;
    write_spent(own, row->kernel.start);
    if (own->latest.count && own->latest.nodes->row.kernel.correlation != row->kernel.correlation)
        close_replay(own);
    (void)gw_graph_timeline_add(&own->latest, row);
}

/* The replays before the first whole one would outweigh the samples of the rest. So once there are
 * enough of those, that lead-in is marked as not to be judged. */
static void follow_lead_in(gw_sampled_graph *own, int64_t start)
{
    own->first_whole = own->first_whole ? own->first_whole : start;
    gw_replay_row *row =
        ++own->wholes == (int64_t)2 * GW_GRAPH_CYCLE ? gw_record_begin(GW_REPLAYS) : NULL;
    if (!row)
        return;
    row->start = gw_max(own->first_traced, own->first_whole - LONGEST_LEAD_IN);
    row->end = own->first_whole;
    row->passes = 0;
    gw_record_commit();
}

/* Only a new model tells which node has slowed. Ranks cannot agree on when to take one, so that is
 * left to the cycle where they meet within the graph. */
static bool has_slowed(gw_sampled_graph *own, int64_t length)
{
    own->shortest = gw_min(own->shortest, length);
    own->slow_in_a_row =
        (double)length > (double)own->shortest * SLOWER ? own->slow_in_a_row + 1 : 0;
    return own->slow_in_a_row >= GW_GRAPH_TRACED_IN_CYCLE &&
           own->model.total.in[GW_GRAPH_IN_NCCL] == 0;
}

void gw_graph_records_write_whole(const gw_gpu_event *replay)
{
    gw_sampled_graph *own = find(replay->graph);
    if (own) {
        write_spent(own, gw_gpu_clock_to_own(replay->start));
        close_replay(own);
        own->last_end = gw_gpu_clock_to_own(replay->end);
        own->is_model_old = true;
        follow_lead_in(own, gw_gpu_clock_to_own(replay->start));
        bool needs_model = has_slowed(own, (int64_t)(replay->end - replay->start));
        pthread_mutex_lock(&gw_sampled.lock);
        own->awaited--;
        if (needs_model && own->replays >= own->extra_from) {
            own->extra = TRACED_OUT_OF_TURN;
            own->extra_from = own->replays + GW_GRAPH_CYCLE;
        }
        pthread_mutex_unlock(&gw_sampled.lock);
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

/* No next replay has come since the last flush. */
static gw_sampled_graph *find_overdue(size_t *slot)
{
    gw_sampled_graph *found = NULL;
    pthread_mutex_lock(&gw_sampled.lock);
    for (; !found && *slot < gw_sampled.by_id.capacity; ++*slot) {
        gw_sampled_graph *each =
            (gw_sampled_graph *)(intptr_t)gw_known_or(gw_sampled.by_id.slots[*slot].value, 0);
        found = each && has_spent_replay(each) && each->spent_flushes++ > 0 ? each : NULL;
    }
    pthread_mutex_unlock(&gw_sampled.lock);
    return found;
}

void gw_graph_records_tidy(void)
{
    size_t slot = 0;
    for (gw_sampled_graph *overdue; (overdue = find_overdue(&slot));)
        write_spent(overdue, INT64_MAX);
    pthread_mutex_lock(&gw_sampled.lock);
    last_found = NULL;
    for (gw_sampled_graph **place = &SLIST_FIRST(&gw_sampled.destroyed), *gone; (gone = *place);) {
        if (gone->awaited > 0) {
            place = &SLIST_NEXT(gone, link);
            continue;
        }
        *place = SLIST_NEXT(gone, link);
        if (gw_map_get_pointer(&gw_sampled.by_id, gone->id) == gone)
            gw_map_remove(&gw_sampled.by_id, gone->id);
        free(gone->model.nodes);
        free(gone->latest.nodes);
        free(gone);
    }
    pthread_mutex_unlock(&gw_sampled.lock);
}
