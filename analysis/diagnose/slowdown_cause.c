/* What the rank that slowed most spends its time on, and what its GPU and the ports did then. */
#include "analysis/diagnose/detectors.h"
#include "analysis/diagnose/slowdown.h"

static void scale_times(gw_path_times *times, double factor)
{
    GW_EACH (item, &times->all)
        item->time = gw_scale(item->time, factor);
}

/* Both sides' counters, for as much work as was done during the slowdown. */
static gw_reason judge_host(const gw_slowdown *slowdown)
{
    gw_counters own = slowdown->growths[GW_DURING][slowdown->cause.rank].counters;
    gw_counters usual = slowdown->growths[GW_BEFORE][slowdown->cause.rank].counters;
    double scale = gw_ratio(own.of[GW_COUNTER_ELAPSED], usual.of[GW_COUNTER_ELAPSED]) /
                   gw_slowdown_factor(slowdown);
    if (!(scale > 0))
        return GW_REASON_UNKNOWN;
    for (gw_counter c = 0; c < GW_COUNTER_COUNT; c++)
        usual.of[c] = gw_scale(usual.of[c], scale);
    return gw_judge_counters(own.of, usual.of,
                             own.of[GW_COUNTER_ELAPSED] - usual.of[GW_COUNTER_ELAPSED], 0);
}

static void explain_host(const gw_slowdown *slowdown, const gw_compared *compared, gw_cause *cause)
{
    const gw_side *during = &slowdown->sides[GW_DURING];
    cause->reason = judge_host(slowdown);
    cause->where = gw_locate_host_time(
        compared, gw_max(1, gw_scale(cause->time - cause->usual, during->units)));
    /* A process that is stopped is off its core in whatever it runs. */
    if (cause->reason == GW_REASON_ASLEEP && gw_is_in(&cause->where, GW_THREAD_RUNNING) &&
        !cause->where.only_here)
        cause->reason = GW_REASON_STOPPED;
    gw_weigh_location(cause);
}

/* A kernel is named if it holds most of the growth, and the others have not grown like it. */
static void explain_work(const gw_slowdown *slowdown, const gw_compared *compared, gw_cause *cause)
{
    const gw_side *before = &slowdown->sides[GW_BEFORE], *during = &slowdown->sides[GW_DURING];
    gw_doing doing = cause->resource == GW_ON_COPIES ? GW_DOING_COPY : GW_DOING_COMPUTE;
    int64_t name = GW_NULL, time = 0, usual = 0, growth = cause->time - cause->usual;
    GW_EACH (tally, &during->profiles->work.all) {
        int64_t now = gw_per_unit(during, tally->time);
        int64_t then =
            gw_per_unit(before, gw_tallies_get(&before->profiles->work, tally->name).time);
        if (tally->doing == doing && now - then > time - usual) {
            name = tally->name;
            time = now;
            usual = then;
        }
    }
    if ((time - usual) * 2 <= growth ||
        gw_ratio(growth - (time - usual), cause->usual - usual) * 2 > gw_ratio(time - usual, usual))
        return;
    cause->name = name;
    cause->time = time;
    cause->usual = usual;
    cause->where = gw_locate_work(compared, doing, name, gw_scale(time - usual, during->units));
}

/* A fault adds to what a rank runs, and a phase replaces it. `both` has the past first. */
static bool has_left_its_code(const gw_slowdown *slowdown, const gw_profile *both)
{
    const gw_side *before = &slowdown->sides[GW_BEFORE], *during = &slowdown->sides[GW_DURING];
    if (!before->has_gpu) {
        int64_t own =
            gw_scale(before->own[both->rank].on[GW_ON_HOST], during->units / before->units);
        return gw_locate_host_time(&(gw_compared){both, 2, 1}, gw_max(1, own)).only_here;
    }
    int64_t balance = 0;
    GW_EACH (tally, &both->work.all)
        balance += gw_tallies_get(&both[1].work, tally->name).count ? -tally->time : tally->time;
    return balance > 0;
}

static void explain_by_sides(gw_slowdown *slowdown, gw_cause *cause)
{
    gw_side *before = &slowdown->sides[GW_BEFORE], *during = &slowdown->sides[GW_DURING];
    for (gw_resource r = 0; r < GW_RESOURCE_COUNT; r++) {
        int64_t time = gw_per_unit(during, during->own[cause->rank].on[r]);
        int64_t usual = gw_per_unit(before, before->own[cause->rank].on[r]);
        if (time - usual > cause->time - cause->usual) {
            cause->resource = r;
            cause->time = time;
            cause->usual = usual;
        }
    }
    gw_path_profile *past = &before->profiles->paths;
    scale_times(&past->host, during->units / before->units);
    scale_times(&past->beside, during->units / before->units);
    scale_times(&past->gpu, during->units / before->units);
    const gw_profile both[] = {*during->profiles, *before->profiles, *during->profiles};
    slowdown->runs_other_code =
        slowdown->slowed == GW_SLOWED_ALL && has_left_its_code(slowdown, both + 1);
    (cause->resource == GW_ON_HOST ? explain_host
                                   : explain_work)(slowdown, &(gw_compared){both, 2, 1}, cause);
}

void gw_explain_slowdown(gw_slowdown *slowdown)
{
    gw_cause *cause = &slowdown->cause;
    const gw_gpu_clock *clocks = slowdown->clocks;
    *cause = (gw_cause){slowdown->witnesses.count ? (int32_t)*slowdown->witnesses.items : GW_NONE,
                        GW_ON_HOST, .name = GW_NULL};
    if (cause->rank == GW_NONE || slowdown->slowed == GW_SLOWED_BETWEEN)
        return;
    if (slowdown->is_inside_mpi) {
        gw_reason reason = judge_host(slowdown);
        cause->reason =
            reason == GW_REASON_STARVED || reason == GW_REASON_IO ? reason : GW_REASON_STOPPED;
    } else if (!gw_slowdown_is_seen(slowdown)) {
        /* A host that spins for its GPU looks as if it computed, and one that blocks, asleep. */
        gw_reason reason =
            slowdown->slowed == GW_SLOWED_UNKNOWN ? GW_REASON_UNKNOWN : judge_host(slowdown);
        cause->reason =
            reason == GW_REASON_STARVED || reason == GW_REASON_IO ? reason : GW_REASON_UNKNOWN;
    } else {
        explain_by_sides(slowdown, cause);
    }
    if ((cause->resource == GW_ON_KERNELS || !gw_slowdown_is_seen(slowdown)) &&
        clocks[GW_DURING].throttled >= gw_policy.throttled &&
        clocks[GW_DURING].mhz < gw_policy.slower_clock * clocks[GW_BEFORE].mhz) {
        cause->resource = GW_ON_KERNELS;
        cause->reason = GW_REASON_THROTTLED;
    }
}

static bool begins_at_onset(const gw_stretches *faults, const gw_slow_period *period)
{
    int64_t reach = gw_policy.lasting_fault;
    return faults->count && faults->items->end >= period->before.end - reach &&
           faults->items->start <= period->during.start + reach;
}

void gw_find_port_at_onset(gw_slowdown *slowdown, const gw_ports *ports)
{
    slowdown->port.port.name = GW_NULL;
    GW_EACH (port, ports) {
        const struct {
            gw_finding_kind kind;
            const gw_stretches *times;
        } faults[] = {{GW_FOUND_LINK_FLAP, &port->with_flaps},
                      {GW_FOUND_SLOW_PORT, &port->below_rate},
                      {GW_FOUND_PORT_ERRORS, &port->with_errors}};
        for (size_t i = 0; i < GW_COUNT_OF(faults) && slowdown->port.port.name == GW_NULL; i++)
            if (begins_at_onset(faults[i].times, &slowdown->period))
                slowdown->port = (gw_port_effect){faults[i].kind, .port = gw_port_figures(port)};
    }
}
