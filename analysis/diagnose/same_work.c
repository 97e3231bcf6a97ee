/* Tells a slowdown from a phase in which the program does something else. */
#include "analysis/diagnose/slowdown.h"
#include "base/units.h"

static bool agree(double a, double b, double share)
{
    return fmin(a, b) >= share * fmax(a, b);
}

static gw_side_traffic sum_traffic(const gw_side *side, const gw_side_traffic *like)
{
    gw_side_traffic sum = {0};
    GW_EACH (class, &side->traffic) {
        if (!like || (class->library == like->library && class->kind == like->kind)) {
            sum.count += class->count;
            sum.bytes += class->bytes;
        }
    }
    return sum;
}

/* A kind that is rare, as that of a checkpoint, may lie on one side by chance. */
static bool has_same_kinds(const gw_side *side, const gw_side *other, size_t ranks)
{
    int64_t all = sum_traffic(side, NULL).count;
    gw_map seen = {0};
    bool same = true;
    GW_EACH (class, &side->traffic) {
        if (!gw_set_add(&seen, (uint64_t) class->library << 8 | class->kind))
            continue;
        int64_t count = sum_traffic(side, class).count;
        bool is_regular = gw_ratio(count, all) >= gw_policy.telling_share ||
                          gw_ratio(count, side->steps * (int64_t)ranks) >= gw_policy.mostly;
        same &= !is_regular ||
                agree((double)count / side->units,
                      (double)sum_traffic(other, class).count / other->units, gw_policy.mostly);
    }
    gw_map_free(&seen);
    return same;
}

/* Without a window on each side, all that shows is how many calls go with a collective. */
static bool has_same_calls(const gw_slowdown *slowdown, size_t ranks)
{
    double calls[GW_SIDES] = {0}, collectives[GW_SIDES] = {0};
    for (size_t side = 0; side < GW_SIDES; side++) {
        for (const gw_growth *of = slowdown->growths[side]; of < slowdown->growths[side] + ranks;
             of++) {
            calls[side] += (double)gw_max(0, of->calls) / (double)ranks;
            collectives[side] += (double)gw_max(0, of->collectives) / (double)ranks;
        }
    }
    double expected = collectives[GW_BEFORE] * calls[GW_DURING] / calls[GW_BEFORE];
    return !(fabs(collectives[GW_DURING] - expected) > (gw_policy.more_work - 1) * expected + 2);
}

/* Whether some rank reads or writes far more than it did, as for a checkpoint. */
static bool moves_more_bytes(const gw_slowdown *slowdown, size_t ranks)
{
    for (size_t rank = 0; rank < ranks; rank++) {
        const int64_t *then = slowdown->growths[GW_BEFORE][rank].counters.of;
        const int64_t *now = slowdown->growths[GW_DURING][rank].counters.of;
        if ((gw_ratio(now[GW_COUNTER_IO_BYTES], now[GW_COUNTER_ELAPSED]) -
             gw_ratio(then[GW_COUNTER_IO_BYTES], then[GW_COUNTER_ELAPSED])) *
                GW_SECOND >=
            gw_policy.io_rate)
            return true;
    }
    return false;
}

bool gw_communicates_alike(gw_slowdown *slowdown, size_t ranks, gw_pace_source source)
{
    gw_side *before = &slowdown->sides[GW_BEFORE], *during = &slowdown->sides[GW_DURING];
    if (!gw_slowdown_is_seen(slowdown))
        return source == GW_BY_PROGRESS && !slowdown->period.recurs &&
               has_same_calls(slowdown, ranks) &&
               !(slowdown->period.recovered && moves_more_bytes(slowdown, ranks));
    gw_side_traffic then = sum_traffic(before, NULL), now = sum_traffic(during, NULL);
    before->units =
        before->steps ? (double)before->steps : (double)before->time / slowdown->period.usual;
    during->units =
        during->steps && before->steps
            ? (double)during->steps
            : before->units * gw_ratio(during->time, before->time) / gw_slowdown_factor(slowdown);
    if (then.count == 0 || now.count == 0)
        return then.count == now.count;
    /* Segments may take different things for a step, and then the operations are the measure. */
    double by_operations = before->units * gw_ratio(now.count, then.count);
    if (!during->steps || !before->steps ||
        !agree(during->units, by_operations, gw_policy.nearly_always)) {
        if (source == GW_BY_STEPS)
            return false;
        during->units = by_operations;
    }
    double slower = gw_ratio(during->time, before->time) * before->units / during->units;
    return slower > 1 && has_same_kinds(before, during, ranks) &&
           has_same_kinds(during, before, ranks) &&
           agree((double)then.bytes / before->units, (double)now.bytes / during->units,
                 gw_policy.mostly);
}

/* cuBLAS may choose other kernels for the same work, so new names count only with more launches. */
static bool works_more(const gw_slowdown *slowdown, size_t witness)
{
    const gw_side *sides = slowdown->sides;
    double launches[GW_SIDES] = {0}, blocks[GW_SIDES] = {0}, new_time = 0;
    for (size_t side = 0; side < GW_SIDES; side++) {
        GW_EACH (tally, &sides[side].profiles[witness].work.all) {
            if (tally->doing != GW_DOING_COMPUTE)
                continue;
            launches[side] += (double)tally->count / sides[side].units;
            blocks[side] += (double)tally->amount / sides[side].units;
            if (gw_tallies_get(&sides[GW_BEFORE].profiles[witness].work, tally->name).count == 0)
                new_time += (double)tally->time / sides[side].units;
        }
    }
    int64_t growth = gw_per_unit(&sides[GW_DURING], sides[GW_DURING].time) -
                     gw_per_unit(&sides[GW_BEFORE], sides[GW_BEFORE].time);
    int64_t rank = slowdown->witnesses.items[witness];
    int64_t in_kernels =
        gw_per_unit(&sides[GW_DURING], sides[GW_DURING].own[rank].on[GW_ON_KERNELS]) -
        gw_per_unit(&sides[GW_BEFORE], sides[GW_BEFORE].own[rank].on[GW_ON_KERNELS]);
    return launches[GW_DURING] > gw_policy.more_work * launches[GW_BEFORE] ||
           (in_kernels * 2 >= growth &&
            (blocks[GW_DURING] > gw_policy.more_work * blocks[GW_BEFORE] ||
             (launches[GW_DURING] > launches[GW_BEFORE] && new_time * 2 >= (double)growth)));
}

bool gw_has_more_work(const gw_slowdown *slowdown)
{
    bool all = gw_slowdown_is_seen(slowdown) && slowdown->sides[GW_DURING].has_gpu &&
               slowdown->witnesses.count;
    for (size_t witness = 0; all && witness < slowdown->witnesses.count; witness++)
        all = works_more(slowdown, witness);
    return all;
}
