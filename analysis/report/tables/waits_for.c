#include "analysis/report/tables/tables.h"

/* Each rank's longest waits; the whole matrix would grow with the square of the ranks. */
enum {
    BLOCKERS_PER_RANK = 16
};

typedef struct {
    int64_t blocker, wait;
} debt;

static int compare_debts(const void *left, const void *right)
{
    const debt *a = left, *b = right;
    return a->wait != b->wait ? gw_compare(b->wait, a->wait) : gw_compare(a->blocker, b->blocker);
}

gw_status gw_tabulate_waits_for(const gw_analysis *a)
{
    const gw_model *model = &a->model;
    for (size_t rank = 0; rank < model->ranks.count && a->diagnosis.judged; rank++) {
        GW_VEC(debt) debts = {0};
        gw_map index = {0};
        GW_EACH_INTERVAL (interval, model, &model->ranks.items[rank]) {
            if (!gw_interval_is_judged(&a->steps, interval) || interval->counted == 0)
                continue;
            int32_t blocker = gw_late_rank(model, interval);
            size_t at = gw_map_number(&index, (uint64_t)blocker);
            if (at >= debts.count)
                gw_push(&debts, {gw_input_number(&a->input, (size_t)blocker), 0});
            debts.items[at].wait += interval->counted;
        }
        gw_sort(debts.items, debts.count, sizeof *debts.items, compare_debts);
        for (size_t i = 0; i < debts.count && i < BLOCKERS_PER_RANK; i++)
            *(gw_waits_for_result *)gw_result_add(a->results, GW_R_WAITS_FOR) =
                (gw_waits_for_result){gw_input_number(&a->input, rank), debts.items[i].blocker,
                                      debts.items[i].wait};
        free(debts.items);
        gw_map_free(&index);
    }
    gw_table_sort_down(&a->results->tables[GW_R_WAITS_FOR],
                       GW_COLUMN(gw_waits_for_result, wait_ns));
    return GW_OK;
}
