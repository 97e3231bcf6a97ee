#include "analysis/report/changes.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/statistics.h"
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
} comparison;

/* Takes over the name. */
static void add(comparison *c, const char *kind, char *name, int64_t time, int64_t divisor)
{
    uint64_t key =
        gw_hash_mix(gw_hash_bytes(kind, strlen(kind)), gw_hash_bytes(name, strlen(name)));
    if (time == GW_NULL || divisor <= 0) {
        free(name);
        return;
    }
    size_t at = gw_map_number(&c->index, key);
    if (at >= c->all.count)
        gw_push(&c->all, {kind, name, {0, 0}});
    else
        free(name);
    c->all.items[at].times[c->side] += time / divisor;
}

static void add_run(comparison *c, const gw_results *run, bool per_step)
{
    const gw_job_result *job = gw_result_row(run, GW_R_JOB, 0);
    /* Kernels and ranks are counted over start-up's steps too. */
    int64_t steady = per_step ? job->steps : 1;
    int64_t steps = per_step ? (int64_t)gw_result_count(run, GW_R_STEPS) : 1;
    add(c, "step", gw_copy_text(per_step ? "mean" : "whole run"),
        per_step ? job->step_ns : job->duration_ns, 1);

    for (size_t i = 0; i < gw_result_count(run, GW_R_KERNELS); i++) {
        const gw_kernel_result *row = gw_result_row(run, GW_R_KERNELS, i);
        if (row->name && !row->nccl)
            add(c, "kernel", gw_copy_text(row->name), row->max_ns, steps);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_OPERATIONS); i++) {
        const gw_operation_result *row = gw_result_row(run, GW_R_OPERATIONS, i);
        char *name = gw_format("%s %s, %s", row->library ? row->library : "",
                               row->kind ? row->kind : "", gw_show_size(row->bytes).text);
        add(c, "wait", gw_copy_text(name), row->wait_ns, steady * job->recorded);
        add(c, "transfer", name, row->transfer_ns, steady * job->recorded);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_LEDGER); i++) {
        const gw_ledger_result *row = gw_result_row(run, GW_R_LEDGER, i);
        if (row->account && (!strcmp(row->account, "copies") || !strncmp(row->account, "host_", 5)))
            add(c, "ledger", gw_copy_text(row->account), row->time_ns, steady);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_RANKS); i++) {
        const gw_rank_result *row = gw_result_row(run, GW_R_RANKS, i);
        add(c, "excess", gw_format("rank %" PRId64, row->rank), row->excess_ns, steady);
    }
}

static int compare_changes(const void *left, const void *right)
{
    const change *a = left, *b = right;
    int order = gw_compare(llabs(b->times[1] - b->times[0]), llabs(a->times[1] - a->times[0]));
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->name, b->name);
}

static bool has_steps(const gw_results *run)
{
    return ((const gw_job_result *)gw_result_row(run, GW_R_JOB, 0))->steps > 1;
}

void gw_find_changes(const gw_results *baseline, gw_results *results)
{
    comparison c = {0};
    bool per_step = has_steps(baseline) && has_steps(results);
    add_run(&c, baseline, per_step);
    c.side = 1;
    add_run(&c, results, per_step);

    gw_sort(c.all.items, c.all.count, sizeof *c.all.items, compare_changes);
    GW_EACH (item, &c.all)
        *(gw_change_result *)gw_result_add(results, GW_R_CHANGES) = (gw_change_result){
            .kind = gw_copy_text(item->kind),
            .name = item->name,
            .before_ns = item->times[0],
            .after_ns = item->times[1],
            .change_ns = item->times[1] - item->times[0],
            .change = gw_ratio(item->times[1], item->times[0]) - 1,
        };
    free(c.all.items);
    gw_map_free(&c.index);
}
