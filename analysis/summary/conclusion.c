#include "analysis/summary/conclusion.h"

#include <string.h>

#include "analysis/diagnose/detectors.h"

gw_suspects gw_summary_suspects(const gw_summary *summary)
{
    size_t count = gw_sums_count(GW_SUMS(summary, rank));
    gw_own_times times = {gw_allocate(count, sizeof *times.ranks), count,
                          gw_summary_figures(summary).judged_time};
    int32_t *roles = gw_allocate(count, sizeof *roles);
    int32_t *replicas = gw_allocate(count, sizeof *replicas);
    gw_peers peers = {0};
    GW_EACH_SUM (row, summary, rank) {
        gw_rank_times *own = &times.ranks[row->key.rank];
        own->all = row->sum.own;
        memcpy(own->in_block, row->sum.own_in_block, sizeof own->in_block);
        roles[row->key.rank] = (int32_t)row->best.role;
        replicas[row->key.rank] = (int32_t)row->best.replica;
        peers.has_replicas = row->best.has_replicas;
    }
    peers.roles = gw_group_by(roles, count);
    peers.replicas = gw_group_by(replicas, count);
    gw_suspects suspects = times.judged_time ? gw_find_suspects(&times, &peers) : (gw_suspects){0};
    gw_peers_free(&peers);
    free(times.ranks);
    return suspects;
}

/* Segments may cut the same steps at different places, so the time of those at their edges can be
 * counted twice. The accounts must add up to the run all the same. */
static void fill_accounts(const gw_run_figures *figures, gw_stretch span, int64_t *accounts)
{
    int64_t rest = span.end - span.start, sum = 0;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        sum += account == GW_STARTUP ? 0 : figures->accounts[account];
    double scale = sum > rest ? gw_ratio(rest, sum) : 1;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        rest -= accounts[account] =
            account == GW_STARTUP ? 0 : (int64_t)((double)figures->accounts[account] * scale);
    accounts[GW_STARTUP] = rest;
}

/* From the end of start-up to the last kernel or operation, without what a pause disturbed. */
static int64_t recorded_time(const gw_summary *summary)
{
    int64_t start = GW_NULL, end = GW_NULL, disturbed = 0;
    GW_EACH_SUM (segment, summary, segment) {
        start = gw_known_or(start, segment->sum.judged.start);
        end = gw_max(end, gw_max(segment->sum.judged.end, segment->sum.last_activity));
        disturbed += start == GW_NULL ? 0 : segment->sum.figures.disturbed_time;
    }
    return end - start - disturbed;
}

static void add_costs(const gw_cost_sum *cost, gw_diagnosis *whole)
{
    whole->even_gain = gw_gain_of_saving(whole, cost->sum.saved_by_evenness);
    whole->free_transfers = gw_gain_of_saving(whole, cost->sum.saved_by_free_transfers);
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        whole->speedups[account] = gw_gain_of_saving(whole, cost->sum.saved[account]).speedup;
    whole->observed.wait = cost->sum.wait;
    whole->culprits.fixed.wait = cost->sum.wait_if_fixed;
    whole->even.wait = cost->sum.wait_if_even;
    whole->slow_steps = (size_t)cost->sum.slow_steps;
}

static void add_late_ending(const gw_summary *summary, gw_diagnosis *whole)
{
    size_t last = gw_sums_count(GW_SUMS(summary, segment)) - 1;
    if (gw_ending_is_late(GW_SUM_ROWS(summary, segment)[last].sum.late_ending, whole->judged_time))
        gw_add_finding(whole, (gw_finding){GW_FOUND_AFTER_STEPS, GW_UNKNOWN_GAIN,
                                           .identity = gw_finding_identity(GW_FOUND_AFTER_STEPS, 0),
                                           .segment = last});
}

void gw_conclude(const gw_summary *summary, const gw_suspects *suspects, const gw_evidence *typical,
                 const gw_diagnosis *of_typical, gw_stretch span, gw_diagnosis *whole)
{
    size_t ranks = typical->model->ranks.count;
    gw_run_figures figures = gw_summary_figures(summary);
    gw_steps steps = {.judged_count = (size_t)figures.judged_count,
                      .judged_time = gw_min(figures.judged_time, span.end - span.start),
                      .unjudged = figures.unjudged};
    gw_ledger ledger = {
        .mean = {.unmatched = figures.unmatched, .unknown_mpi = figures.unknown_mpi}};
    fill_accounts(&figures, span, ledger.mean.accounts);
    gw_evidence e = {
        .model = typical->model, .steps = &steps, .ledger = &ledger, .peers = typical->peers};

    gw_begin_diagnosis(&e, whole, of_typical->judged ? GW_NO_DOUBT : of_typical->doubt);
    whole->culprits.is_culprit = gw_allocate(ranks, sizeof(bool));
    whole->next_culprits.is_culprit = gw_allocate(ranks, sizeof(bool));
    GW_EACH_SUM (rank, summary, rank)
        whole->ranks[rank->key.rank].excess = rank->sum.excess;
    if (whole->judged) {
        GW_EACH_SUM (cost, summary, cost)
            add_costs(cost, whole);
        gw_conclude_findings(summary, suspects, whole);
        add_late_ending(summary, whole);
        /* A pause between two segments disturbs no step of either. */
        int64_t recorded = gw_min(recorded_time(summary),
                                  span.end - span.start - figures.accounts[GW_NOT_RECORDED]);
        gw_decide(&e, whole, gw_max(steps.judged_time, recorded));
    }
    gw_share_blame(&e, whole, (gw_waiting){figures.wait, figures.steady_wait, figures.unresolved});
}
