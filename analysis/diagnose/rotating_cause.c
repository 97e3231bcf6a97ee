/* Where ranks that take turns at being late spend that time: each in the steps in which it is the
 * latest, beside a peer in the same steps. */
#include "analysis/diagnose/detectors.h"

enum {
    LATE_RANKS = 32,
    CANDIDATES = 8, /* for each one's peer */
};

typedef struct {
    int64_t rank, lateness;
} turn_taker;

static int compare_lateness(const void *left, const void *right)
{
    const turn_taker *a = left, *b = right;
    int order = gw_compare(b->lateness, a->lateness);
    return order ? order : gw_compare(a->rank, b->rank);
}

static bool is_turn(const gw_step_cost *cost, gw_resource resource)
{
    return cost->slow && cost->latest_rank != GW_NONE && cost->resource == resource;
}

static int64_t time_in(const gw_evidence *e, int64_t rank, const bool *steps, gw_resource resource)
{
    int64_t time = 0;
    for (size_t step = 1; step < e->steps->all.count; step++)
        time += steps[step] ? e->ledger->ranks[rank].in_step[step].on[resource] : 0;
    return time;
}

/* The quickest in those steps, of a few. */
static int64_t choose_peer(const gw_evidence *e, const gw_groups *groups, int64_t rank,
                           const bool *steps, gw_resource resource)
{
    const gw_numbers *group = &groups->all.items[groups->of_rank[rank]];
    size_t count = group->count < CANDIDATES ? group->count : CANDIDATES;
    int64_t best = rank;
    for (size_t i = 0; i < count; i++) {
        int64_t peer = group->items[i * group->count / count];
        best = time_in(e, peer, steps, resource) < time_in(e, best, steps, resource) ? peer : best;
    }
    return best;
}

/* Ranks that lose their cores are late in whatever they run. */
static bool lacks_cores(const gw_evidence *e, const gw_diagnosis *d)
{
    int64_t lateness = 0;
    for (size_t step = 1; step < e->steps->all.count; step++)
        lateness += d->steps[step].slow ? d->steps[step].most_late : 0;
    return e->ledger->mean.accounts[GW_HOST_NO_CORE] * (int64_t)e->ledger->count * 2 >= lateness;
}

gw_status gw_locate_turns(const gw_evidence *e, const gw_diagnosis *d, gw_resource resource,
                          gw_location *where)
{
    size_t ranks = e->model->ranks.count, count = 0;
    turn_taker *takers = gw_allocate(ranks, sizeof *takers);
    for (const gw_step_cost *cost = d->steps; cost < d->steps + e->steps->all.count; cost++)
        if (is_turn(cost, resource))
            takers[cost->latest_rank] = (turn_taker){
                cost->latest_rank, takers[cost->latest_rank].lateness + cost->most_late};
    gw_sort(takers, ranks, sizeof *takers, compare_lateness);
    while (count < ranks && count < LATE_RANKS && takers[count].lateness > 0)
        count++;
    gw_profile profiles[2 * LATE_RANKS] = {0};
    bool *steps = gw_allocate(e->steps->all.count, sizeof *steps);
    int64_t excess = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t rank = takers[i].rank;
        for (size_t step = 1; step < e->steps->all.count; step++)
            steps[step] = is_turn(&d->steps[step], resource) && d->steps[step].latest_rank == rank;
        int64_t peer = choose_peer(e, d->culprits.groups, rank, steps, resource);
        excess += time_in(e, rank, steps, resource) - time_in(e, peer, steps, resource);
        for (gw_profile *p = &profiles[i]; p < profiles + 2 * count; p += count) {
            *p = (gw_profile){(size_t)(p == &profiles[i] ? rank : peer), .paths_only = true};
            if (resource == GW_ON_HOST)
                gw_ask_for_host_time(e, steps, false, p);
            else
                gw_ask_for_gpu_time(e, steps, p);
        }
    }
    gw_status status = e->profiler.fill(e->profiler.context, profiles, 2 * count);
    gw_compared compared = {profiles, 2 * count, count};
    *where =
        resource == GW_ON_HOST
            ? gw_locate_host_time(&compared, gw_max(1, excess))
            : gw_locate_work(&compared, resource == GW_ON_COPIES ? GW_DOING_COPY : GW_DOING_COMPUTE,
                             GW_NULL, gw_max(1, excess));
    if (resource == GW_ON_HOST && lacks_cores(e, d) && !where->only_here && !gw_is_overhead(where))
        *where = (gw_location){0};
    for (size_t i = 0; i < 2 * count; i++)
        gw_profile_free(&profiles[i]);
    free(steps);
    free(takers);
    return status;
}
