/* Sums up waiting and excess by rank and time. */
#include "analysis/summary/survey.h"

enum {
    CELLS = 1 << 18, /* of all ranks */
    FEWEST_BINS = 32,
    MOST_BINS = 400,
    /* Start-up and what follows the last step may dwarf the steps, and get a share of the bins. */
    OUTER_SHARE = 16,
};

static void add_edge(gw_numbers *edges, int64_t time)
{
    if (edges->count == 0 || time > edges->items[edges->count - 1])
        gw_push(edges, time);
}

/* Cuts the time from the last edge to `end` into bins. With `steps`, an edge moves to a step's end
 * within half a bin, since bins that cut through steps would show a pattern of their own. */
static void divide(gw_numbers *edges, int64_t end, int64_t bins, const gw_steps *steps)
{
    int64_t start = edges->items[edges->count - 1], half = (end - start) / bins / 2;
    size_t step = 0;
    for (int64_t i = 1; i < bins; i++) {
        int64_t edge = start + gw_scale(end - start, gw_ratio(i, bins));
        while (steps && step < steps->all.count && steps->all.items[step].end < edge - half)
            step++;
        if (steps && step < steps->all.count && steps->all.items[step].end <= edge + half)
            edge = steps->all.items[step].end;
        add_edge(edges, gw_min(edge, end));
    }
    add_edge(edges, end);
}

gw_numbers gw_make_bins(gw_stretch all, gw_stretch inner, size_t ranks, const gw_steps *steps)
{
    int64_t bins = gw_min(MOST_BINS, gw_max(FEWEST_BINS, CELLS / (int64_t)ranks));
    gw_numbers edges = {0};
    add_edge(&edges, all.start);
    divide(&edges, gw_max(all.start, inner.start), bins / OUTER_SHARE, NULL);
    divide(&edges, gw_min(all.end, inner.end), bins - 2 * (bins / OUTER_SHARE), steps);
    divide(&edges, all.end, bins / OUTER_SHARE, NULL);
    return edges;
}

typedef struct {
    const gw_numbers *edges;
    int64_t *sums;
    size_t bin; /* the last that was used, which is mostly the next one too */
} histogram;

/* Adds the time from `start` to `end` to the bins. */
static void cover(histogram *h, int64_t start, int64_t end)
{
    const int64_t *edges = h->edges->items;
    if (start < edges[h->bin] || start >= edges[h->bin + 1])
        h->bin =
            (size_t)gw_max(1, (int64_t)gw_count_below(edges, h->edges->count - 1, start + 1)) - 1;
    for (size_t bin = h->bin; bin + 1 < h->edges->count && edges[bin] < end; bin++)
        h->sums[bin] += gw_max(0, gw_min(end, edges[bin + 1]) - gw_max(start, edges[bin]));
}

static void cover_waits(histogram *h, const gw_model *model, const gw_rank *rank)
{
    GW_EACH_INTERVAL (interval, model, rank) {
        int64_t end = interval->start + gw_interval_wait(interval);
        if (interval->selected && interval->counted > 0 &&
            gw_segment_owns(model->segment, interval->start))
            cover(h, end - interval->counted, end);
    }
}

static void cover_excess(histogram *h, const gw_model *model, const gw_diagnosis *d, size_t rank)
{
    if (d->ranks[rank].blame <= 0)
        return;
    GW_EACH_TASK (task, model, &model->ranks.items[rank]) {
        gw_cut cut = d->excess.removed[task - model->tasks.items];
        const gw_interval *interval = gw_task_interval(model, task);
        double excess = cut.gpu + cut.host +
                        (interval && interval->stalled == task->rank ? (double)interval->stall : 0);
        int64_t end = cut.host * 2 > excess ? task->issued : task->end;
        if (excess >= 1)
            cover(h, end - (int64_t)excess, end);
    }
}

static void cover_lateness(histogram *h, const gw_steps *steps, const gw_lateness *lateness,
                           size_t rank)
{
    for (size_t step = 0; step < lateness->steps; step++)
        if (gw_lateness_in(lateness, rank, step) > 0)
            cover(h, steps->all.items[step].end - gw_lateness_in(lateness, rank, step),
                  steps->all.items[step].end);
}

void gw_survey_heat(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
                    const gw_lateness *lateness, const gw_numbers *bins)
{
    if (bins->count < 2 || (d && !d->judged))
        return;
    size_t count = bins->count - 1;
    histogram wait = {bins, gw_allocate(count, sizeof(int64_t)), 0};
    histogram excess = {bins, gw_allocate(count, sizeof(int64_t)), 0};
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        cover_waits(&wait, e->model, &e->model->ranks.items[rank]);
        if (d)
            cover_excess(&excess, e->model, d, rank);
        else
            cover_lateness(&excess, e->steps, lateness, rank);
        for (size_t bin = 0; bin < count; bin++) {
            if (wait.sums[bin] || excess.sums[bin])
                gw_add_sum(summary, heat, .key = {(int64_t)rank, (int64_t)bin},
                           .sum = {wait.sums[bin], excess.sums[bin]});
            wait.sums[bin] = excess.sums[bin] = 0;
        }
    }
    for (size_t bin = 0; bin < count; bin++)
        gw_add_sum(summary, bin, .key.bin = (int64_t)bin,
                   .sum.judged_time = gw_stretches_overlap(&e->steps->judged, bins->items[bin],
                                                           bins->items[bin + 1]));
    free(wait.sums);
    free(excess.sums);
}
