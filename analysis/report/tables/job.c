/* The figures of the run as a whole. */
#include "analysis/report/places.h"
#include "analysis/report/tables/tables.h"

static bool has_gpu(const gw_summary *summary)
{
    GW_EACH_SUM (rank, summary, rank)
        if (rank->sum.totals.kernels > 0)
            return true;
    return false;
}

static double imbalance_of(const gw_summary *summary)
{
    bool gpu = has_gpu(summary);
    int64_t most = 0, sum = 0, count = 0;
    GW_EACH_SUM (rank, summary, rank) {
        const gw_totals *totals = &rank->sum.totals;
        if ((gpu ? totals->gpu_events : totals->mpi_calls) == 0)
            continue;
        int64_t useful = gpu ? totals->compute : totals->outside_mpi;
        most = gw_max(most, useful);
        sum += useful;
        count++;
    }
    return gw_ratio(most, sum) * (double)count - 1;
}

static double recorded_share(const gw_input *input)
{
    double paused = 0, all = 0;
    for (size_t rank = 0; rank < input->ranks.count; rank++) {
        const gw_process_row *process = gw_input_process(input, rank);
        int64_t from = gw_max(process->started, input->start);
        int64_t to = gw_max(from, gw_min(process->last_seen, input->end));
        paused += (double)gw_stretches_overlap(&input->pauses[rank], from, to);
        all += (double)(to - from);
    }
    return all > 0 ? 1 - paused / all : 1;
}

static double estimated_share(const gw_summary *summary)
{
    int64_t estimated = 0, all = 0;
    GW_EACH_SUM (rank, summary, rank) {
        estimated += rank->sum.totals.estimated_events;
        all += rank->sum.totals.gpu_events;
    }
    return gw_ratio(estimated, all);
}

static void describe_steps(const gw_analysis *a, gw_job_result *job)
{
    static const char *const sources[] = {[GW_STEPS_NONE] = "none",
                                          [GW_STEPS_PATTERN] = "pattern",
                                          [GW_STEPS_RANGES] = "ranges",
                                          [GW_STEPS_ASKED] = "step_at"};
    gw_run_figures figures = gw_summary_figures(a->summary);
    job->steps = figures.step_count ? figures.step_count : GW_NULL;
    job->step_ns = figures.step_count ? figures.step_time / figures.step_count : GW_NULL;
    if (gw_rests_on_traced_replays(figures))
        job->step_ns = figures.unjudged.whole.time / figures.unjudged.whole.count;
    job->step_ns = a->history->step_time ? a->history->step_time : job->step_ns;
    job->step_source = gw_copy_text(sources[a->steps.source]);
    job->step_name = gw_result_text(a->steps.name);
    if (a->steps.loop.function)
        job->step_function = gw_name_place(&(gw_place){.function = a->steps.loop.function}, false);
    job->step_inner_rounds = a->steps.loop.inner_rounds > 1 ? a->steps.loop.inner_rounds : GW_NULL;
    gw_stretch before = {gw_analysed(&a->input).start, GW_NULL};
    GW_EACH_SUM (segment, a->summary, segment)
        before.end = gw_known_or(before.end, segment->sum.judged.start);
    job->startup_ns =
        before.end - before.start - gw_stretches_overlap(a->input.pauses, before.start, before.end);
    job->steady_ns = a->whole->judged_time;
    job->judged_share = a->whole->judged_share;
    job->balance_speedup = a->whole->even_gain.speedup;
    job->communication_speedup = a->whole->free_transfers.speedup;
}

static void describe_job(const gw_analysis *a, gw_job_result *job)
{
    const gw_input *input = &a->input;
    gw_numbers ranks = {0};
    job->size = job->incomplete = a->model.size;
    GW_EACH (rank, &input->ranks) {
        if (gw_input_repeats_number(input, (size_t)(rank - input->ranks.items)))
            continue;
        gw_push(&ranks, rank - input->ranks.items);
        job->incomplete -= rank->complete == 1;
    }
    job->recorded = (int64_t)ranks.count;
    job->hosts = gw_count_hosts(&a->model, &ranks);
    free(ranks.items);
    job->program = gw_cell_text(a, gw_input_process(input, 0)->program);
    job->start = input->start;
    job->duration_ns = input->end - input->start;
    job->recorded_share = recorded_share(input);
    job->estimated_share = estimated_share(a->summary);
    job->imbalance = imbalance_of(a->summary);
    job->analysis_version = GW_ANALYSIS_VERSION;
}

static void list_accounts(const gw_analysis *a)
{
#define NAMES(constant, name, words) {name, words},
    static const char *const names[][2] = {GW_ACCOUNTS(NAMES)};
    const int64_t *times = a->whole->accounts;
    int64_t whole = gw_analysed(&a->input).end - gw_analysed(&a->input).start;
    int64_t steady = whole - times[GW_STARTUP] - times[GW_NOT_RECORDED];
    bool stands = a->hang.kind != GW_HANG_NONE;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        *(gw_ledger_result *)gw_result_add(a->results, GW_R_LEDGER) = (gw_ledger_result){
            .account = gw_copy_text(names[account][0]),
            .meaning = gw_copy_text(stands && account == GW_STARTUP ? "start-up, and standing still"
                                                                    : names[account][1]),
            .time_ns = times[account],
            .share = gw_ratio(times[account], whole),
            .steady_share = account < GW_STARTUP ? gw_ratio(times[account], steady) : NAN,
            .speedup = stands ? NAN : a->whole->speedups[account],
        };
}

static void describe_waiting(const gw_analysis *a, gw_waiting_result *waiting)
{
    const gw_diagnosis *d = a->whole;
    *waiting = (gw_waiting_result){
        .total_ns = d->total_wait,
        .startup_ns = d->startup_wait,
        .blame_ns = d->blame,
        .structural_ns = d->structural,
        .unresolved_ns = d->unresolved,
        .steady_share = gw_ratio(d->total_wait - d->startup_wait, a->whole->judged_time) /
                        (double)a->model.ranks.count};
}

/* Useful time is compute, or without a GPU all of a rank's own work. */
static void describe_efficiency(const gw_analysis *a, gw_efficiency_result *row)
{
    int64_t time = a->whole->judged_time, sum = 0, count = 0, most_useful = 0, most_own = 0;
    bool gpu = has_gpu(a->summary);
    GW_EACH_SUM (rank, a->summary, rank) {
        if (rank->best.role == GW_NONE)
            continue;
        int64_t own = gw_min(rank->sum.own + rank->sum.queued, time);
        int64_t useful = gpu && rank->sum.totals.compute == 0 ? 0 : gw_min(rank->sum.compute, own);
        sum += useful;
        count++;
        most_useful = gw_max(most_useful, useful);
        most_own = gw_max(most_own, own);
    }
    int64_t ideal = gw_max(most_own, time - a->whole->free_transfers.time);
    row->parallel = gw_ratio(sum, time) / (double)count;
    row->load_balance = gw_ratio(sum, most_useful) / (double)count;
    row->orchestration = gw_ratio(most_useful, most_own);
    row->communication = gw_ratio(most_own, time);
    row->serialisation = gw_ratio(most_own, ideal);
    row->transfer = gw_ratio(ideal, time);
}

static void list_clocks(const gw_analysis *a)
{
    const gw_input *input = &a->input;
    gw_numbers *users = gw_allocate(input->clocks.count, sizeof *users);
    GW_EACH (rank, &input->ranks)
        gw_push(&users[rank->clock], rank->rank);
    GW_EACH (clock, &input->clocks) {
        gw_numbers *ranks = &users[clock - input->clocks.items];
        *(gw_clock_result *)gw_result_add(a->results, GW_R_CLOCKS) = (gw_clock_result){
            .name = gw_cell_text(a, clock->name),
            .ranks = gw_result_ranks(ranks),
            .source = gw_result_text(gw_enum_name(&gw_clock_source_enum, clock->source)),
            .offset_ns = clock->offset,
            .below_ns = clock->below,
            .above_ns = clock->above,
            .evidence = clock->evidence,
            .outvoted = clock->outvoted,
        };
        free(ranks->items);
    }
    free(users);
}

gw_status gw_tabulate_job(const gw_analysis *a)
{
    gw_job_result *job = gw_result_row(a->results, GW_R_JOB, 0);
    describe_job(a, job);
    if (a->input.aligned)
        describe_waiting(a, gw_result_row(a->results, GW_R_WAITING, 0));
    if (a->whole->judged) {
        describe_steps(a, job);
        describe_efficiency(a, gw_result_row(a->results, GW_R_EFFICIENCY, 0));
    }
    list_accounts(a);
    list_clocks(a);
    return GW_OK;
}
