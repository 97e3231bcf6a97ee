/* Adds the edges that a trace does not record. The order on a stream is certain. Beyond that, a
 * task is taken to wait for an earlier one of another lane on two kinds of evidence, each from all
 * the tasks of its site, on all ranks. One that has recorded edges needs only the second, for what
 * no record shows:
 *
 *   - it never starts before the latest task on that lane has ended;
 *   - it starts later than its launch and its stream allow, and other tasks end meanwhile. It then
 *     waits for the last of those, or for the room on the GPU that that one held.
 *
 * A host that polls is found likewise: a long gap of its keeps ending just after a task does. */
#include "analysis/load/infer.h"

#include "analysis/policy.h"

enum {
    RECENT_LANES = 8, /* the most recently used ones are looked at */
    LOOK_BACK = 64,   /* tasks of a lane, for the last that ended */
};

typedef enum {
    FOLLOWS,
    STARTS_LATE,
    POLLS
} evidence;

typedef struct {
    gw_model *model;
    const int32_t *recorded; /* the edges that the model came with */
    gw_map cases, supports;  /* by a site and a kind of evidence */
    bool deciding;           /* the first round only counts */
    int32_t *previous;       /* for each task, the one before it on its lane */
    int32_t recent[RECENT_LANES];
    size_t recent_count;
} inference;

/* Counts a case, or in the second round says whether it shows an edge. */
static bool weigh(inference *state, uint64_t site, evidence kind, bool supports, int64_t weight)
{
    uint64_t key = gw_hash_mix(site, kind);
    if (!state->deciding) {
        gw_add_to_sum(&state->cases, key, weight);
        gw_add_to_sum(&state->supports, key, supports ? weight : 0);
        return false;
    }
    return supports &&
           gw_ratio(gw_map_get(&state->supports, key), gw_map_get(&state->cases, key)) >=
               (kind == FOLLOWS ? gw_policy.nearly_always : 0.5);
}

static bool has_ended(const gw_task *task, int64_t time, int64_t tolerance)
{
    return task->end - time <=
           tolerance + gw_scale(task->end - task->start, gw_policy.tail_overlap);
}

/* Of the tasks that were issued earlier, the last to end by a time; or GW_NONE. */
static int32_t last_ended(const inference *state, int64_t time, int64_t tolerance)
{
    const gw_task *tasks = state->model->tasks.items;
    int32_t best = GW_NONE;
    for (size_t i = 0; i < state->recent_count; i++) {
        int32_t at = state->recent[i];
        for (int back = 0; at != GW_NONE && !has_ended(&tasks[at], time, tolerance); back++)
            at = back < LOOK_BACK ? state->previous[at] : GW_NONE;
        if (at != GW_NONE && (best == GW_NONE || tasks[at].end > tasks[best].end))
            best = at;
    }
    return best;
}

static void add_edge(inference *state, gw_task *task, int32_t from)
{
    if (!state->deciding)
        return;
    GW_EACH_EDGE (edge, state->model, task)
        if (*edge == from)
            return;
    gw_push(&state->model->edges, from);
    task->edge_count++;
}

static void link_task(inference *state, gw_task *task, int32_t ahead, const int32_t *recorded,
                      size_t count)
{
    const gw_task *tasks = state->model->tasks.items;
    bool sync = task->kind == GW_TASK_SYNC;
    int64_t moment = sync ? task->end : task->start;
    int64_t tolerance = sync ? gw_policy.stamp_error : gw_policy.queue_gap;
    int64_t free_from = task->launched ? task->issued : GW_NULL;
    if (!sync && ahead != GW_NONE && tasks[ahead].end <= task->end) {
        add_edge(state, task, ahead);
        free_from = gw_max(free_from, tasks[ahead].end);
    }
    /* The times refute an edge from an event whose latest record was not seen. */
    for (size_t i = 0; i < count; i++) {
        if (!has_ended(&tasks[recorded[i]], moment, gw_policy.stamp_error))
            continue;
        add_edge(state, task, recorded[i]);
        free_from = gw_max(free_from, tasks[recorded[i]].end);
    }
    for (size_t i = 0; i < state->recent_count && !task->has_recorded_edges; i++) {
        const gw_task *other = &tasks[state->recent[i]];
        bool settled = ahead > state->recent[i] && other->end <= tasks[ahead].start;
        if (other->lane == task->lane || settled || (task->launched && !other->launched))
            continue;
        int64_t stream = state->model->ranks.items[task->rank].lanes.items[other->lane].number;
        if (weigh(state, gw_hash_mix(task->site, (uint64_t)stream * 4 + other->kind), FOLLOWS,
                  has_ended(other, moment, tolerance), 1))
            add_edge(state, task, state->recent[i]);
    }
    if (free_from == GW_NULL || moment - free_from <= gw_policy.stamp_error)
        return;
    int32_t ended = last_ended(state, moment, tolerance);
    if (weigh(state, task->site, STARTS_LATE, ended != GW_NONE && tasks[ended].end > free_from,
              moment - free_from))
        add_edge(state, task, ended);
}

static void find_polling(inference *state, gw_task *task)
{
    const gw_task *tasks = state->model->tasks.items;
    int32_t ended = last_ended(state, task->issued, 0);
    int64_t after = ended == GW_NONE ? INT64_MAX : task->issued - tasks[ended].end;
    bool all_ended = true;
    for (size_t i = 0; i < state->recent_count; i++)
        all_ended &= tasks[state->recent[i]].end <= task->issued;
    if (weigh(state, task->site, POLLS,
              all_ended && after >= 0 &&
                  after <= gw_scale(task->pause, 1 - gw_policy.nearly_always),
              1)) {
        task->polled = ended;
        task->host = after;
        task->pause = task->opaque = 0;
    }
}

static void note_use(inference *state, int32_t index)
{
    const gw_task *tasks = state->model->tasks.items;
    size_t at = 0;
    while (at < state->recent_count && tasks[state->recent[at]].lane != tasks[index].lane)
        at++;
    state->recent_count += at == state->recent_count && at < RECENT_LANES;
    for (at -= at == RECENT_LANES; at > 0; at--)
        state->recent[at] = state->recent[at - 1];
    state->recent[0] = index;
}

/* Sets the lag. A synchronising call that goes on after the GPU has caught up is the host's own
 * work from then on; that time is returned. */
static int64_t settle(const inference *state, gw_task *task)
{
    const gw_task *tasks = state->model->tasks.items;
    int64_t free_from = task->launched ? task->issued : GW_NULL;
    GW_EACH_EDGE (edge, state->model, task)
        free_from = gw_max(free_from, tasks[*edge].end);
    if (task->kind != GW_TASK_SYNC) {
        task->lag = free_from == GW_NULL ? 0 : task->start - free_from;
        return 0;
    }
    for (size_t i = 0;
         i < state->recent_count && task->edge_count == 0 && !task->has_recorded_edges; i++)
        if (tasks[state->recent[i]].end > task->end)
            return 0;
    int64_t rest = gw_max(0, task->end - free_from);
    task->end -= rest;
    task->lag = task->end - free_from;
    return rest;
}

static void visit_rank(inference *state, const gw_rank *rank)
{
    gw_model *model = state->model;
    int32_t *last = gw_allocate(rank->lanes.count + 1, sizeof *last); /* the syncs' is the first */
    for (size_t lane = 0; lane <= rank->lanes.count; lane++)
        last[lane] = GW_NONE;
    state->recent_count = 0;
    int64_t own_time = 0;
    GW_EACH_TASK (task, model, rank) {
        int32_t index = (int32_t)(task - model->tasks.items);
        const int32_t *recorded = state->recorded + task->first_edge;
        size_t count = task->edge_count;
        if (state->deciding) {
            task->first_edge = (int32_t)model->edges.count;
            task->edge_count = 0;
        }
        if (task->pause > 0)
            find_polling(state, task);
        if (task->launched && task->polled == GW_NONE) {
            task->host += own_time;
            task->pause += own_time >= gw_policy.host_pause ? own_time : 0;
        }
        own_time = task->launched ? 0 : own_time;
        if (gw_task_blocks(task) && task->kind != GW_TASK_SYNC)
            continue;
        link_task(state, task, last[task->lane + 1], recorded, count);
        own_time += state->deciding ? settle(state, task) : 0;
        state->previous[index] = last[task->lane + 1];
        last[task->lane + 1] = index;
        if (!gw_task_blocks(task))
            note_use(state, index);
    }
    free(last);
}

void gw_infer_edges(gw_model *model)
{
    int32_t *recorded = model->edges.items;
    inference state = {model, recorded,
                       .previous = gw_allocate(model->tasks.count, sizeof(int32_t))};
    model->edges = (__typeof__(model->edges)){gw_allocate(1, sizeof *recorded), 0, 1};
    for (int round = 0; round < 2; round++) {
        state.deciding = round == 1;
        GW_EACH (rank, &model->ranks)
            if (rank->lanes.count > 0 || rank->totals.mpi_calls == 0)
                visit_rank(&state, rank);
    }
    free(recorded);
    free(state.previous);
    gw_map_free(&state.cases);
    gw_map_free(&state.supports);
}
