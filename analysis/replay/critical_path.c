#include "analysis/replay/critical_path.h"

typedef struct {
    const gw_model *model;
    const gw_stretches *judged;
    gw_path_share *shares;
    int64_t time; /* the walk has come back to here */
} walk;

/* Stretches are found last to first, and turned round at the end. */
static void go_back_on_gpu(walk *w, int32_t rank, int64_t to)
{
    size_t first = gw_stretches_find(w->judged, to), after = first;
    while (to < w->time && after < w->judged->count && w->judged->items[after].start < w->time)
        after++;
    while (after-- > first)
        gw_push(&w->shares[rank].on_gpu, {gw_max(to, w->judged->items[after].start),
                                          gw_min(w->time, w->judged->items[after].end)});
    w->time = gw_min(w->time, to);
}

/* Returns the judged time that it passes. */
static int64_t go_back(walk *w, int64_t to)
{
    int64_t time = to < w->time ? gw_stretches_overlap(w->judged, to, w->time) : 0;
    w->time = gw_min(w->time, to);
    return time;
}

/* Each of the next three returns the task at whose end the walk goes on, or NULL. */
static const gw_task *from_issue(walk *w, const gw_task *task)
{
    const gw_task *tasks = w->model->tasks.items;
    const gw_task *first = tasks + w->model->ranks.items[task->rank].first_task, *before = NULL;
    for (const gw_task *at = task; !before; at--) {
        if (at < task && gw_task_blocks(at) && at->kind != GW_TASK_POST && at->start < w->time)
            before = at;
        else if (at->polled != GW_NONE)
            before = &tasks[at->polled];
        else if (at == first)
            break;
    }
    w->shares[task->rank].on_host += go_back(w, before ? before->end : w->model->span.start);
    return before;
}

static const gw_task *from_start(walk *w, const gw_task *task)
{
    const gw_task *last = NULL;
    GW_EACH_EDGE (edge, w->model, task)
        if (!last || w->model->tasks.items[*edge].end > last->end)
            last = &w->model->tasks.items[*edge];
    if (!last || (task->launched && last->end < task->issued))
        return from_issue(w, task);
    w->shares[task->rank].on_host += go_back(w, last->end);
    return last;
}

static const gw_task *from_end(walk *w, const gw_task *task)
{
    const gw_interval *interval = gw_task_interval(w->model, task);
    if (task->kind == GW_TASK_WORK)
        go_back_on_gpu(w, task->rank, task->start);
    if (!interval)
        return from_start(w, task);
    int64_t arrived = interval->start + interval->wait;
    gw_tallies_add(&w->shares[task->rank].transfers, gw_first_part(w->model, interval)->kind,
                   GW_DOING_NCCL, go_back(w, arrived + interval->stall), 0);
    if (interval->stall)
        w->shares[interval->stalled].on_host += go_back(w, arrived);
    if (interval->blocker == GW_NONE)
        return from_start(w, task);
    const gw_part *late = &w->model->parts.items[interval->blocker];
    bool posted = late->post != GW_NONE && late->arrival == arrived;
    return from_start(
        w, &w->model->tasks
                .items[posted ? late->post : gw_interval_of(w->model, interval->blocker)->task]);
}

gw_path_share *gw_find_critical_path(const gw_model *model, const gw_steps *steps)
{
    walk w = {model, &steps->judged, gw_allocate(model->ranks.count, sizeof *w.shares), GW_NULL};
    const gw_task *at = NULL;
    for (size_t rank = 0; rank < model->ranks.count && steps->judged.count; rank++) {
        int32_t closing =
            steps->closings[rank] ? steps->closings[rank][steps->all.count - 1] : GW_NONE;
        if (closing >= model->ranks.items[rank].first_task &&
            model->tasks.items[closing].end > w.time) {
            at = &model->tasks.items[closing];
            w.time = at->end;
        }
    }
    /* Stamps in a damaged file could lead round in a circle. */
    for (size_t moves = 0; at && w.time > steps->judged.items->start && moves < model->tasks.count;
         moves++)
        at = from_end(&w, at);

    for (size_t rank = 0; rank < model->ranks.count; rank++) {
        gw_stretches backwards = w.shares[rank].on_gpu;
        w.shares[rank].on_gpu = (gw_stretches){0};
        for (size_t i = backwards.count; i-- > 0;)
            gw_stretches_add(&w.shares[rank].on_gpu, backwards.items[i].start,
                             backwards.items[i].end);
        free(backwards.items);
    }
    return w.shares;
}

void gw_critical_path_free(gw_path_share *shares, size_t count)
{
    for (size_t rank = 0; shares && rank < count; rank++) {
        free(shares[rank].on_gpu.items);
        gw_tallies_free(&shares[rank].transfers);
    }
    free(shares);
}
