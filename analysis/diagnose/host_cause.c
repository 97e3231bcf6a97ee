/* Explains time on a host: what was open then, and what the process's counters show. */
#include "analysis/diagnose/detectors.h"

void gw_ask_for_host_time(const gw_evidence *e, const bool *steps, bool pauses, gw_profile *profile)
{
    int64_t busy_until = GW_NULL;
    GW_EACH_TASK (task, e->model, &e->model->ranks.items[profile->rank]) {
        size_t step = (size_t)e->steps->of_task[task - e->model->tasks.items];
        bool hidden = pauses && busy_until >= task->issued;
        busy_until = gw_task_blocks(task) ? busy_until : gw_max(busy_until, task->end);
        if (gw_step_is_judged(e->steps, step) && (!steps || steps[step]) && !hidden)
            gw_stretches_add(&profile->on_host,
                             task->issued - (pauses ? task->pause : gw_task_host_time(task)),
                             task->issued);
    }
}

/* A range that is open nearly all the time, as a step's is, says nothing. */
int64_t gw_name_host_time(const gw_profile *profiles, size_t count, int64_t time, int64_t step_time)
{
    const gw_tally *best = NULL;
    int64_t *covered = gw_allocate(count, sizeof *covered);
    int64_t own = gw_stretches_overlap(&profiles->on_host, INT64_MIN, INT64_MAX);
    GW_EACH (opening, &profiles->openings.all) {
        for (size_t i = 1; i < count; i++)
            covered[i] = gw_tallies_get(&profiles[i].openings, opening->name).time;
        bool spans_steps =
            gw_ratio(opening->time, own) >= gw_policy.nearly_always &&
            gw_ratio(opening->amount / opening->count, step_time) >= gw_policy.nearly_always;
        if (!spans_steps && (!best || opening->amount < best->amount) &&
            (opening->time - gw_known_or(gw_median(covered + 1, count - 1), 0)) * 2 >= time)
            best = opening;
    }
    free(covered);
    return best ? gw_map_get(&profiles->opening_names, (uint64_t)best->name) : GW_NULL;
}

/* Heartbeats are far apart, so the counters are compared with the peers' over all judged steps. A
 * rank that waits in MPI or CUDA mostly spins; so a culprit computes if it is hardly ever off its
 * core, or uses that much more CPU time than its peers. */
gw_reason gw_judge_counters(const int64_t *own, const int64_t *usual, int64_t excess,
                            int64_t starved)
{
    int64_t half = excess / 2;
    int64_t asleep = own[GW_COUNTER_ELAPSED] - own[GW_COUNTER_CPU] - own[GW_COUNTER_RUN_QUEUE];
    if (own[GW_COUNTER_IO_WAIT] - usual[GW_COUNTER_IO_WAIT] >= half ||
        gw_ratio(own[GW_COUNTER_IO_BYTES] - usual[GW_COUNTER_IO_BYTES], excess) * 1e9 >=
            gw_policy.io_rate)
        return GW_REASON_IO;
    if (own[GW_COUNTER_RUN_QUEUE] - usual[GW_COUNTER_RUN_QUEUE] >= half || starved >= half)
        return GW_REASON_STARVED;
    int64_t unclear = gw_scale(own[GW_COUNTER_ELAPSED], gw_policy.counter_error);
    return asleep < gw_max(half, unclear) || own[GW_COUNTER_CPU] - usual[GW_COUNTER_CPU] >= half
               ? GW_REASON_COMPUTING
               : GW_REASON_ASLEEP;
}

bool gw_is_overhead(const gw_location *where)
{
    return gw_is_in(where, GW_THREAD_GC) || gw_is_in(where, GW_THREAD_GIL) ||
           gw_is_in(where, GW_IN_COMPILER) || gw_is_checkpoint(where);
}

/* Samples tell better than the counters what a line does. But a rank without a core is slow in
 * whatever it runs, and then only a line that its peers do not run is a cause. */
void gw_weigh_location(gw_cause *cause)
{
    const gw_location *where = &cause->where;
    if (cause->reason == GW_REASON_STOPPED ||
        (cause->reason == GW_REASON_STARVED && !where->only_here && !gw_is_overhead(where)))
        cause->where = (gw_location){0};
    else if (gw_is_in(where, GW_THREAD_GC))
        cause->reason = GW_REASON_GC;
    else if (gw_is_in(where, GW_THREAD_GIL))
        cause->reason = GW_REASON_GIL;
    else if (gw_is_in_files(where) || gw_is_checkpoint(where))
        cause->reason = GW_REASON_IO;
    else if (gw_is_in(where, GW_THREAD_ASLEEP))
        cause->reason = GW_REASON_ASLEEP;
    else if (gw_is_in(where, GW_THREAD_RUNNING) && cause->reason != GW_REASON_IO)
        cause->reason = GW_REASON_COMPUTING;
}

void gw_explain_host_time(const gw_evidence *e, const gw_profile *profiles, size_t count,
                          gw_cause *cause)
{
    const gw_rank *rank = &e->model->ranks.items[cause->rank];
    int64_t excess = (cause->time - cause->usual) * cause->late_steps, stopped = 0;
    cause->name = gw_name_host_time(profiles, count, excess,
                                    e->steps->judged_time / (int64_t)e->steps->judged_count);
    GW_EACH (stop, &rank->stopped)
        stopped += gw_stretches_overlap(&e->steps->judged, stop->start, stop->end);

    gw_counters *grown = gw_allocate(count, sizeof *grown), usual;
    int64_t *values = gw_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        grown[i] = gw_counters_during(&e->model->ranks.items[profiles[i].rank], &e->steps->judged);
    for (gw_counter counter = 0; counter < GW_COUNTER_COUNT; counter++) {
        for (size_t i = 1; i < count; i++)
            values[i - 1] = grown[i].of[counter];
        usual.of[counter] = gw_median(values, count - 1);
    }
    for (size_t i = 1; i < count; i++)
        values[i - 1] = e->ledger->ranks[profiles[i].rank].accounts[GW_HOST_NO_CORE];
    int64_t starved =
        e->ledger->ranks[cause->rank].accounts[GW_HOST_NO_CORE] - gw_median(values, count - 1);
    if (stopped * 2 >= excess)
        cause->reason = GW_REASON_STOPPED;
    else if (grown->of[GW_COUNTER_ELAPSED] > 0)
        cause->reason = gw_judge_counters(grown->of, usual.of, excess, starved);
    free(values);
    free(grown);
    cause->where = gw_locate_host_time(&(gw_compared){profiles, count, 1}, gw_max(1, excess));
    if (!cause->where.place && !cause->where.topics)
        cause->where = gw_locate_around(&(gw_compared){profiles, count, 1},
                                        gw_ratio(excess, e->steps->judged_time));
    gw_weigh_location(cause);

    /* Without a GPU, computing is the job's work: more of it and a slower core look the same. */
    bool may_be_work = cause->reason == GW_REASON_COMPUTING || cause->reason == GW_REASON_UNKNOWN;
    cause->remedy = may_be_work && !gw_rank_has_gpu(rank) && !gw_is_overhead(&cause->where)
                        ? GW_EITHER
                        : GW_REMOVE;
}
