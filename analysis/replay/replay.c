#include "analysis/replay/replay.h"

/* So many events pass while memory is fetched. */
static const ptrdiff_t AHEAD = 6;

typedef struct {
    const gw_model *model;
    const gw_steps *steps;
    const gw_scenario *scenario;
    int64_t *hosts;  /* for each rank: how far its host has come */
    int64_t *at;     /* for each task: its issue, then its start, then its end */
    int64_t *latest; /* for each match: the latest arrival so far */
    gw_map releases; /* for each part that `releases`: when its interval began */
    int64_t longest; /* the time of the outcome's `longest_wait` */
    gw_outcome outcome;
} replay;

static bool is_judged(const replay *r, size_t task)
{
    return gw_task_is_judged(r->steps, (ptrdiff_t)task);
}

static gw_cut cut_of(const replay *r, size_t index, const gw_task *task)
{
    const gw_scenario *s = r->scenario;
    return s->cuts && (!s->cut_ranks || s->cut_ranks[task->rank]) ? s->cuts[index] : (gw_cut){0};
}

static int64_t host_time(const replay *r, size_t index, const gw_task *task)
{
    const gw_scenario *s = r->scenario;
    int64_t time = gw_task_host_time(task);
    if (!is_judged(r, index))
        return time;
    int64_t pause = task->launched ? task->pause : time, launches = time - pause;
    time = gw_max(0, time - (int64_t)cut_of(r, index, task).host);
    const gw_rank *rank = &r->model->ranks.items[task->rank];
    /* A call that synchronises takes the code that handles its result away with it. */
    bool no_launches = s->no_launches || (s->no_syncs && index > (size_t)rank->first_task &&
                                          task[-1].kind == GW_TASK_SYNC);
    if ((s->no_pauses || no_launches) && task->selected && gw_rank_has_gpu(rank))
        time = gw_min(time, (s->no_pauses ? 0 : pause) + (no_launches ? 0 : launches));
    return s->starved ? gw_scale(time, 1 - s->starved[task->rank]) : time;
}

static void arrive(replay *r, const gw_part *part, int64_t time)
{
    if (part->match != GW_NONE)
        r->latest[part->match] = gw_max(r->latest[part->match], time);
}

static void begin_interval(replay *r, const gw_task *task, int64_t time)
{
    const gw_interval *interval = &r->model->intervals.items[task->item];
    if (gw_first_part(r->model, interval)->releases)
        gw_map_set(&r->releases, (uint64_t)interval->first_part, time);
    GW_EACH_PART (part, r->model, interval)
        if (part->post == GW_NONE || part->moves_on)
            arrive(r, part, time);
}

static void issue(replay *r, size_t index, const gw_task *task)
{
    int64_t *host = &r->hosts[task->rank];
    if (!task->launched) {
        r->at[index] = task->edge_count ? GW_NULL : task->start;
        return;
    }
    if (*host == GW_NULL)
        *host = task->issued - task->host - task->opaque;
    if (task->polled != GW_NONE)
        *host = gw_max(*host, r->at[task->polled]);
    r->at[index] = *host += host_time(r, index, task) + task->opaque;
    if (task->kind == GW_TASK_POST)
        arrive(r, &r->model->parts.items[task->item], *host);
    else if (task->kind == GW_TASK_COMMUNICATION && gw_task_blocks(task))
        begin_interval(r, task, *host);
}

static int64_t free_from(const replay *r, size_t index, const gw_task *task)
{
    int64_t time = r->at[index];
    GW_EACH_EDGE (edge, r->model, task)
        time = gw_max(time, r->at[*edge]);
    return time;
}

static void start(replay *r, size_t index, const gw_task *task)
{
    int64_t time = free_from(r, index, task);
    /* The time that a launch takes to reach an idle GPU passes unseen once the GPU is behind. */
    if (task->lag > 0 && gw_task_starts_on_launch(task))
        time = gw_max(time, r->at[index] + task->lag);
    else
        time += task->launched || task->lag < 0 ? task->lag : host_time(r, index, task);
    if (task->kind == GW_TASK_WORK) {
        int64_t work = task->end - task->start - task->idle,
                cut = (int64_t)cut_of(r, index, task).gpu;
        bool no_copies = r->scenario->no_copies && task->selected && is_judged(r, index);
        time += gw_max(0, work - (no_copies ? gw_max(cut, task->copy) : cut));
    } else {
        begin_interval(r, task, time);
    }
    r->at[index] = time;
}

static void add_wait(replay *r, const gw_interval *interval, int64_t wait)
{
    int64_t observed = gw_interval_wait(interval);
    r->outcome.wait += interval->counted == observed
                           ? wait
                           : gw_scale(wait, gw_ratio(interval->counted, observed));
    if (gw_min(wait, observed) > r->longest) {
        r->longest = gw_min(wait, observed);
        r->outcome.longest_wait = interval;
    }
}

static int64_t end_of_interval(replay *r, size_t index, const gw_task *task)
{
    const gw_scenario *s = r->scenario;
    const gw_interval *interval = &r->model->intervals.items[task->item];
    bool judged = interval->selected && is_judged(r, index);
    int64_t arrived = r->at[index], stall = interval->stall;
    int64_t transfer = gw_interval_transfer(interval);
    GW_EACH_PART (part, r->model, interval)
        if (part->depends && !(judged && s->no_waits))
            arrived = gw_max(arrived, r->latest[part->match]);
    /* Had it come earlier, an earlier call might have let it go on. So this wait never grows. */
    if (interval->released && !(judged && s->no_waits))
        arrived = gw_max(arrived, gw_min(gw_map_get(&r->releases, (uint64_t)interval->blocker),
                                         r->at[index] + interval->wait));
    if (!judged)
        return arrived + stall + transfer;

    stall = stall && s->not_stalled && s->not_stalled[interval->stalled] ? 0 : stall;
    add_wait(r, interval,
             arrived - r->at[index] + (interval->stalled == interval->rank ? 0 : stall));
    if ((gw_interval_is_file_io(r->model, interval) ? s->no_file_io : s->free_transfers) &&
        gw_wait_is_known(r->model, interval) && gw_transfer_is_known(r->model, interval) &&
        gw_interval_is_traffic(r->model, interval))
        transfer = 0;
    else if (s->saved)
        transfer -= gw_scale(transfer, s->saved[task->item]);
    return arrived + stall + transfer;
}

static void end(replay *r, size_t index, const gw_task *task)
{
    bool is_sync = task->kind == GW_TASK_SYNC;
    r->at[index] =
        is_sync ? free_from(r, index, task) + task->lag : end_of_interval(r, index, task);
    if (gw_task_blocks(task) && !(is_sync && r->scenario->no_syncs && is_judged(r, index)))
        r->hosts[task->rank] = gw_max(r->hosts[task->rank], r->at[index]);
}

static int64_t *unknown_times(size_t count)
{
    int64_t *times = gw_reallocate(NULL, count + 1, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = GW_NULL;
    return times;
}

/* A step is not over before the work that it launched, on whatever stream. Work that outlasted its
 * step in the run may do so again by as much. */
static void end_steps_on(const replay *r, size_t rank, int64_t *ends)
{
    const gw_steps *steps = r->steps;
    const gw_rank *of = &r->model->ranks.items[rank];
    for (size_t step = 0; step < steps->all.count; step++) {
        int32_t closing = steps->closings[rank][step];
        ends[step] = gw_max(ends[step], closing < of->first_task ? of->origin : r->at[closing]);
    }
    if (!gw_rank_has_gpu(of))
        return;
    GW_EACH_TASK (task, r->model, of) {
        size_t index = (size_t)(task - r->model->tasks.items), step = (size_t)steps->of_task[index];
        if (!task->compute || !task->launched || !gw_step_is_judged(steps, step))
            continue;
        int64_t closed = gw_step_end_on(r->model, steps, rank, step);
        if (closed != GW_NULL)
            ends[step] = gw_max(ends[step], r->at[index] - gw_max(0, task->end - closed));
    }
}

static void time_steps(replay *r)
{
    const gw_steps *steps = r->steps;
    int64_t *ends = unknown_times(steps->all.count);
    for (size_t rank = 0; rank < steps->rank_count; rank++)
        if (steps->closings[rank])
            end_steps_on(r, rank, ends);
    int64_t before = r->model->span.start;
    for (size_t step = 0; step < steps->all.count; step++) {
        int64_t time = gw_max(before, ends[step]) - before;
        before += ends[step] = time;
        r->outcome.time += steps->all.items[step].judged ? time : 0;
    }
    r->outcome.step_times = ends;
}

/* Events follow each other in time, and so jump from rank to rank. Each stage of this asks for what
 * the one before has made known. */
static void prefetch(const replay *r, const uint32_t *event)
{
    const gw_model *model = r->model;
    size_t far = event[3 * AHEAD] / 4;
    __builtin_prefetch(&model->tasks.items[far]);
    __builtin_prefetch(&model->tasks.items[far].kind);
    __builtin_prefetch(&r->at[far]);
    __builtin_prefetch(&r->steps->of_task[far]);
    if (r->scenario->cuts)
        __builtin_prefetch(&r->scenario->cuts[far]);
    const gw_task *task = &model->tasks.items[event[2 * AHEAD] / 4];
    if (task->kind == GW_TASK_POST) {
        __builtin_prefetch(&model->parts.items[task->item].match);
    } else if (task->kind == GW_TASK_COMMUNICATION) {
        __builtin_prefetch(&model->intervals.items[task->item]);
        __builtin_prefetch(&model->intervals.items[task->item].first_part);
    }
    const gw_interval *interval = gw_task_interval(model, &model->tasks.items[event[AHEAD] / 4]);
    if (interval)
        GW_EACH_PART (part, model, interval)
            __builtin_prefetch(&part->post);
}

gw_outcome gw_replay(const gw_schedule *schedule, const gw_scenario *scenario)
{
    const gw_model *model = schedule->model;
    replay r = {model,
                schedule->steps,
                scenario,
                .hosts = unknown_times(model->ranks.count),
                .at = gw_allocate(model->tasks.count, sizeof *r.at),
                .latest = unknown_times(model->match_count)};
    GW_EACH (event, &schedule->events) {
        if (schedule->events.items + schedule->events.count - event > 3 * AHEAD)
            prefetch(&r, event);
        size_t index = *event / 4;
        const gw_task *task = &model->tasks.items[index];
        if (*event % 4 == GW_AT_ISSUE)
            issue(&r, index, task);
        else if (*event % 4 == GW_AT_START)
            start(&r, index, task);
        else
            end(&r, index, task);
    }
    time_steps(&r);
    free(r.hosts);
    free(r.at);
    free(r.latest);
    gw_map_free(&r.releases);
    return r.outcome;
}
