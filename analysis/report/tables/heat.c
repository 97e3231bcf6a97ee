/* Waiting and blame by rank and time. A rank's blame is spread over the run as its excess is. */
#include "analysis/report/tables/tables.h"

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

static gw_numbers make_bins(const gw_analysis *a)
{
    const gw_input *input = &a->input;
    int64_t bins = gw_min(MOST_BINS, gw_max(FEWEST_BINS, CELLS / (int64_t)input->ranks.count));
    gw_stretch all = {gw_max(input->start, input->from), gw_min(input->end, input->to)};
    gw_stretches steady = a->steps.judged;
    gw_stretch inner = all;
    if (steady.count)
        inner = (gw_stretch){gw_max(all.start, steady.items[0].start),
                             gw_min(all.end, steady.items[steady.count - 1].end)};

    gw_numbers edges = {0};
    add_edge(&edges, all.start);
    divide(&edges, inner.start, bins / OUTER_SHARE, NULL);
    divide(&edges, inner.end, bins - 2 * (bins / OUTER_SHARE), &a->steps);
    divide(&edges, all.end, bins / OUTER_SHARE, NULL);
    for (size_t i = 1; i < edges.count; i++) {
        int64_t start = edges.items[i - 1], end = edges.items[i];
        *(gw_bin_result *)gw_result_add(a->results, GW_R_BINS) =
            (gw_bin_result){start, end - start, gw_stretches_overlap(&steady, start, end) > 0};
    }
    return edges;
}

/* Adds `amount`, spread evenly over [start, end), to the bins. */
static void spread(double *sums, const gw_numbers *edges, int64_t start, int64_t end, double amount)
{
    size_t bin = gw_count_below(edges->items, edges->count, start + 1);
    for (bin -= bin > 0; bin + 1 < edges->count && edges->items[bin] < end; bin++) {
        int64_t overlap = gw_min(end, edges->items[bin + 1]) - gw_max(start, edges->items[bin]);
        sums[bin] += overlap > 0 ? amount * gw_ratio(overlap, end - start) : 0;
    }
}

/* Also clears the sums. */
static char *as_percentages(double *sums, const gw_numbers *edges)
{
    gw_draft draft;
    gw_draft_open(&draft);
    for (size_t bin = 0; bin + 1 < edges->count; bin++) {
        double length = (double)(edges->items[bin + 1] - edges->items[bin]);
        fprintf(draft.out, "%s%lld", bin ? " " : "", llround(100 * sums[bin] / length));
        sums[bin] = 0;
    }
    return gw_draft_close(&draft);
}

static double excess_of(const gw_analysis *a, const gw_task *task)
{
    gw_cut cut = a->diagnosis.excess.removed[task - a->model.tasks.items];
    const gw_interval *interval = gw_task_interval(&a->model, task);
    return cut.gpu + cut.host +
           (interval && interval->stalled == task->rank ? (double)interval->stall : 0);
}

static void add_rank(const gw_analysis *a, size_t index, const gw_numbers *edges, double *sums)
{
    const gw_rank *rank = &a->model.ranks.items[index];
    gw_heat_result *row = gw_result_add(a->results, GW_R_HEAT);
    row->rank = gw_input_number(&a->input, index);
    GW_EACH_INTERVAL (interval, &a->model, rank) {
        int64_t end = interval->start + gw_interval_wait(interval);
        if (interval->selected && interval->counted > 0)
            spread(sums, edges, end - interval->counted, end, (double)interval->counted);
    }
    row->wait = as_percentages(sums, edges);

    double all = 0, blame = (double)a->diagnosis.ranks[index].blame;
    GW_EACH_TASK (task, &a->model, rank)
        all += excess_of(a, task);
    GW_EACH_TASK (task, &a->model, rank) {
        double excess = blame > 0 ? excess_of(a, task) : 0;
        bool on_host = a->diagnosis.excess.removed[task - a->model.tasks.items].host * 2 > excess;
        int64_t end = on_host ? task->issued : task->end;
        if (excess >= 1)
            spread(sums, edges, end - (int64_t)excess, end, blame * excess / all);
    }
    row->blame = as_percentages(sums, edges);
}

gw_status gw_tabulate_heat(const gw_analysis *a)
{
    if (!a->diagnosis.judged)
        return GW_OK;
    gw_numbers edges = make_bins(a);
    double *sums = gw_allocate(edges.count, sizeof *sums);
    for (size_t rank = 0; rank < a->model.ranks.count && edges.count > 1; rank++)
        add_rank(a, rank, &edges, sums);
    free(sums);
    free(edges.items);
    return GW_OK;
}
