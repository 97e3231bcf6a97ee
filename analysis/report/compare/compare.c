#include "analysis/report/compare/compare.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/policy.h"

size_t gw_last_compared(const gw_comparison *c)
{
    size_t run = c->count - 1;
    while (run > 0 && !gw_run_compares(c, run))
        run--;
    return run;
}

int64_t gw_account_time(const gw_comparison *c, size_t run, const gw_ledger_result *account)
{
    if (!c->per_step)
        return account->time_ns;
    return isnan(account->steady_share)
               ? GW_NULL
               : gw_scale(gw_job_of(c->runs[run].results)->step_ns, account->steady_share);
}

/* Steps leave start-up out, so they are taken unless more runs compare as wholes. */
static void choose_basis(gw_comparison *c)
{
    size_t by_step = 0, by_whole = 0;
    for (size_t run = 0; run < c->count; run++) {
        c->likeness[run] = gw_find_likeness(c->runs->results, c->runs[run].results, c->same_work);
        by_step += run > 0 && c->likeness[run].same_step;
        by_whole += run > 0 && c->likeness[run].same_work;
    }
    c->per_step = by_step >= by_whole;
}

static void fill_times(const gw_comparison *c, size_t run, gw_cell *cells)
{
    const gw_results *results = c->runs[run].results;
    const gw_table_layout *layout = &gw_result_layouts[GW_R_RUNS];
    int64_t whole = 0;
    for (size_t i = 0; i < gw_result_count(results, GW_R_LEDGER); i++) {
        const gw_ledger_result *account = gw_result_row(results, GW_R_LEDGER, i);
        char *name = gw_format("%s_ns", account->account ? account->account : "");
        size_t column = gw_table_find_column(layout, name);
        if (column < layout->column_count)
            cells[column].integer = gw_account_time(c, run, account);
        whole += gw_known_or(account->time_ns, 0);
        free(name);
    }
    ((gw_run_result *)cells)->time_ns = c->per_step ? gw_job_of(results)->step_ns : whole;
}

static void add_run(const gw_comparison *c, size_t run)
{
    const gw_results *results = c->runs[run].results;
    const gw_verdict_result *verdict = gw_result_row(results, GW_R_VERDICT, 0);
    const gw_efficiency_result *efficiency = gw_result_row(results, GW_R_EFFICIENCY, 0);
    gw_run_result *row = gw_result_add(c->results, GW_R_RUNS);
    row->name = gw_result_text(c->runs[run].name);
    row->path = gw_result_text(c->runs[run].path);
    row->ranks = gw_job_of(results)->size;
    row->steps = gw_job_of(results)->steps;
    row->parallel = efficiency->parallel;
    row->verdict = gw_result_text(verdict->kind);
    if (gw_run_compares(c, run))
        fill_times(c, run, (gw_cell *)row);
}

/* By how a rank's compute falls: with the power -1 of the ranks if they share one problem, and not
 * at all if each brings its own. */
static gw_study guess_study(const gw_comparison *c)
{
    const gw_run_result *first = gw_result_row(c->results, GW_R_RUNS, 0),
                        *last = gw_result_row(c->results, GW_R_RUNS, gw_last_compared(c));
    if (first->ranks == last->ranks)
        return GW_STUDY_VERSIONS;
    double fall = log(gw_ratio(first->compute_ns, last->compute_ns)) /
                  log(gw_ratio(last->ranks, first->ranks));
    return fall >= gw_policy.strong_scaling ? GW_STUDY_STRONG : GW_STUDY_WEAK;
}

static void add_gains(const gw_comparison *c)
{
    const gw_run_result *first = gw_result_row(c->results, GW_R_RUNS, 0);
    for (size_t run = 0; run < c->count; run++) {
        gw_run_result *row = gw_result_row(c->results, GW_R_RUNS, run);
        double quicker = first->time_ns == GW_NULL ? NAN : gw_ratio(first->time_ns, row->time_ns);
        double more_ranks = gw_ratio(row->ranks, first->ranks);
        row->speedup = c->study == GW_STUDY_WEAK ? quicker * more_ranks : quicker;
        row->efficiency = gw_is_scaling(c) ? row->speedup / more_ranks : NAN;
    }
}

static void list_run(gw_change_list *l, const gw_comparison *c, size_t number)
{
    const gw_results *run = c->runs[number].results;
    const gw_job_result *job = gw_job_of(run);
    const gw_run_result *totals = gw_result_row(c->results, GW_R_RUNS, number);
    double steady = c->per_step ? gw_ratio(job->steady_ns, job->step_ns) : 1;
    double steps = c->per_step ? gw_all_steps(run) : 1;
    gw_changes_add(l, "step", gw_copy_text(c->per_step ? "mean" : "whole run"), totals->time_ns, 1);

    for (size_t i = 0; i < gw_result_count(run, GW_R_KERNELS); i++) {
        const gw_kernel_result *row = gw_result_row(run, GW_R_KERNELS, i);
        if (row->name && !row->nccl)
            gw_changes_add(l, "kernel", gw_copy_text(row->name), row->max_ns, steps);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_OPERATIONS); i++)
        gw_changes_add_operation(l, gw_result_row(run, GW_R_OPERATIONS, i),
                                 steady * (double)job->recorded);
    for (size_t i = 0; i < gw_result_count(run, GW_R_LEDGER); i++) {
        const gw_ledger_result *row = gw_result_row(run, GW_R_LEDGER, i);
        if (row->account)
            gw_changes_add(l, "ledger", gw_copy_text(row->account), gw_account_time(c, number, row),
                           1);
    }
    for (size_t i = 0; i < gw_result_count(run, GW_R_RANKS); i++) {
        const gw_rank_result *row = gw_result_row(run, GW_R_RANKS, i);
        gw_changes_add(l, "excess", gw_format("rank %" PRId64, row->rank), row->excess_ns, steady);
    }
}

/* What differs between the first run and another. */
static void list_changes(const gw_comparison *c, size_t run)
{
    gw_change_list list = {0};
    list_run(&list, c, 0);
    list.side = 1;
    list_run(&list, c, run);
    gw_changes_tabulate(&list, &c->results->tables[GW_R_CHANGES]);
}

void gw_compare_runs(const gw_compared_run *runs, size_t count, gw_terms terms, gw_results *last)
{
    static const char *const kinds[] = {[GW_STUDY_BASELINE] = "baseline",
                                        [GW_STUDY_VERSIONS] = "versions",
                                        [GW_STUDY_STRONG] = "strong",
                                        [GW_STUDY_WEAK] = "weak"};
    gw_comparison c = {runs,
                       count,
                       terms.study,
                       .guessed = terms.study == GW_STUDY_ANY,
                       .same_work = terms.same_work,
                       .likeness = gw_allocate(count, sizeof *c.likeness),
                       .results = last};
    choose_basis(&c);
    for (size_t run = 0; run < count; run++)
        add_run(&c, run);
    c.study = c.guessed ? guess_study(&c) : terms.study;
    add_gains(&c);
    if (gw_last_compared(&c) > 0)
        list_changes(&c, gw_last_compared(&c));

    const gw_run_result *first = gw_result_row(last, GW_R_RUNS, 0),
                        *final = gw_result_row(last, GW_R_RUNS, count - 1);
    *(gw_comparison_result *)gw_result_row(last, GW_R_COMPARISON, 0) = (gw_comparison_result){
        .kind = gw_copy_text(kinds[c.study]),
        .basis = gw_last_compared(&c) ? gw_copy_text(c.per_step ? "step" : "whole") : NULL,
        .slowdown = gw_ratio(final->time_ns, first->time_ns) - 1,
        .text = gw_comparison_text(&c),
    };
    free(c.likeness);
}
