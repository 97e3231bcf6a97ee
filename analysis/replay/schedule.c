/* Every dependency points forwards in observed time, so that order is also one of evaluation.
 * Stamps of different streams and of the host can be a little off, and are moved on until it holds.
 */
#include "analysis/policy.h"
#include "analysis/replay/replay.h"

typedef struct {
    int64_t time;
    uint32_t event;
} timed_event;

typedef GW_VEC(timed_event) timed_events;

/* An end depends on no arrival at its own instant, so ends come first. */
static bool precedes(timed_event a, timed_event b)
{
    if (a.time != b.time)
        return a.time < b.time;
    bool a_ends = a.event % 4 == GW_AT_END, b_ends = b.event % 4 == GW_AT_END;
    return a_ends != b_ends ? a_ends : a.event < b.event;
}

static void add_rank(const gw_model *model, const gw_rank *rank, int64_t *done, timed_events *all)
{
    int64_t host = GW_NULL, blocked_until = GW_NULL;
    GW_EACH_TASK (task, model, rank) {
        uint32_t index = (uint32_t)(task - model->tasks.items);
        int64_t time = gw_max(task->issued, task->polled == GW_NONE ? GW_NULL : done[task->polled]);
        /* Long before a blocking call ends, it is another thread that issues the task. */
        if (blocked_until <= time + gw_policy.host_pause)
            time = gw_max(time, blocked_until);
        time = host = gw_max(time, host);
        gw_push(all, {time, index * 4 + GW_AT_ISSUE});
        int64_t ready = gw_max(time, task->start);
        GW_EACH_EDGE (edge, model, task)
            ready = gw_max(ready, done[*edge]);
        if (!gw_task_blocks(task))
            gw_push(all, {ready, index * 4 + GW_AT_START});
        done[index] = ready;
        if (task->kind == GW_TASK_WORK || task->kind == GW_TASK_POST)
            continue;
        done[index] = gw_max(task->end, ready + 1);
        gw_push(all, {done[index], index * 4 + GW_AT_END});
        blocked_until = gw_task_blocks(task) ? done[index] : blocked_until;
    }
}

/* The events come in long sorted runs, which this merges. qsort() would take four times as long. */
static void sort_events(timed_events *all)
{
    timed_event *from = all->items, *to = gw_reallocate(NULL, all->count + 1, sizeof *to);
    for (size_t runs = 2; runs > 1;) {
        runs = 0;
        for (size_t left = 0, middle, after; left < all->count; left = after, runs++) {
            for (middle = left + 1;
                 middle < all->count && precedes(from[middle - 1], from[middle]);)
                middle++;
            for (after = middle + (middle < all->count);
                 after < all->count && precedes(from[after - 1], from[after]);)
                after++;
            for (size_t a = left, b = middle, at = left; at < after; at++)
                to[at] = b == after || (a < middle && precedes(from[a], from[b])) ? from[a++]
                                                                                  : from[b++];
        }
        timed_event *other = from;
        from = to;
        to = other;
    }
    all->items = from;
    free(to);
}

gw_schedule gw_make_schedule(const gw_model *model, const gw_steps *steps)
{
    gw_schedule schedule = {model, .steps = steps};
    timed_events all = {0};
    int64_t *done = gw_allocate(model->tasks.count, sizeof *done);
    GW_EACH (rank, &model->ranks)
        add_rank(model, rank, done, &all);
    free(done);
    sort_events(&all);
    schedule.events.items = gw_allocate(all.count, sizeof *schedule.events.items);
    GW_EACH (event, &all)
        schedule.events.items[schedule.events.count++] = event->event;
    free(all.items);
    return schedule;
}
