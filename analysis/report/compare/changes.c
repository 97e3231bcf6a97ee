/* What differs between two runs, in the time that is compared. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/compare/compare.h"
#include "base/units.h"

typedef struct {
    const char *kind;
    char *name;
    int64_t times[2];
} change;

typedef struct {
    GW_VEC(change) all;
    gw_map index;
    size_t side; /* 0 for the baseline */
} listing;

/* Takes over the name. */
static void add(listing *l, const char *kind, char *name, int64_t time, double divisor)
{
    uint64_t key =
        gw_hash_mix(gw_hash_bytes(kind, strlen(kind)), gw_hash_bytes(name, strlen(name)));
    if (time == GW_NULL || !(divisor > 0)) {
        free(name);
        return;
    }
    size_t at = gw_map_number(&l->index, key);
    if (at >= l->all.count)
        gw_push(&l->all, {kind, name, {0, 0}});
    else
        free(name);
    l->all.items[at].times[l->side] += gw_scale(time, 1 / divisor);
}

static void add_run(listing *l, const gw_comparison *c, size_t number)
{
    const gw_results *run = c->runs[number].results;
    const gw_job_result *job = gw_job_of(run);
    const gw_run_result *totals = gw_result_row(c->results, GW_R_RUNS, number);
    double steady = c->per_step ? gw_ratio(job->steady_ns, job->step_ns) : 1;
    double steps = c->per_step ? gw_all_steps(run) : 1;
    add(l, "step", gw_copy_text(c->per_step ? "mean" : "whole run"), totals->time_ns, 1);

    for (size_t i = 0; i < gw_result_count(run, GW_R_KERNELS); i++) {
        const gw_kernel_result *row = gw_result_row(run, GW_R_KERNELS, i);
        if (row->name && !row->nccl)
            add(l, "kernel", gw_copy_text(row->name), row->max_ns, steps);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_OPERATIONS); i++) {
        const gw_operation_result *row = gw_result_row(run, GW_R_OPERATIONS, i);
        /* Which end of a message waits is chance. */
        const char *kind = gw_is_message_row(row) ? "Send/Recv" : row->kind;
        char *name = gw_format("%s %s, %s", row->library ? row->library : "", kind ? kind : "",
                               gw_show_size(row->bytes).text);
        add(l, "wait", gw_copy_text(name), row->wait_ns, steady * (double)job->recorded);
        add(l, "transfer", name, row->transfer_ns, steady * (double)job->recorded);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_LEDGER); i++) {
        const gw_ledger_result *row = gw_result_row(run, GW_R_LEDGER, i);
        if (row->account)
            add(l, "ledger", gw_copy_text(row->account), gw_account_time(c, number, row), 1);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_RANKS); i++) {
        const gw_rank_result *row = gw_result_row(run, GW_R_RANKS, i);
        add(l, "excess", gw_format("rank %" PRId64, row->rank), row->excess_ns, steady);
    }
}

static int compare_changes(const void *left, const void *right)
{
    const change *a = left, *b = right;
    int order = gw_compare(llabs(b->times[1] - b->times[0]), llabs(a->times[1] - a->times[0]));
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->name, b->name);
}

void gw_list_changes(const gw_comparison *c, size_t run)
{
    listing l = {0};
    add_run(&l, c, 0);
    l.side = 1;
    add_run(&l, c, run);

    gw_sort(l.all.items, l.all.count, sizeof *l.all.items, compare_changes);
    GW_EACH (item, &l.all)
        *(gw_change_result *)gw_result_add(c->results, GW_R_CHANGES) = (gw_change_result){
            .kind = gw_copy_text(item->kind),
            .name = item->name,
            .before_ns = item->times[0],
            .after_ns = item->times[1],
            .change_ns = item->times[1] - item->times[0],
            .change = gw_ratio(item->times[1], item->times[0]) - 1,
        };
    free(l.all.items);
    gw_map_free(&l.index);
}
