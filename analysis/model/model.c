/* Questions to a finished model. */
#include "analysis/model/model.h"

#include "analysis/policy.h"
#include "base/search.h"

void gw_model_free(gw_model *model)
{
    GW_EACH (rank, &model->ranks) {
        free(rank->lanes.items);
        free(rank->heartbeats.items);
        free(rank->stopped.items);
        gw_tallies_free(&rank->kernels);
    }
    for (size_t id = 0; model->members && id < model->communicator_count; id++)
        free(model->members[id].items);
    free(model->members);
    free(model->ranks.items);
    free(model->tasks.items);
    free(model->edges.items);
    free(model->intervals.items);
    free(model->parts.items);
    free(model->match_first);
    free(model->match_parts);
    *model = (gw_model){0};
}

int64_t gw_count_hosts(const gw_model *model, const gw_numbers *ranks)
{
    gw_map hosts = {0};
    GW_EACH (rank, ranks)
        gw_map_number(&hosts, (uint64_t)model->ranks.items[*rank].host);
    bool known = ranks->count > 0 && gw_map_get(&hosts, (uint64_t)GW_NULL) == GW_NULL;
    int64_t distinct = known ? (int64_t)hosts.count : GW_NULL;
    gw_map_free(&hosts);
    return distinct;
}

gw_counters gw_counters_during(const gw_rank *rank, const gw_stretches *during)
{
    gw_counters sums = {0};
    for (size_t i = 1; i < rank->heartbeats.count; i++) {
        const int64_t *a = rank->heartbeats.items[i - 1].of, *b = rank->heartbeats.items[i].of;
        int64_t from = a[GW_COUNTER_ELAPSED], to = b[GW_COUNTER_ELAPSED];
        double share = gw_ratio(gw_stretches_overlap(during, from, to), to - from);
        for (size_t c = 0; c < GW_COUNTER_COUNT && share >= gw_policy.nearly_always; c++)
            sums.of[c] += gw_scale(gw_max(0, b[c] - a[c]), share);
    }
    double covered =
        gw_ratio(sums.of[GW_COUNTER_ELAPSED], gw_stretches_overlap(during, INT64_MIN, INT64_MAX));
    for (size_t c = 0; c < GW_COUNTER_COUNT; c++)
        sums.of[c] = covered >= gw_policy.most_of_the_run ? gw_scale(sums.of[c], 1 / covered) : 0;
    return sums;
}

double gw_queued_share(gw_counters grown)
{
    int64_t queued = grown.of[GW_COUNTER_RUN_QUEUE];
    return gw_ratio(queued, queued + grown.of[GW_COUNTER_CPU]);
}

bool gw_task_starts_on_launch(const gw_task *task)
{
    return task->launched && task->lag <= gw_policy.stamp_error &&
           task->start - task->lag == task->issued;
}

/* One side of the bounds at an aligned time; GW_NULL if it is unbounded. */
static int64_t bound_at(const gw_rank *rank, int64_t time, bool above)
{
    if (rank->knot_count == 0)
        return GW_NULL;
    const gw_clock_knot_row *knots = rank->knots;
    size_t last_knot = rank->knot_count - 1;
    size_t next = GW_SKIP_WHILE(i, 1, last_knot, knots[i].raw + knots[i].offset <= time);
    const gw_clock_knot_row *a = &knots[next - 1], *b = last_knot ? &knots[next] : a;
    int64_t first = above ? a->above : a->below, last = above ? b->above : b->below;
    if (first == GW_NULL || last == GW_NULL)
        return GW_NULL;
    double place = gw_ratio(time - a->raw - a->offset, gw_max(1, b->raw - a->raw));
    return first + gw_scale(last - first, fmin(1, fmax(0, place)));
}

int64_t gw_clock_doubt(const gw_model *model, int32_t early_rank, int64_t early_time,
                       int32_t late_rank, int64_t late_time)
{
    const gw_rank *early = &model->ranks.items[early_rank], *late = &model->ranks.items[late_rank];
    if (early->clock == late->clock)
        return 0;
    int64_t later = bound_at(early, early_time, true), earlier = bound_at(late, late_time, false);
    return later == GW_NULL || earlier == GW_NULL ? INT64_MAX : later + earlier;
}

/* Causality alone cannot tell a rank that is always late from a clock that is ahead, so the time by
 * which a collective of all with all lasted longer than on its last rank counts too: it needs no
 * clock. */
int64_t gw_certain_wait(const gw_model *model, const gw_interval *interval)
{
    if (interval->blocker == GW_NONE)
        return 0;
    const gw_part *blocker = &model->parts.items[interval->blocker];
    const gw_interval *late = gw_interval_of(model, interval->blocker);
    int64_t certain = interval->wait - gw_clock_doubt(model, interval->rank, interval->start,
                                                      late->rank, blocker->arrival);
    if (gw_is_own_collective(late, blocker) ||
        gw_operation_order(blocker->kind, blocker->bytes) == GW_ORDER_ALL)
        certain = gw_max(certain, interval->end - interval->start - (late->end - blocker->arrival));
    return gw_max(0, gw_min(certain, interval->wait));
}
