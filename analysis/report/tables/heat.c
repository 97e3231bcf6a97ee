/* Waiting and blame by rank and time. A rank's blame is spread over the run as its excess is. */
#include "analysis/report/tables/tables.h"

/* Also clears the sums. */
static char *as_percentages(int64_t *sums, double factor, const gw_numbers *edges)
{
    gw_draft draft;
    gw_draft_open(&draft);
    for (size_t bin = 0; bin + 1 < edges->count; bin++) {
        double share = factor * gw_ratio(sums[bin], edges->items[bin + 1] - edges->items[bin]);
        fprintf(draft.out, "%s%lld", bin ? " " : "", llround(100 * share));
        sums[bin] = 0;
    }
    return gw_draft_close(&draft);
}

gw_status gw_tabulate_heat(const gw_analysis *a)
{
    const gw_numbers *edges = a->bins;
    if (!a->whole->judged || edges->count < 2)
        return GW_OK;
    GW_EACH_SUM (bin, a->summary, bin) {
        const int64_t *edge = &edges->items[bin->key.bin];
        *(gw_bin_result *)gw_result_add(a->results, GW_R_BINS) =
            (gw_bin_result){edge[0], edge[1] - edge[0], bin->sum.judged_time > 0};
    }
    int64_t *waits = gw_allocate(edges->count, sizeof *waits);
    int64_t *excess = gw_allocate(edges->count, sizeof *excess);
    const gw_heat_sum *cell = GW_SUM_ROWS(a->summary, heat);
    const gw_heat_sum *end = gw_sums_end(GW_SUMS(a->summary, heat));
    for (size_t rank = 0; rank < a->model.ranks.count; rank++) {
        int64_t all = 0;
        for (; cell != end && cell->key.rank == (int64_t)rank; cell++) {
            waits[cell->key.bin] = cell->sum.wait;
            all += excess[cell->key.bin] = cell->sum.excess;
        }
        gw_heat_result *row = gw_result_add(a->results, GW_R_HEAT);
        row->rank = gw_input_number(&a->input, rank);
        row->gpu = gw_input_gpu_number(&a->input, rank);
        row->wait = as_percentages(waits, 1, edges);
        row->blame =
            as_percentages(excess, gw_ratio(a->whole->ranks[rank].blame, gw_max(1, all)), edges);
    }
    free(waits);
    free(excess);
    return GW_OK;
}
