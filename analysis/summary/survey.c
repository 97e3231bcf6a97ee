/* Sums up a segment as a whole, and each of its ranks. */
#include "analysis/summary/survey.h"

#include <string.h>

#include "analysis/diagnose/detectors.h"
#include "analysis/diagnose/hang.h"

static gw_lateness measure_lateness(const gw_evidence *e)
{
    size_t ranks = e->model->ranks.count, steps = e->steps->all.count;
    gw_lateness lateness = {gw_allocate(ranks * steps, sizeof(int64_t)), steps};
    bool *nobody = gw_allocate(ranks, sizeof *nobody);
    GW_EACH (group, &e->peers->replicas.all) {
        for (size_t step = 1; step < steps; step++) {
            if (!e->steps->all.items[step].judged)
                continue;
            int64_t usual = gw_usual_own_time(e, group, nobody, step, NULL);
            GW_EACH (rank, group)
                lateness.in_step[(size_t)*rank * steps + step] =
                    gw_own_in_step(e->ledger, *rank, step) - usual;
        }
    }
    free(nobody);
    return lateness;
}

/* A rank mostly waits for the same few others, so a small table in front spares the summary. */
static void add_waits(gw_summary *summary, const gw_evidence *e, gw_rank_sum *row)
{
    const gw_model *model = e->model;
    gw_blocker_sum recent[8] = {0};
    GW_EACH_INTERVAL (interval, model, &model->ranks.items[row->key.rank]) {
        if (gw_segment_owns(model->segment, interval->start)) {
            row->sum.wait += interval->selected ? interval->counted : 0;
            row->sum.intervals++;
            row->sum.matched += interval->matched;
        }
        if (interval->counted == 0 || !gw_interval_is_judged(e->steps, interval))
            continue;
        int32_t blocker = gw_late_rank(model, interval);
        gw_blocker_sum *slot = &recent[(uint32_t)blocker % GW_COUNT_OF(recent)];
        if (slot->sum.wait && slot->key.blocker != blocker)
            gw_sums_add(GW_SUMS(summary, blocker), slot);
        *slot = (gw_blocker_sum){.key = {row->key.rank, blocker},
                                 .sum.wait = interval->counted +
                                             (slot->key.blocker == blocker ? slot->sum.wait : 0)};
    }
    for (size_t i = 0; i < GW_COUNT_OF(recent); i++)
        if (recent[i].sum.wait)
            gw_sums_add(GW_SUMS(summary, blocker), &recent[i]);
}

static void add_ranks(gw_summary *summary, const gw_evidence *e, const gw_lateness *lateness,
                      gw_segment_sum *segment)
{
    gw_own_times own = gw_list_own_times(e->model, e->steps, e->ledger);
    for (size_t rank = 0; rank < e->model->ranks.count; rank++) {
        const gw_rank *of = &e->model->ranks.items[rank];
        const gw_rank_ledger *ledger = &e->ledger->ranks[rank];
        gw_rank_sum row = {
            .key.rank = (int64_t)rank,
            .sum = {of->totals, .own = ledger->own, .queued = ledger->accounts[GW_QUEUED],
                    .compute = ledger->accounts[GW_COMPUTE]},
            .best = {e->steps->judged_time, segment->key.index, e->peers->roles.of_rank[rank],
                     e->peers->replicas.of_rank[rank], e->peers->has_replicas}};
        if (e->steps->judged_count == 0)
            row.sum.own = row.sum.queued = row.sum.compute = 0;
        memcpy(row.sum.own_in_block, own.ranks[rank].in_block, sizeof row.sum.own_in_block);
        int64_t late = 0;
        for (size_t step = 0; step < lateness->steps; step++) {
            late += gw_lateness_in(lateness, rank, step);
            row.sum.excess += gw_max(0, gw_lateness_in(lateness, rank, step));
        }
        if (late > segment->sum.lateness) {
            segment->sum.lateness = late;
            segment->sum.latest_rank = (int64_t)rank;
        }
        add_waits(summary, e, &row);
        gw_sums_add(GW_SUMS(summary, rank), &row);
        GW_EACH (kernel, &of->kernels.all)
            gw_add_sum(summary, kernel, .key = {kernel->name, (int64_t)rank},
                       .sum = {kernel->count, kernel->time, kernel->estimated},
                       .best.communicates = kernel->doing == GW_DOING_NCCL);
    }
    free(own.ranks);
}

static gw_run_figures measure_figures(const gw_evidence *e)
{
    const gw_steps *steps = e->steps;
    const gw_rank_ledger *mean = &e->ledger->mean;
    gw_waiting waiting = gw_sum_waits(e);
    gw_run_figures figures = {.judged_time = steps->judged_time,
                              .judged_count = (int64_t)steps->judged_count,
                              .unjudged = steps->unjudged,
                              .wait = waiting.total,
                              .steady_wait = waiting.steady,
                              .unresolved = waiting.unresolved};
    for (size_t step = 1; step < steps->all.count; step++) {
        const gw_step *it = &steps->all.items[step];
        if (it->judged && !it->is_stretch) {
            figures.step_count++;
            figures.step_time += gw_step_time(steps, step);
        }
        figures.disturbed_time += it->disturbed ? gw_step_time(steps, step) : 0;
    }
    if (steps->judged_count || !e->model->aligned) {
        memcpy(figures.accounts, mean->accounts, sizeof figures.accounts);
        figures.unmatched = mean->unmatched;
        figures.unknown_mpi = mean->unknown_mpi;
    }
    figures.accounts[GW_NOT_RECORDED] = mean->accounts[GW_NOT_RECORDED];
    return figures;
}

static void add_progress(gw_summary *summary, const gw_evidence *e, gw_segment_sum *segment)
{
    gw_hang hang = gw_measure_progress(e->model, e->steps);
    segment->sum.patience = hang.patience;
    segment->sum.moment = hang.moment;
    for (size_t rank = 0; rank < hang.rank_count; rank++)
        gw_add_sum(summary, progress, .key.rank = (int64_t)rank,
                   .best.time = hang.ranks[rank].progress);
    gw_hang_free(&hang);
}

void gw_survey(gw_summary *summary, const gw_evidence *e, const gw_diagnosis *d,
               const gw_numbers *bins)
{
    const gw_stretches *judged = &e->steps->judged;
    const gw_interval *ending = gw_wait_after_steps(e);
    gw_lateness lateness = d ? (gw_lateness){0} : measure_lateness(e);
    gw_segment_sum segment = {.key.index = (int64_t)e->model->segment.index,
                              .sum = {measure_figures(e), gw_survey_steps(summary, e, d, &lateness),
                                      .judged = {GW_NULL, GW_NULL}, e->steps->last_activity,
                                      .latest_rank = GW_NONE,
                                      .late_ending = ending ? ending->wait : 0,
                                      .disagrees = gw_first_disagreement(e->model) != GW_NONE}};
    if (judged->count)
        segment.sum.judged =
            (gw_stretch){judged->items->start, judged->items[judged->count - 1].end};
    add_ranks(summary, e, &lateness, &segment);
    add_progress(summary, e, &segment);
    gw_sums_add(GW_SUMS(summary, segment), &segment);
    gw_survey_heat(summary, e, d, &lateness, bins);
    gw_survey_traffic(summary, e);
    gw_survey_files(summary, e);
    free(lateness.in_step);
}
