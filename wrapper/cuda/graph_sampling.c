#include "wrapper/cuda/graph_sampling.h"

#include <stdlib.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/sampled_graphs.h"

enum {
    FRESH_RECORDS = 40000 /* CUPTI has places for the stamps of 100,000 in each of its buffers */
};

struct gw_sampled_graphs gw_sampled = {.lock = PTHREAD_MUTEX_INITIALIZER};
static int64_t traced_nodes; /* under that lock */

/* CUPTI has one switch for all graphs, so threads that use graphs at once end the sampling. The
 * reader, which CUPTI may call with its own locks held, never takes this one. */
static pthread_mutex_t switch_lock = PTHREAD_MUTEX_INITIALIZER;
static int calls_in_progress;
static bool times_wholes;
static atomic_bool have_calls_overlapped;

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
    if (calls_in_progress++ > 0)
        have_calls_overlapped = true;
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
    pthread_mutex_lock(&gw_sampled.lock);
    gw_sampled_graph *gone = gw_map_get_pointer(&gw_sampled.by_handle, (uintptr_t)executable);
    gw_map_remove(&gw_sampled.by_handle, (uintptr_t)executable);
    if (gone)
        SLIST_INSERT_HEAD(&gw_sampled.destroyed, gone, link);
    pthread_mutex_unlock(&gw_sampled.lock);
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
    gw_sampled_graph *added = is_prepared && kernels != GW_NULL && find_id(executable, &id)
                                  ? malloc(sizeof *added)
                                  : NULL;
    if (!added)
        return;
    *added = (gw_sampled_graph){.id = id, .kernels = kernels, .changed_by = correlation};
    pthread_mutex_lock(&gw_sampled.lock);
    if (!gw_map_put_pointer(&gw_sampled.by_id, id, added) ||
        !gw_map_put_pointer(&gw_sampled.by_handle, (uintptr_t)executable, added))
        SLIST_INSERT_HEAD(&gw_sampled.destroyed, added, link);
    pthread_mutex_unlock(&gw_sampled.lock);
}

void gw_graph_sampling_change(CUgraphExec executable, uint32_t correlation)
{
    pthread_mutex_lock(&gw_sampled.lock);
    gw_sampled_graph *changed = gw_map_get_pointer(&gw_sampled.by_handle, (uintptr_t)executable);
    if (changed) {
        changed->since_change = 0;
        changed->changed_by = correlation;
        changed->has_model = false;
    }
    pthread_mutex_unlock(&gw_sampled.lock);
}

static bool count_replay(gw_sampled_graph *launched)
{
    bool is_in_sample = launched->replays++ % GW_GRAPH_CYCLE < GW_GRAPH_TRACED_IN_CYCLE;
    bool is_extra = launched->extra > 0;
    launched->extra -= is_extra;
    return launched->since_change++ < GW_GRAPH_FIRST_REPLAYS || is_in_sample || is_extra;
}

bool gw_graph_sampling_launching(CUgraphExec executable, uint32_t correlation, bool is_traced,
                                 int64_t other_launches)
{
    pthread_mutex_lock(&gw_sampled.lock);
    gw_sampled_graph *own = gw_map_get_pointer(&gw_sampled.by_handle, (uintptr_t)executable);
    int64_t records = other_launches + traced_nodes;
    bool is_estimated =
        own && !count_replay(own) && own->has_model && gw_sampled.is_costly && is_traced;
    bool is_spent = is_estimated && (own->was_measured || records - own->traced_at > FRESH_RECORDS);
    pthread_mutex_unlock(&gw_sampled.lock);
    bool is_whole = begin_call(is_estimated && !is_spent);
    if (!own)
        return false;
    pthread_mutex_lock(&gw_sampled.lock);
    is_spent = is_spent && !have_calls_overlapped;
    if (is_spent)
        own->spent[own->spent_count++ % GW_GRAPH_MOST_SPENT] = correlation;
    own->awaited += is_whole || is_spent;
    own->was_measured = !is_whole && !is_spent;
    if (!is_whole) {
        own->traced_at = records;
        traced_nodes += own->kernels;
    }
    pthread_mutex_unlock(&gw_sampled.lock);
    return is_whole || is_spent;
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
