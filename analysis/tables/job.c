/* The figures of the run as a whole. */
#include "analysis/tables/study.h"

static double imbalance_of(const gw_study *study)
{
    int64_t most = 0, sum = 0, count = 0;
    for (size_t rank = 0; rank < study->graph.rank_count; rank++) {
        const gw_totals *totals = &study->graph.lanes[rank].totals;
        if ((study->has_gpu ? totals->gpu_events : totals->mpi_calls) == 0)
            continue;
        int64_t useful = study->has_gpu ? totals->compute : totals->outside_mpi;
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

static void describe_steps(const gw_study *study, gw_job_result *job)
{
    static const char *const sources[] = {[GW_STEPS_NONE] = "none",
                                          [GW_STEPS_COLLECTIVES] = "collectives",
                                          [GW_STEPS_PATTERN] = "pattern",
                                          [GW_STEPS_RANGES] = "ranges"};
    const gw_judgement *j = &study->judgement;
    job->steps = (int64_t)j->steady_steps;
    job->step_source = gw_copy_text(sources[study->graph.step_source]);
    job->step_name = gw_result_text(study->graph.step_name);
    job->steady_ns = j->observed.time;
    job->step_ns = job->steady_ns / gw_max(1, job->steps);
    job->balance_speedup = gw_speedup(j, j->balanced.time);
    job->communication_speedup = gw_speedup(j, j->free_transfers.time);
    GW_EACH (step, &study->graph.steps)
        if (step->steady && job->startup_ns == GW_NULL)
            job->startup_ns = step[-1].end - study->input.start;
}

static void describe_job(const gw_study *study, gw_job_result *job)
{
    const gw_input *input = &study->input;
    gw_numbers ranks = {0};
    GW_EACH (rank, &input->ranks) {
        gw_push(&ranks, rank->rank);
        job->size = gw_max(job->size, rank->rank + 1);
    }
    GW_EACH (process, &input->processes)
        job->size = gw_max(job->size, process->size);
    job->incomplete = job->size;
    GW_EACH (rank, &input->ranks)
        job->incomplete -= rank->complete == 1;
    job->recorded = (int64_t)ranks.count;
    job->hosts = gw_study_count_hosts(study, ranks.items, ranks.count);
    free(ranks.items);
    job->program = gw_study_text(study, gw_input_process(input, 0)->program);
    job->start = input->start;
    job->duration_ns = input->end - input->start;
    job->recorded_share = recorded_share(input);
    job->imbalance = imbalance_of(study);
}

static void describe_waiting(const gw_study *study, gw_waiting_result *waiting)
{
    const gw_judgement *j = &study->judgement;
    *waiting = (gw_waiting_result){.total_ns = j->total_wait,
                                   .startup_ns = j->startup_wait,
                                   .blame_ns = j->blame,
                                   .structural_ns = j->structural,
                                   .unresolved_ns = j->unresolved,
                                   .steady_share = gw_ratio(j->observed.wait, j->observed.time) /
                                                   (double)study->graph.rank_count};
}

/* Useful time is compute, or without a GPU all of a rank's own work. */
static void describe_efficiency(const gw_study *study, gw_efficiency_result *row)
{
    const gw_graph *graph = &study->graph;
    int64_t time = study->judgement.observed.time;
    int64_t sum = 0, count = 0, most_useful = 0, most_own = 0;
    for (const gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
        if (!lane->stepping)
            continue;
        int64_t own = 0, compute = 0;
        GW_EACH (node, &lane->nodes) {
            if (gw_step_is_steady(graph, node->step)) {
                own += node->work;
                compute += node->compute;
            }
        }
        own = gw_min(own, time);
        int64_t useful = study->has_gpu ? gw_min(compute, own) : own;
        sum += useful;
        count++;
        most_useful = gw_max(most_useful, useful);
        most_own = gw_max(most_own, own);
    }
    int64_t ideal = gw_max(most_own, study->judgement.free_transfers.time);
    row->parallel = gw_ratio(sum, time) / (double)count;
    row->load_balance = gw_ratio(sum, most_useful) / (double)count;
    row->orchestration = gw_ratio(most_useful, most_own);
    row->communication = gw_ratio(most_own, time);
    row->serialisation = gw_ratio(most_own, ideal);
    row->transfer = gw_ratio(ideal, time);
}

static void list_clocks(gw_study *study)
{
    const gw_input *input = &study->input;
    gw_numbers *users = gw_allocate(input->clocks.count, sizeof *users);
    GW_EACH (rank, &input->ranks)
        gw_push(&users[rank->clock], rank->rank);
    GW_EACH (clock, &input->clocks) {
        gw_numbers *ranks = &users[clock - input->clocks.items];
        *(gw_clock_result *)gw_result_add(study->results, GW_R_CLOCKS) = (gw_clock_result){
            .name = gw_study_text(study, clock->name),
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

gw_status gw_tabulate_job(gw_study *study)
{
    gw_job_result *job = gw_result_row(study->results, GW_R_JOB, 0);
    describe_job(study, job);
    if (study->input.aligned)
        describe_waiting(study, gw_result_row(study->results, GW_R_WAITING, 0));
    if (gw_study_is_judged(study)) {
        describe_steps(study, job);
        describe_efficiency(study, gw_result_row(study->results, GW_R_EFFICIENCY, 0));
    }
    list_clocks(study);
    return GW_OK;
}
