/* Sums up the steps. Those of a long run are taken several to a row. */
#include "analysis/summary/survey.h"

enum {
    ROWS_OF_A_LONG_RUN = 4096
};

static size_t first_owned(const gw_steps *steps)
{
    size_t step = 0;
    while (step < steps->all.count && steps->all.items[step].in_margin)
        step++;
    return step;
}

/* The rank that is late by enough to matter in some steps, or GW_NULL. */
static int64_t find_culprit(const gw_evidence *e, const gw_lateness *lateness, size_t first,
                            size_t after, int64_t time)
{
    int64_t most = gw_scale(time, 1 - 1 / gw_policy.balance_matters), culprit = GW_NULL;
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        int64_t late = 0;
        for (size_t step = first; step < after; step++)
            late += gw_lateness_in(lateness, rank, step);
        culprit = late > most ? (int64_t)rank : culprit;
        most = gw_max(most, late);
    }
    return culprit;
}

static int64_t *sum_waits(const gw_evidence *e)
{
    int64_t *waits = gw_allocate(e->steps->all.count + 1, sizeof *waits);
    GW_EACH (interval, &e->model->intervals)
        waits[gw_step_of(e->steps, interval)] += interval->selected ? interval->counted : 0;
    return waits;
}

int64_t gw_survey_steps(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                        const gw_lateness *lateness)
{
    const gw_step *all = e->steps->all.items;
    gw_segment segment = e->model->segment;
    size_t begin = first_owned(e->steps), end = begin;
    while (end < e->steps->all.count && !all[end].in_margin)
        end++;
    size_t most = d ? 1 : (end - begin) * segment.count / ROWS_OF_A_LONG_RUN + 1;
    int64_t *waits = sum_waits(e);
    for (size_t first = begin, after = begin; first < end; first = after) {
        gw_step_sum row = {.key = {(int64_t)segment.index, (int64_t)(first - begin)},
                           .sum = {.judged = all[first].judged,
                                   all[first].is_stretch,
                                   first ? all[first - 1].end : e->model->span.start,
                                   .even_time = GW_NULL,
                                   .culprit = GW_NULL}};
        do
            row.sum.wait += waits[after++];
        while (first > 0 && after < end && after - first < most &&
               all[after].judged == all[first].judged &&
               all[after].is_stretch == all[first].is_stretch);
        row.sum.count = (int64_t)(after - first);
        row.sum.time = all[after - 1].end - row.sum.start;
        const gw_step_cost *cost = d && all[first].judged ? &d->steps[first] : NULL;
        if (cost)
            row.sum.even_time = cost->even_time;
        if (cost && cost->slow && cost->latest_rank != GW_NONE)
            row.sum.culprit = cost->latest_rank;
        if (!d)
            row.sum.culprit = find_culprit(e, lateness, first, after, row.sum.time);
        gw_sums_add(GW_SUMS(summary, step), &row);
    }
    free(waits);
    return (int64_t)(end - begin);
}

void gw_survey_hiccups(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d)
{
    GW_EACH (step, &d->hiccups) {
        const gw_step_cost *cost = &d->steps[*step];
        gw_add_sum(
            summary, hiccup,
            .key = {(int64_t)e->model->segment.index, *step - (int64_t)first_owned(e->steps)},
            .sum = {e->steps->all.items[*step - 1].end, cost->latest_rank, cost->resource,
                    cost->most_late});
    }
}
