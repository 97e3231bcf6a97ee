/* Finds steps by a marker: a sort of operation that comes once in each. A marker survives steps
 * that differ, as when a neighbour list is rebuilt in every twentieth, where a period would not. */
#include "analysis/policy.h"
#include "analysis/steps/sequence.h"
#include "base/search.h"

enum {
    MOST_COUNTS = 64, /* markers are tried for this many of their counts, the largest */
    PER_COUNT = 3,
    SAMPLED_STEPS = 256,
    PARTS = 8,             /* of a run whose pace changes, each with a usual step of its own */
    LONGEST_SAMPLE = 4096, /* items of a step that are looked at */
};

/* How items are sorted. */
typedef enum {
    BY_KIND,
    BY_DETAIL,
    AFTER_LONG_WORK, /* by kind, and only those that follow long work */
} sorting;

typedef struct {
    sorting by;
    gw_numbers at;
} marker;

typedef GW_VEC(marker) markers;

typedef struct {
    bool holds;
    bool host_stops; /* in most of its steps */
    double alike;    /* the share of them that is */
    int64_t length;  /* of them all */
} rating;

static uint64_t kinds_in(const gw_sequence *sequence, int64_t after, int64_t last, bool *stops)
{
    uint64_t kinds = 0;
    for (int64_t i = after + 1; i <= gw_min(last, after + LONGEST_SAMPLE); i++) {
        uint64_t kind = sequence->items[i].kind;
        kinds |= kind ? UINT64_C(1) << kind % 64 : 0;
        *stops |= sequence->items[i].host_stops;
    }
    return kinds;
}

static bool in_one_window(const gw_sequence *sequence, const gw_numbers *at, size_t step)
{
    return sequence->items[at->items[step - 1]].window == sequence->items[at->items[step]].window;
}

/* The median of each of so many parts. A part with next to none of the work is a burst of set-up,
 * and gets none of its own. It reorders the lengths within each part. */
static void find_usual(gw_numbers *lengths, size_t parts, int64_t *usual)
{
    int64_t all = 0;
    GW_EACH (length, lengths)
        all += *length;
    int64_t least =
        parts > 1 ? gw_scale(all / (int64_t)lengths->count, 1 / gw_policy.step_spread) : GW_NULL;
    for (size_t part = 0; part < parts; part++) {
        size_t first = (part * lengths->count + parts - 1) / parts;
        size_t after = ((part + 1) * lengths->count + parts - 1) / parts;
        usual[part] = gw_max(least, gw_median(lengths->items + first, after - first));
    }
}

/* Steps are alike if most hold the same kinds of operation and about as much work as others in
 * their part of the run. `sums` has the work up to each item. */
static rating rate_in_parts(const gw_sequence *sequence, const int64_t *sums, const gw_numbers *at,
                            size_t parts)
{
    gw_numbers steps = {0}, lengths = {0};
    for (size_t step = 1; step < at->count; step++) {
        if (in_one_window(sequence, at, step)) {
            gw_push(&steps, (int64_t)step);
            gw_push(&lengths, sums[at->items[step]] - sums[at->items[step - 1]]);
        }
    }
    int64_t usual[PARTS], all = 0, covered = 0;
    parts = (int64_t)lengths.count >= PARTS * gw_policy.neighbours ? parts : 1;
    if (lengths.items)
        find_usual(&lengths, parts, usual);
    GW_EACH (length, &lengths) {
        all += *length;
        size_t part = (size_t)(length - lengths.items) * parts / lengths.count;
        covered += gw_min(*length, gw_scale(usual[part], gw_policy.step_spread));
    }
    gw_map votes = {0};
    int64_t sampled = gw_min(SAMPLED_STEPS, (int64_t)steps.count), alike = 0, stopping = 0;
    for (int64_t i = 0; i < sampled; i++) {
        /* Not at even distances, which could fall in with a longer period. */
        size_t from = (size_t)i * steps.count / (size_t)sampled;
        size_t room = (size_t)(i + 1) * steps.count / (size_t)sampled - from;
        size_t chosen = from + gw_hash_mix(0, (uint64_t)i) % room;
        const int64_t *last = &at->items[steps.items[chosen]];
        bool stops = false;
        uint64_t kinds = kinds_in(sequence, last[-1], *last, &stops);
        double length = gw_ratio(sums[*last] - sums[last[-1]], usual[chosen * parts / steps.count]);
        stopping += stops;
        if (length <= gw_policy.step_spread && length * gw_policy.step_spread >= 1)
            alike = gw_max(alike, gw_add_to_sum(&votes, kinds, 1));
    }
    bool paused = sequence->items[sequence->count - 1].window != sequence->items->window;
    rating result = {.holds = sampled >= gw_policy.fewest_steps - 1 &&
                              gw_ratio(alike, sampled) >= gw_policy.mostly &&
                              gw_ratio(covered, all) >= gw_policy.step_coverage &&
                              (paused || gw_ratio(all, sums[sequence->count - 1] - *sums) >=
                                             gw_policy.phase_share),
                     .host_stops = stopping * 2 > sampled,
                     .alike = gw_ratio(alike, sampled),
                     .length = all};
    gw_map_free(&votes);
    free(steps.items);
    free(lengths.items);
    return result;
}

/* A fault that begins half-way may make the steps many times as long. */
static rating rate(const gw_sequence *sequence, const int64_t *sums, const gw_numbers *at)
{
    rating whole = rate_in_parts(sequence, sums, at, 1);
    if (whole.holds)
        return whole;
    rating in_parts = rate_in_parts(sequence, sums, at, PARTS);
    return in_parts.holds ? in_parts : whole;
}

static int64_t *sum_work(const gw_sequence *sequence, bool with_waits)
{
    int64_t *sums = gw_allocate(sequence->count, sizeof *sums), sum = 0;
    for (size_t i = 0; i < sequence->count; i++)
        sums[i] = sum +=
            sequence->items[i].work + (with_waits ? sequence->items[i].wait : 0) + GW_LEAST_WORK;
    return sums;
}

static marker after_long_work(const gw_sequence *sequence, const gw_numbers *at)
{
    gw_numbers work = {0};
    GW_EACH (i, at)
        gw_push(&work, sequence->items[*i].work);
    int64_t least = gw_scale(
        gw_select(work.items, work.count, (size_t)(gw_policy.nearly_always * (double)work.count)),
        gw_policy.long_gap);
    free(work.items);
    marker found = {.by = AFTER_LONG_WORK};
    GW_EACH (i, at)
        if (sequence->items[*i].work >= least)
            gw_push(&found.at, *i);
    return found;
}

static int compare_markers(const void *left, const void *right)
{
    const marker *a = left, *b = right;
    if (a->at.count != b->at.count)
        return gw_compare((int64_t)b->at.count, (int64_t)a->at.count);
    return a->by != b->by ? gw_compare(a->by, b->by) : gw_compare(*a->at.items, *b->at.items);
}

/* The most frequent first. */
static markers list_markers(const gw_sequence *sequence)
{
    markers all = {0};
    gw_map index = {0};
    for (sorting by = BY_KIND; by <= BY_DETAIL; by++) {
        GW_EACH (item, sequence) {
            if (!item->is_traffic || item->kind == 0)
                continue;
            size_t at = gw_map_number(&index, by == BY_KIND ? item->kind : item->detail);
            if (at >= all.count)
                gw_push(&all, {.by = by});
            gw_push(&all.items[at].at, item - sequence->items);
        }
    }
    gw_map_free(&index);
    for (size_t i = 0, count = all.count; i < count && all.items[i].by == BY_KIND; i++)
        gw_push(&all, after_long_work(sequence, &all.items[i].at));
    gw_sort(all.items, all.count, sizeof *all.items, compare_markers);
    return all;
}

/* A segment stops anywhere. Its steps end before their longest work, so that they follow on from
 * those of the next segment. */
static int64_t offset_of_longest_work(const gw_sequence *sequence, const gw_numbers *at)
{
    int64_t shortest = INT64_MAX, best = 0, most = 0;
    for (size_t i = 1; i < at->count; i++)
        shortest = gw_min(shortest, at->items[i] - at->items[i - 1]);
    for (int64_t offset = 0; offset < shortest; offset++) {
        int64_t work = 0;
        for (size_t i = 0; i + 1 < at->count; i++)
            work += sequence->items[at->items[i] + offset + 1].work;
        best = work > most ? offset : best;
        most = gw_max(most, work);
    }
    return best;
}

/* How far after its marker a step ends. Jobs stop at the end of a step, so the last item that
 * continues the pattern ends one. */
static int64_t find_offset(const gw_sequence *sequence, const gw_numbers *at)
{
    const gw_item *items = sequence->items;
    if (items[sequence->count - 1].goes_on)
        return offset_of_longest_work(sequence, at);
    int64_t last = at->items[at->count - 1], before = at->items[at->count - 2], offset = 0;
    while (last + offset + 1 < (int64_t)sequence->count && before + offset + 1 < last &&
           items[last + offset + 1].kind == items[before + offset + 1].kind)
        offset++;
    return offset;
}

static gw_numbers cut_after(const gw_sequence *sequence, const gw_numbers *at, bool just_before)
{
    const gw_item *items = sequence->items;
    int64_t last = at->items[at->count - 1], offset = find_offset(sequence, at);
    gw_numbers cuts = {0};
    if (just_before && *at->items > 0)
        gw_push(&cuts, *at->items - 1);
    for (size_t i = 0; i + 1 < at->count; i++) {
        int64_t next = at->items[i + 1] - 1;
        int64_t cut = just_before ? next : gw_min(at->items[i] + offset, next);
        /* Beyond a pause in recording, it would fall anywhere in a step. */
        if (just_before || items[cut].window == items[at->items[i]].window)
            gw_push(&cuts, cut);
    }
    if (!items[sequence->count - 1].goes_on ||
        (!just_before && last + offset < (int64_t)sequence->count))
        gw_push(&cuts, last + offset);
    return cuts;
}

static bool may_mark_steps(const gw_sizes *sizes, const gw_numbers *at)
{
    return !gw_item_is_host_message(&sizes->sequence->items[*at->items]) ||
           !(gw_cuts_split_periods(sizes, at) || gw_marks_exchanges(sizes->sequence, at));
}

/* A step is the shortest unit in which the host waits for a result. Units that it runs through
 * without a stop are layers, and then the step is the longest one. */
gw_loop gw_cut_by_pattern(const gw_sequence *sequence, gw_numbers *cuts)
{
    *cuts = (gw_numbers){0};
    gw_sizes sizes = gw_study_sizes(sequence);
    markers all = list_markers(sequence);
    int64_t *sums = sum_work(sequence, false), *paces = sum_work(sequence, true);
    const marker *best = NULL;
    rating so_far = {0};
    size_t counts = 0, with_this_count = 0;
    GW_EACH (m, &all) {
        bool is_new = m == all.items || m[-1].at.count != m->at.count;
        counts += is_new;
        with_this_count = is_new ? 1 : with_this_count + 1;
        if (counts > MOST_COUNTS || (int64_t)m->at.count < gw_policy.fewest_steps)
            break;
        /* Markers with nearly the same count mark the same unit, and the most regular one wins,
         * unless it is so by leaving whole steps out. */
        bool same_unit =
            best && gw_ratio((int64_t)m->at.count, (int64_t)best->at.count) >= gw_policy.mostly;
        if (!same_unit && so_far.host_stops)
            break;
        rating result = with_this_count > PER_COUNT ? (rating){0} : rate(sequence, sums, &m->at);
        /* Where ranks take turns at being late, steps are alike only with their waits. */
        if (!result.holds && with_this_count <= PER_COUNT && m->by == BY_KIND &&
            sequence->items[*m->at.items].width > 0)
            result = rate(sequence, paces, &m->at);
        bool covers = result.length >= gw_scale(so_far.length, gw_policy.same_span);
        if (result.holds && (!same_unit || (covers && result.alike > so_far.alike)) &&
            may_mark_steps(&sizes, &m->at)) {
            best = m;
            so_far = result;
        }
    }
    gw_loop loop = {.inner_rounds = best ? gw_periods_between(&sizes, &best->at) : GW_NULL};
    if (best && loop.inner_rounds != GW_NULL)
        *cuts = cut_after(sequence, &best->at, best->by == AFTER_LONG_WORK);
    free(sizes.messages.items);
    GW_EACH (m, &all)
        free(m->at.items);
    free(all.items);
    free(paces);
    free(sums);
    return loop;
}

gw_numbers gw_cut_at_times(const gw_sequence *sequence, const gw_numbers *times, bool check)
{
    gw_numbers at = {0}, cuts = {0};
    int64_t *sums = sum_work(sequence, false), since = 0;
    GW_EACH (time, times) {
        int64_t before =
            (int64_t)GW_SKIP_WHILE(i, 0, sequence->count, sequence->items[i].issued < *time) - 1;
        if (before >= since)
            gw_push(&at, before);
        since = gw_max(since, before + 1);
    }
    if (at.items && (int64_t)at.count >= gw_policy.fewest_steps &&
        (!check || rate(sequence, sums, &at).holds))
        cuts = cut_after(sequence, &at, false);
    free(at.items);
    free(sums);
    return cuts;
}
