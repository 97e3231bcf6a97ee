/* Which ranks a slowdown comes from, and what it means for the verdict. */
#include "analysis/diagnose/slowdown.h"

enum {
    WHOLE_UNIT = 1000000 /* a former unit of work, where only shares of it are known */
};

static int64_t own_time_of(const gw_side *side, size_t rank)
{
    const int64_t *on = side->own[rank].on;
    return gw_per_unit(side, on[GW_ON_KERNELS] + on[GW_ON_COPIES] + on[GW_ON_HOST]);
}

/* What a host shows of the time that is a rank's own. */
typedef enum {
    OUTSIDE_MPI,
    KEPT_WAITING, /* for a core or a disk */
    OFF_ITS_CORE, /* for any reason */
} symptom;

static double share_of(const gw_growth *growth, symptom sign)
{
    const int64_t *of = growth->counters.of;
    if (sign == OUTSIDE_MPI)
        return 1 - gw_ratio(growth->in_mpi, growth->elapsed);
    return gw_ratio(sign == KEPT_WAITING ? of[GW_COUNTER_RUN_QUEUE] + of[GW_COUNTER_IO_WAIT]
                                         : of[GW_COUNTER_ELAPSED] - of[GW_COUNTER_CPU],
                    of[GW_COUNTER_ELAPSED]);
}

/* Takes over the list, which has each rank's own growth. `growth` is the job's. */
static gw_slowed judge_growths(gw_slowdown *slowdown, gw_suspect_list grown, int64_t growth)
{
    gw_order_suspects(&grown);
    size_t late = 0;
    while (late < grown.count && grown.items[late].lateness * 2 >= grown.items->lateness)
        late++;
    gw_slowed slowed = GW_SLOWED_UNKNOWN;
    if (grown.count && grown.items->lateness * 2 < growth)
        slowed = GW_SLOWED_BETWEEN;
    else if (grown.count && gw_ratio((int64_t)late, (int64_t)grown.count) > gw_policy.nearly_always)
        slowed = GW_SLOWED_ALL;
    else if (grown.count &&
             grown.items[(late + grown.count) / 2].lateness * 2 < grown.items[late - 1].lateness)
        slowed = GW_SLOWED_SOME;
    slowdown->ranks.count = slowdown->witnesses.count = 0;
    for (size_t i = 0; i < late && slowed == GW_SLOWED_SOME; i++)
        gw_push(&slowdown->ranks, grown.items[i].rank);
    size_t witnesses = grown.count < GW_WITNESSES ? grown.count : GW_WITNESSES;
    for (size_t i = 0; i < witnesses; i++)
        gw_push(&slowdown->witnesses,
                grown.items[i ? i * (grown.count - 1) / (witnesses - 1) : 0].rank);
    free(grown.items);
    return slowed;
}

static gw_slowed judge_hosts(gw_slowdown *slowdown, size_t ranks, symptom sign)
{
    gw_suspect_list grown = {0};
    double factor = gw_slowdown_factor(slowdown);
    for (size_t rank = 0; rank < ranks; rank++) {
        double growth = share_of(&slowdown->growths[GW_DURING][rank], sign) * factor -
                        share_of(&slowdown->growths[GW_BEFORE][rank], sign);
        if (!isnan(growth))
            gw_push(&grown, {(int64_t)rank, gw_scale(WHOLE_UNIT, growth)});
    }
    return judge_growths(slowdown, grown, gw_scale(WHOLE_UNIT, factor - 1));
}

static gw_slowed judge_sides(gw_slowdown *slowdown, size_t ranks)
{
    const gw_side *before = &slowdown->sides[GW_BEFORE], *during = &slowdown->sides[GW_DURING];
    gw_suspect_list grown = {0};
    for (size_t rank = 0; rank < ranks; rank++)
        if (own_time_of(before, rank) || own_time_of(during, rank))
            gw_push(&grown, {(int64_t)rank, own_time_of(during, rank) - own_time_of(before, rank)});
    return judge_growths(slowdown, grown,
                         gw_per_unit(during, during->time) - gw_per_unit(before, before->time));
}

void gw_find_slowed_ranks(gw_slowdown *slowdown, size_t ranks, bool has_gpus, bool has_nccl)
{
    bool is_seen = gw_slowdown_is_seen(slowdown);
    has_gpus |= slowdown->sides[GW_BEFORE].has_gpu;
    gw_slowed slowed =
        is_seen ? judge_sides(slowdown, ranks) : judge_hosts(slowdown, ranks, OUTSIDE_MPI);
    /* Ranks that wait for each other on their GPUs all spend more time outside MPI. */
    if (!is_seen && (slowed == GW_SLOWED_UNKNOWN || (has_gpus && slowed == GW_SLOWED_ALL) ||
                     (has_nccl && slowdown->ranks.count > 1)))
        slowed = judge_hosts(slowdown, ranks, KEPT_WAITING) == GW_SLOWED_SOME ? GW_SLOWED_SOME
                                                                              : GW_SLOWED_UNKNOWN;
    /* A rank may lose its core inside MPI. Where the others spin there, they wait for that one. */
    if (slowed == GW_SLOWED_BETWEEN && !has_gpus) {
        if (judge_hosts(slowdown, ranks, OFF_ITS_CORE) == GW_SLOWED_SOME)
            slowed = GW_SLOWED_SOME;
        else if (judge_hosts(slowdown, ranks, KEPT_WAITING) == GW_SLOWED_ALL)
            slowed = GW_SLOWED_ALL;
        else
            slowdown->ranks.count = 0;
        slowdown->is_inside_mpi = slowed != GW_SLOWED_BETWEEN;
    }
    slowdown->slowed = slowed;
}

static bool is_suspected(const gw_suspects *suspects, int64_t rank)
{
    for (size_t reading = 0; reading < GW_READINGS; reading++)
        GW_EACH (suspect, &suspects->readings[reading])
            if (suspect->rank == rank)
                return true;
    return false;
}

void gw_suspect_slowed_ranks(const gw_history *history, int64_t judged_time, gw_suspects *suspects)
{
    GW_EACH (slowdown, &history->slowdowns) {
        double share = gw_ratio(slowdown->period.lost, gw_history_time(&history->pace));
        if (slowdown->sides[GW_DURING].time == 0 || gw_speedup_of(share) < gw_policy.worth_listing)
            continue;
        GW_EACH (rank, &slowdown->ranks)
            if (!is_suspected(suspects, *rank))
                gw_push(&suspects->readings[0], {*rank, gw_scale(judged_time, share)});
    }
    gw_order_suspects(&suspects->readings[0]);
}

/* A slowdown that goes on is news, however little of the run it has had. But it gives way to a
 * verdict that gains nearly as much, which is then most likely its cause. */
static bool leads(const gw_history *history, const gw_slowdown *slowdown, const gw_diagnosis *whole)
{
    double gain = gw_slowdown_gain(history, slowdown);
    int64_t lost = 0;
    GW_EACH (each, &history->slowdowns)
        lost += each->period.lost;
    if (!whole->lead)
        return !slowdown->period.recovered ||
               gw_speedup_of(gw_ratio(lost, gw_history_time(&history->pace))) >=
                   gw_policy.balance_matters;
    double other = whole->verdict == GW_VERDICT_STRAGGLER ? whole->culprits.if_removed.speedup
                                                          : whole->lead->gain.speedup;
    return 1 - 1 / gain > 2 * (1 - 1 / other);
}

/* A job on busy hosts drifts from its windows' pace. That is too little to hide much. */
static int64_t time_near_windows(const gw_history *history)
{
    int64_t time = 0;
    GW_EACH (period, &history->pace.periods) {
        bool is_near = false;
        GW_EACH (group, &history->groups)
            is_near |= group->is_fair &&
                       fabs(log(period->pace / group->pace)) < log(gw_policy.overhead_matters);
        time += is_near ? gw_length(period->time) : 0;
    }
    return time;
}

/* They rest on the same replays as the verdict that the others have refuted. */
static void withdraw_claims(gw_history *history, gw_diagnosis *whole)
{
    GW_EACH (slowdown, &history->slowdowns)
        gw_slowdown_free(slowdown);
    history->slowdowns.count = whole->findings.count = 0;
    for (gw_account account = 0; account < GW_ACCOUNT_COUNT; account++)
        whole->speedups[account] = NAN;
}

void gw_judge_history(gw_history *history, gw_diagnosis *whole)
{
    if (history->groups.count && whole->judged) {
        whole->judged_share =
            fmin(1, gw_ratio(history->represented, gw_history_time(&history->pace)));
        if (whole->verdict == GW_VERDICT_BALANCED &&
            fmax(whole->judged_share,
                 gw_ratio(time_near_windows(history), gw_history_time(&history->pace))) <
                gw_policy.most_of_the_run) {
            whole->verdict = GW_VERDICT_UNKNOWN;
            whole->doubt = GW_DOUBT_BETWEEN_WINDOWS;
        }
    }
    if (whole->doubt == GW_DOUBT_ONLY_WHEN_TRACED)
        withdraw_claims(history, whole);
    GW_EACH (slowdown, &history->slowdowns)
        if (!history->lead && leads(history, slowdown, whole))
            history->lead = slowdown;
}
