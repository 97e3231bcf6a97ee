#include "analysis/steps/visits.h"

#include "analysis/policy.h"

void gw_list_calls(gw_loop_search *s, const gw_sequence *sequence)
{
    gw_numbers all = {0};
    GW_EACH (item, sequence)
        gw_push(&all, -item->work);
    int64_t rare = gw_max(gw_policy.startup_tasks, gw_scale((int64_t)all.count, gw_policy.rarely));
    int64_t cap = -gw_select(all.items, all.count, (size_t)gw_min(rare, (int64_t)all.count - 1));
    free(all.items);
    gw_placed_call next = {0};
    GW_EACH (item, sequence) {
        next.work += gw_min(item->work, cap) + GW_LEAST_WORK;
        next.collectives += item->width > 0;
        next.item = (int32_t)(item - sequence->items);
        next.site = item->site;
        if (item->is_traffic && item->site != GW_NONE)
            gw_push(&s->calls, next);
    }
}

gw_site_visits gw_list_visits(const gw_loop_search *s, int32_t parent)
{
    gw_site_visits found = {0};
    int32_t *slots = gw_allocate(s->marks->sites.count, sizeof *slots), last = GW_NONE;
    for (int32_t site = 0; site < (int32_t)s->marks->sites.count; site++) {
        int32_t caller = s->marks->sites.items[site].caller;
        slots[site] = caller == GW_NONE ? GW_NONE : slots[caller];
        if (caller == parent || site == parent) {
            slots[site] = (int32_t)found.count;
            gw_push(&found, {.site = site});
        }
    }
    for (int64_t i = 0; i < (int64_t)s->calls.count; i++) {
        const gw_placed_call *c = &s->calls.items[i];
        gw_visits *to = slots[c->site] == GW_NONE ? NULL : &found.items[slots[c->site]];
        if (to && slots[c->site] == last && c->site != parent) {
            to->lasts.items[to->lasts.count - 1] = i;
            to->inside += c->work - c[-1].work;
        } else if (to) {
            gw_push(&to->firsts, i);
            gw_push(&to->lasts, i);
        }
        last = slots[c->site];
    }
    free(slots);
    return found;
}

int64_t gw_span_of(const gw_loop_search *s, const gw_numbers *at)
{
    return (int64_t)at->count < gw_policy.fewest_steps
               ? 0
               : s->calls.items[at->items[at->count - 1]].work - s->calls.items[*at->items].work;
}

gw_numbers gw_count_in(const gw_numbers *inner, const int64_t *firsts, const int64_t *lasts,
                       size_t count)
{
    gw_numbers counts = {0};
    for (size_t i = 0; i < count; i++) {
        size_t held = gw_count_below(inner->items, inner->count, lasts[i] + 1) -
                      gw_count_below(inner->items, inner->count, firsts[i]);
        if (held)
            gw_push(&counts, (int64_t)held);
    }
    return counts;
}

int64_t gw_fixed_value(gw_numbers *values)
{
    int64_t median = gw_median(values->items, values->count), equal = 0;
    GW_EACH (value, values)
        equal += *value == median;
    return gw_ratio(equal, (int64_t)values->count) >= gw_policy.nearly_always ? median : GW_NULL;
}

/* Whether `inner` goes round a few times for each visit to `outer`, as over stages or axes. */
static bool are_stages(const gw_visits *inner, const gw_visits *outer)
{
    const gw_numbers *at = &outer->lasts;
    gw_numbers counts = gw_count_in(&inner->lasts, at->items, at->items + 1, at->count - 1);
    int64_t stages = gw_fixed_value(&counts);
    free(counts.items);
    return stages > 1 && stages <= gw_policy.most_stages;
}

/* Of the sites that each round visits, the one that ends it has the largest of these. Jobs stop at
 * the end of a step. A segment stops anywhere, and its steps end before their longest work. */
static int64_t closeness_to_end(const gw_loop_search *s, const gw_visits *v)
{
    if (!s->goes_on)
        return v->lasts.items[v->lasts.count - 1];
    int64_t work = 0;
    GW_EACH (last, &v->lasts)
        if (*last + 1 < (int64_t)s->calls.count)
            work += s->calls.items[*last + 1].work - s->calls.items[*last].work;
    return work;
}

static int compare_visits(const void *left, const void *right)
{
    const gw_visits *a = left, *b = right;
    int order = gw_compare((int64_t)b->lasts.count, (int64_t)a->lasts.count);
    return order ? order : gw_compare(a->site, b->site);
}

gw_rounds gw_loop_among(const gw_loop_search *s, gw_site_visits *sites)
{
    gw_sort(sites->items, sites->count, sizeof *sites->items, compare_visits);
    int64_t longest = 1;
    GW_EACH (v, sites)
        longest = gw_max(longest, gw_span_of(s, &v->lasts));
    const gw_visits *finest = NULL, *unit = NULL, *best = NULL;
    GW_EACH (v, sites) {
        if (gw_span_of(s, &v->lasts) * 2 < longest)
            continue;
        if (unit && v->lasts.count + 1 >= unit->lasts.count) {
            best = closeness_to_end(s, v) > closeness_to_end(s, best) ? v : best;
        } else if (!unit || are_stages(unit, v)) {
            finest = finest ? finest : v;
            best = unit = v;
        } else if (gw_ratio((int64_t)v->lasts.count, (int64_t)unit->lasts.count) <
                   gw_policy.nearly_always) {
            break;
        }
    }
    if (!best)
        return (gw_rounds){0};
    gw_rounds found = {best->site, .inner_rounds = gw_ratio((int64_t)finest->lasts.count,
                                                            (int64_t)unit->lasts.count)};
    GW_EACH (last, &best->lasts)
        gw_push(&found.ends, *last);
    return found;
}
