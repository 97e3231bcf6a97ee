#include "analysis/follow/late.h"

#include "analysis/policy.h"

static gw_growth growth_since(const gw_progress_row *mark, const gw_live_process *process)
{
    const gw_progress_row *now = &process->newest->progress;
    if (!process->counts || mark->calls < 0 || now->calls < 0)
        return (gw_growth){.in_mpi = GW_NULL};
    return (gw_growth){.elapsed = now->time - mark->time,
                       .calls = now->calls - mark->calls,
                       .in_mpi = mark->in_mpi < 0 || now->in_mpi < 0 ? GW_NULL
                                                                     : now->in_mpi - mark->in_mpi};
}

static const gw_live_process *worst_of(gw_slowdown *slowdown, const gw_live *live)
{
    bool has_gpus = false;
    GW_EACH (process, &live->processes)
        has_gpus |= process->newest->trace.rows[GW_DEVICES] > 0;
    gw_find_slowed_ranks(slowdown, live->processes.count, has_gpus, has_gpus);
    const gw_live_process *worst = slowdown->slowed == GW_SLOWED_SOME && slowdown->ranks.count
                                       ? &live->processes.items[*slowdown->ranks.items]
                                       : NULL;
    free(slowdown->ranks.items);
    free(slowdown->witnesses.items);
    return worst;
}

/* The first slow time may hold a single pause, so the second is judged. */
static const gw_live_process *close_time(gw_late_search *l, const gw_live *live, double *factor)
{
    size_t count = live->processes.count, first = (size_t)(live->first - live->processes.items);
    gw_growth *during = gw_allocate(count, sizeof *during);
    for (size_t i = 0; i < count; i++)
        during[i] = growth_since(&l->marks.items[i], &live->processes.items[i]);
    const gw_growth *before = l->before.count == count ? &l->before.items[first] : NULL;
    gw_slowdown slowdown = {
        .period = {.usual = before ? gw_ratio(before->elapsed, before->calls) : NAN,
                   .pace = gw_ratio(during[first].elapsed, during[first].calls)},
        .growths = {l->before.items, during}};
    *factor = gw_slowdown_factor(&slowdown);
    bool is_slow = *factor >= gw_policy.pace_change;
    const gw_live_process *worst = is_slow && l->was_slow ? worst_of(&slowdown, live) : NULL;
    l->was_slow = is_slow && !l->was_slow;
    if (l->was_slow) {
        free(during);
    } else {
        free(l->before.items);
        l->before = (__typeof__(l->before)){during, count, count};
    }
    return worst;
}

const gw_live_process *gw_find_late(gw_late_search *l, const gw_live *live, int64_t length,
                                    double *factor)
{
    const gw_live_process *worst = NULL;
    const gw_tail *first = live->first->newest;
    if (first->window.open != 0 || first->progress.time == GW_NULL) {
        l->marks.count = 0;
        return NULL;
    }
    if (l->marks.count == live->processes.count) {
        int64_t since = l->marks.items[live->first - live->processes.items].time;
        if (since != GW_NULL && first->progressed - since < length)
            return NULL;
        worst = close_time(l, live, factor);
    }
    l->marks.count = 0;
    GW_EACH (process, &live->processes)
        gw_push(&l->marks, process->newest->progress);
    return worst;
}

void gw_late_search_free(gw_late_search *lateness)
{
    free(lateness->marks.items);
    free(lateness->before.items);
}
