#include "analysis/diagnose/path_search.h"

#include "analysis/policy.h"

void gw_path_sums_add(gw_path_sums *to, int32_t key, const gw_path_search *s, int32_t path,
                      const gw_path_entry *e)
{
    size_t at = gw_map_number(&to->index, (uint64_t)key);
    if (at >= to->all.count)
        gw_push(&to->all, {.place = gw_place_of(s->q->tree, path)});
    gw_path_sum *total = &to->all.items[at];
    if (total->last == e)
        return;
    if (e->own > total->most)
        total->place = gw_place_of(s->q->tree, path);
    total->most = fmax(total->most, e->own);
    total->own += e->own;
    total->usual += e->usual;
    total->depths += e->own * s->q->tree->paths.items[path].depth;
    total->last = e;
}

gw_path_sum gw_take_largest(gw_path_sums *all)
{
    gw_path_sum best = {0};
    GW_EACH (total, &all->all)
        best = gw_sum_excess(total) > gw_sum_excess(&best) ? *total : best;
    free(all->all.items);
    gw_map_free(&all->index);
    return best;
}

static void add_entries(gw_path_search *s, const gw_path_times *times, bool own)
{
    const gw_question *q = s->q;
    __typeof__(&s->own) all = own ? &s->own : &s->usual;
    GW_EACH (item, &times->all) {
        double time = (double)item->time / (own ? 1 : (double)q->peers);
        all->time += time;
        all->samples += (double)item->samples;
        unsigned topics = (item->path == GW_NONE ? 0 : q->tree->paths.items[item->path].topics) |
                          (q->on_host && item->what != GW_NONE ? GW_TOPIC(item->what) : 0);
        topics |= topics & GW_TOPIC(GW_THREAD_READY) ? GW_TOPIC(GW_THREAD_RUNNING) : 0;
        if (q->with_waits || !(topics & GW_TOPIC(GW_IN_WAIT)))
            gw_push(&s->entries, {item->path, topics, own ? time : 0, own ? 0 : time});
    }
}

static void find_enclosing(gw_path_search *s)
{
    gw_path_sums lines = {0};
    GW_VEC(gw_path_entry) calls = {0};
    double all = 0;
    GW_EACH (item, &s->q->calls->all)
        gw_push(&calls, {item->path, .own = (double)item->time});
    GW_EACH (call, &calls) {
        all += call->path == GW_NONE ? 0 : call->own;
        GW_EACH_CALLER (at, s->q->tree, call->path)
            gw_path_sums_add(&lines, gw_place_of(s->q->tree, at)->site, s, at, call);
    }
    GW_EACH (line, &lines.all)
        if (line->own >= gw_policy.encloses * all)
            gw_map_set(&s->enclosing, (uint64_t)line->place->site, 1);
    gw_take_largest(&lines);
    free(calls.items);
}

bool gw_search_encloses(const gw_path_search *s, const gw_place *place)
{
    return gw_map_get(&s->enclosing, (uint64_t)place->site) != GW_NULL;
}

/* How far below (-1) or above (1) its sampled value a part of a time may be: Wilson's interval. */
static double error_of(double part, double time, double samples, double side)
{
    if (time <= 0)
        return 0;
    if (samples <= 0)
        return time;
    double z = gw_policy.standard_errors, p = fmin(1, part / time), k = z * z / samples;
    double bound = (p + k / 2 + side * sqrt(k * p * (1 - p) + k * k / 4)) / (1 + k);
    return fabs(bound - p) * time;
}

bool gw_search_accepts(const gw_path_search *s, const gw_path_sum *total)
{
    double error = s->q->is_certain
                       ? 0
                       : hypot(error_of(total->own, s->own.time, s->own.samples, -1),
                               error_of(total->usual, s->usual.time, s->usual.samples, 1));
    return gw_sum_excess(total) > 0 && gw_sum_excess(total) >= s->q->share * s->time &&
           gw_sum_excess(total) - error >= s->q->share * s->time / 2;
}

double gw_search_excess(const gw_path_search *s)
{
    double excess = 0;
    GW_EACH (e, &s->entries)
        excess += e->own - e->usual;
    return excess;
}

gw_path_search gw_search_begin(const gw_question *q)
{
    gw_path_search s = {.q = q};
    add_entries(&s, q->own, true);
    if (q->usual)
        add_entries(&s, q->usual, false);
    s.time = q->time ? (double)q->time : s.own.time;
    if (q->on_host && !q->topics_only) /* the GPU hides some of the host's time from the ledger */
        s.time = fmax(s.time, gw_search_excess(&s));
    find_enclosing(&s);
    return s;
}

void gw_search_end(gw_path_search *s)
{
    free(s->entries.items);
    gw_map_free(&s->enclosing);
}
