/* Matches the kernels in which ranks meet without NCCL. Nothing says who takes part, so ranks are
 * grouped by their launches ending together. Two groups that only keep step are then one, which
 * does no harm: neither is ever seen to wait for the other for long. */
#include "analysis/model/model.h"
#include "analysis/policy.h"
#include "base/search.h"

enum {
    COMPARED = 64 /* launches, spread over the run, decide whether two ranks are of one group */
};

/* One rank's launches of one kernel, in order of end. */
typedef struct {
    int32_t name, rank;
    gw_stretches times;
    gw_numbers measured; /* the places of those whose times are no estimates */
    GW_VEC(int32_t) parts;
} series;

/* The launch that ran at the same time and ended nearest to this one, or GW_NONE. */
static int64_t counterpart(const gw_stretches *others, gw_stretch launch)
{
    size_t after = gw_stretches_find(others, launch.end);
    int64_t best = GW_NONE;
    for (size_t i = after ? after - 1 : 0; i <= after && i < others->count; i++) {
        const gw_stretch *other = &others->items[i];
        bool overlaps = gw_max(other->start, launch.start) <
                        gw_min(other->end, launch.end) + gw_policy.queue_gap;
        if (overlaps && (best == GW_NONE || llabs(other->end - launch.end) <
                                                llabs(others->items[best].end - launch.end)))
            best = (int64_t)i;
    }
    return best;
}

static bool end_together(gw_stretch a, gw_stretch b)
{
    int64_t longer = gw_max(a.end - a.start, b.end - b.start);
    return llabs(a.end - b.end) <= gw_policy.queue_gap + gw_scale(longer, gw_policy.ends_together);
}

bool gw_launches_meet(const gw_stretches *a, const gw_stretches *b)
{
    int64_t apart = 0, together = 0, seen = 0;
    GW_EACH (launch, a) {
        int64_t at = counterpart(b, *launch);
        if (at == GW_NONE)
            continue;
        seen++;
        gw_stretch other = b->items[at];
        int64_t starts = llabs(launch->start - other.start);
        if (starts <= gw_policy.stamp_error)
            continue;
        apart++;
        together += llabs(launch->end - other.end) < gw_scale(starts, gw_policy.ends_together) &&
                    counterpart(a, other) == launch - a->items;
    }
    return together >= gw_policy.fewest_meetings &&
           gw_ratio(together, apart) >= gw_policy.nearly_always &&
           gw_ratio(seen, (int64_t)a->count) >= gw_policy.nearly_always;
}

static bool are_of_one_group(const series *a, const series *b)
{
    size_t compared = a->measured.count < COMPARED ? a->measured.count : COMPARED, missed = 0;
    size_t allowed = (size_t)((double)compared * (1 - gw_policy.mostly));
    for (size_t i = 0; i < compared && missed <= allowed; i++) {
        gw_stretch launch = a->times.items[a->measured.items[i * a->measured.count / compared]];
        int64_t at = counterpart(&b->times, launch);
        missed += at == GW_NONE || !end_together(launch, b->times.items[at]);
    }
    return missed <= allowed;
}

static void join(gw_model *model, const series *founder, const series *member)
{
    int64_t taken = GW_NONE;
    for (size_t i = 0; i < member->times.count; i++) {
        int64_t at = counterpart(&founder->times, member->times.items[i]);
        if (at <= taken)
            continue;
        taken = at;
        gw_part *first = &model->parts.items[founder->parts.items[at]];
        if (first->match == GW_NONE)
            first->match = (int32_t)model->match_count++;
        model->parts.items[member->parts.items[i]].match = first->match;
    }
}

static int compare_parts(const void *left, const void *right, void *context)
{
    const gw_model *model = context;
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const gw_interval *x = gw_interval_of(model, a), *y = gw_interval_of(model, b);
    int order = gw_compare(model->parts.items[a].algorithm, model->parts.items[b].algorithm);
    order = order ? order : gw_compare(x->rank, y->rank);
    return order ? order : x->end != y->end ? gw_compare(x->end, y->end) : gw_compare(a, b);
}

void gw_match_own_kernels(gw_model *model)
{
    GW_VEC(int32_t) parts = {0};
    GW_EACH (part, &model->parts) {
        model->match_count = (size_t)gw_max((int64_t)model->match_count, part->match + 1);
        if (gw_is_own_collective(&model->intervals.items[part->interval], part))
            gw_push(&parts, (int32_t)(part - model->parts.items));
    }
    if (parts.count)
        qsort_r(parts.items, parts.count, sizeof *parts.items, compare_parts, model);

    GW_VEC(series) all = {0};
    GW_EACH (part, &parts) {
        const gw_interval *interval = gw_interval_of(model, *part);
        int32_t name = model->parts.items[*part].algorithm;
        if (all.count == 0 || all.items[all.count - 1].name != name ||
            all.items[all.count - 1].rank != interval->rank)
            gw_push(&all, {.name = name, .rank = interval->rank});
        series *own = &all.items[all.count - 1];
        if (!model->tasks.items[interval->task].is_estimated)
            gw_push(&own->measured, (int64_t)own->times.count);
        gw_push(&own->times, {interval->start, interval->end});
        gw_push(&own->parts, *part);
    }
    GW_VEC(const series *) founders = {0};
    GW_EACH (member, &all) {
        if (member > all.items && member[-1].name != member->name)
            founders.count = 0;
        size_t at = founders.count; /* a group's ranks are mostly neighbours, so the last first */
        while (at > 0 && !are_of_one_group(member, founders.items[at - 1]))
            at--;
        if (at > 0)
            join(model, founders.items[at - 1], member);
        else
            gw_push(&founders, member);
    }
    GW_EACH (member, &all) {
        free(member->times.items);
        free(member->measured.items);
        free(member->parts.items);
    }
    free(founders.items);
    free(all.items);
    free(parts.items);
}
