/* A candidate is a line with all that it calls, or a function by itself. It must hold a share of
 * the difference from the peers, beyond the samples' error. Of those that do, the innermost is
 * named; but one that the peers do not run comes first, since a shared helper is not at fault for
 * being called. The user's own code is searched first, and then the libraries'. */
#include "analysis/diagnose/locate.h"

#include "analysis/policy.h"

typedef struct {
    int32_t path;
    unsigned topics;
    double own, usual;
} entry;

typedef struct {
    const gw_question *q;
    GW_VEC(entry) entries;
    double time; /* to explain */
    struct {
        double time, samples;
    } own, usual;
    gw_map enclosing; /* sites */
} search;

typedef struct {
    const gw_place *place; /* the one with the most time, of those that the sum is over */
    double own, usual, most, depths;
    const entry *last; /* so that a recursive function counts once */
} sum;

typedef struct {
    GW_VEC(sum) all;
    gw_map index;
} sums;

static void add(sums *to, int32_t key, const search *s, int32_t path, const entry *e)
{
    size_t at = gw_map_number(&to->index, (uint64_t)key);
    if (at >= to->all.count)
        gw_push(&to->all, {.place = gw_place_of(s->q->tree, path)});
    sum *total = &to->all.items[at];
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

static double excess_of(const sum *total)
{
    return total->own - total->usual;
}

/* The one with the most excess, or an empty one. It frees the sums. */
static sum take_largest(sums *all)
{
    sum best = {0};
    GW_EACH (total, &all->all)
        best = excess_of(total) > excess_of(&best) ? *total : best;
    free(all->all.items);
    gw_map_free(&all->index);
    return best;
}

static void add_entries(search *s, const gw_path_times *times, bool own)
{
    const gw_question *q = s->q;
    __typeof__(&s->own) all = own ? &s->own : &s->usual;
    GW_EACH (item, &times->all) {
        double time = (double)item->time / (own ? 1 : (double)q->peers);
        all->time += time;
        all->samples += (double)item->samples;
        unsigned topics = (item->path == GW_NONE ? 0 : q->tree->paths.items[item->path].topics) |
                          (q->on_host && item->what != GW_NONE ? GW_TOPIC(item->what) : 0);
        if (q->with_waits || !(topics & GW_TOPIC(GW_IN_WAIT)))
            gw_push(&s->entries, {item->path, topics, own ? time : 0, own ? 0 : time});
    }
}

/* A line beneath which the rank makes all its calls is the program as a whole. */
static void find_enclosing(search *s)
{
    sums lines = {0};
    GW_VEC(entry) calls = {0};
    double all = 0;
    GW_EACH (item, &s->q->calls->all)
        gw_push(&calls, {item->path, .own = (double)item->time});
    GW_EACH (call, &calls) {
        all += call->path == GW_NONE ? 0 : call->own;
        GW_EACH_CALLER(at, s->q->tree, call->path)
        add(&lines, gw_place_of(s->q->tree, at)->site, s, at, call);
    }
    GW_EACH (line, &lines.all)
        if (line->own >= gw_policy.encloses * all)
            gw_map_set(&s->enclosing, (uint64_t)line->place->site, 1);
    take_largest(&lines);
    free(calls.items);
}

static bool encloses(const search *s, const gw_place *place)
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

static bool explains(const search *s, const sum *total)
{
    double error = s->q->is_certain
                       ? 0
                       : hypot(error_of(total->own, s->own.time, s->own.samples, -1),
                               error_of(total->usual, s->usual.time, s->usual.samples, 1));
    return excess_of(total) > 0 && excess_of(total) >= s->q->share * s->time &&
           excess_of(total) - error >= s->q->share * s->time / 2;
}

static bool is_only_here(const search *s, const sum *total)
{
    return s->q->usual && excess_of(total) >= gw_policy.nearly_always * total->own;
}

typedef struct {
    sum total;
    bool is_line;
} candidate;

static void consider(const search *s, candidate *best, const sum *total, bool is_line)
{
    if (!explains(s, total))
        return;
    const sum *held = &best->total;
    bool wins = !held->place || excess_of(total) > 2 * excess_of(held);
    if (!wins && excess_of(held) <= 2 * excess_of(total))
        wins = is_only_here(s, total) != is_only_here(s, held)
                   ? is_only_here(s, total)
                   : total->depths / total->own > held->depths / held->own + 0.5;
    if (wins)
        *best = (candidate){*total, is_line};
}

static candidate find_candidate(const search *s, gw_code_owner owner)
{
    const gw_call_tree *tree = s->q->tree;
    sums lines = {0}, functions = {0};
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(tree, e->path, owner);
        if (inner == GW_NONE || gw_place_of(tree, inner)->owner != owner)
            continue;
        const gw_place *place = gw_place_of(tree, inner);
        if (place->function || place->module)
            add(&functions, place->routine, s, inner, e);
        GW_EACH_CALLER(at, tree, inner)
        {
            place = gw_place_of(tree, at);
            if (place->owner == owner && !encloses(s, place) && (place->function || place->module))
                add(&lines, place->site, s, at, e);
        }
    }
    candidate best = {0};
    GW_EACH (total, &lines.all)
        consider(s, &best, total, true);
    GW_EACH (total, &functions.all)
        consider(s, &best, total, false);
    take_largest(&lines);
    take_largest(&functions);
    return best;
}

static int64_t distance(const gw_place *a, const gw_place *b)
{
    if (a->line != GW_NULL && b->line != GW_NULL)
        return llabs(a->line - b->line);
    return a->offset != GW_NULL && b->offset != GW_NULL
               ? llabs(a->offset - b->offset) / gw_policy.bytes_of_a_line
               : INT64_MAX;
}

/* A function's line with the most. The few lines of a loop count as one, but not those that call.
 */
static void choose_line(const search *s, candidate *found, gw_location *location)
{
    const gw_call_tree *tree = s->q->tree;
    const gw_place *function = found->total.place;
    sums lines = {0};
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(tree, e->path, function->owner);
        if (inner != GW_NONE && gw_place_of(tree, inner)->routine == function->routine)
            add(&lines, gw_place_of(tree, inner)->site, s, inner, e);
    }
    sum best = take_largest(&lines);
    location->place = best.place ? best.place : function;
    double near = excess_of(&best);
    GW_EACH (e, &s->entries) {
        const gw_place *leaf = e->path == GW_NONE ? NULL : gw_place_of(tree, e->path);
        if (leaf && leaf->routine == function->routine && leaf->site != location->place->site &&
            distance(leaf, location->place) <= gw_policy.lines_of_a_loop)
            near += e->own - e->usual;
    }
    location->has_line = near >= s->q->share * excess_of(&found->total);
}

/* The frame of a path that a location stands for, or GW_NONE. */
static int32_t find_frame(const search *s, const entry *e, const gw_location *location)
{
    GW_EACH_CALLER(at, s->q->tree, e->path)
    {
        const gw_place *place = gw_place_of(s->q->tree, at);
        if (location->has_line ? place->site == location->place->site
                               : place->routine == location->place->routine)
            return at;
    }
    return GW_NONE;
}

static void keep_entries_of(search *s, const gw_location *location)
{
    size_t kept = 0;
    GW_EACH (e, &s->entries)
        if (find_frame(s, e, location) != GW_NONE)
            s->entries.items[kept++] = *e;
    s->entries.count = kept;
}

static double excess_in(const search *s, unsigned topics)
{
    double excess = 0;
    GW_EACH (e, &s->entries)
        excess += !topics || e->topics & topics ? e->own - e->usual : 0;
    return excess;
}

/* What the location calls and is called from, in most of its time. */
static void find_neighbours(const search *s, gw_location *location)
{
    const gw_call_tree *tree = s->q->tree;
    sums callees = {0}, callers = {0};
    double in_callback = 0;
    GW_EACH (e, &s->entries) {
        int32_t frame = find_frame(s, e, location), callee = GW_NONE;
        for (int32_t at = e->path; at != frame; at = tree->paths.items[at].caller)
            callee = gw_place_of(tree, at)->is_plumbing ? callee : at;
        if (callee != GW_NONE)
            add(&callees, gw_place_of(tree, callee)->routine, s, callee, e);
        if (gw_place_of(tree, frame)->owner == GW_OWN_CODE &&
            tree->paths.items[frame].topics & GW_TOPIC(GW_IN_LOADER))
            in_callback += e->own - e->usual;
        int32_t caller = gw_innermost(tree, tree->paths.items[frame].caller, GW_OWN_CODE);
        if (caller != GW_NONE && gw_place_of(tree, caller)->function)
            add(&callers, gw_place_of(tree, caller)->site, s, caller, e);
    }
    sum callee = take_largest(&callees), caller = take_largest(&callers);
    double half = excess_in(s, 0) / 2;
    location->in_callback = in_callback > half;
    location->callee = excess_of(&callee) > half ? callee.place : NULL;
    location->caller = excess_of(&caller) > half ? caller.place : NULL;
}

static gw_location find_in(const search *s, gw_code_owner owner)
{
    candidate found = find_candidate(s, owner);
    gw_location location = {found.total.place, .has_line = true};
    if (!location.place)
        return location;
    if (!found.is_line)
        choose_line(s, &found, &location);
    location.only_here = is_only_here(s, &found.total);
    location.share = fmin(1, excess_of(&found.total) / s->time);
    return location;
}

static bool is_mostly_in_libraries(const search *s)
{
    double excess = 0;
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(s->q->tree, e->path, GW_LIBRARY_CODE);
        if (inner != GW_NONE && gw_place_of(s->q->tree, inner)->owner == GW_LIBRARY_CODE)
            excess += e->own - e->usual;
    }
    return excess > excess_in(s, 0) / 2;
}

static bool has_own_code(const search *s)
{
    double with = 0;
    GW_EACH (e, &s->entries)
        with += gw_innermost(s->q->tree, e->path, GW_OWN_CODE) == GW_NONE ? -e->own : e->own;
    return with > 0;
}

/* Leaves the entries of what it finds. */
static gw_location find(search *s)
{
    gw_location own = find_in(s, GW_OWN_CODE);
    if (!own.place)
        own = has_own_code(s) ? own : find_in(s, GW_LIBRARY_CODE);
    if (!own.place)
        return own;
    keep_entries_of(s, &own);
    find_neighbours(s, &own);
    if (own.place->owner != GW_OWN_CODE || !encloses(s, own.place) || !is_mostly_in_libraries(s))
        return own;
    /* The user's code only starts a library, which does all the rest. */
    gw_location inner = find_in(s, GW_LIBRARY_CODE);
    if (!inner.place)
        return s->q->with_waits ? own : inner;
    keep_entries_of(s, &inner);
    find_neighbours(s, &inner);
    own.callee = inner.place;
    own.share = inner.share;
    return own.place->line == GW_NULL ? inner : own;
}

gw_location gw_locate(const gw_question *q)
{
    if (!q->tree)
        return (gw_location){0};
    search s = {.q = q};
    add_entries(&s, q->own, true);
    if (q->usual)
        add_entries(&s, q->usual, false);
    s.time = q->time ? (double)q->time : s.own.time;
    find_enclosing(&s);
    gw_location location = s.time > 0 ? find(&s) : (gw_location){0};
    if (location.place && !location.place->function && !location.has_line)
        location = (gw_location){0};
    /* Without a line, only Python's pauses are told: they come wherever the program happens to be.
     */
    for (int topic = 0; topic < GW_TOPIC_COUNT; topic++) {
        sum total = {0};
        GW_EACH (e, &s.entries) {
            total.own += e->topics & GW_TOPIC(topic) ? e->own : 0;
            total.usual += e->topics & GW_TOPIC(topic) ? e->usual : 0;
        }
        bool anywhere = topic == GW_THREAD_GC || topic == GW_THREAD_GIL || topic == GW_IN_COMPILER;
        if (location.place ? excess_of(&total) > excess_in(&s, 0) / 2
                           : anywhere && explains(&s, &total))
            location.topics |= GW_TOPIC(topic);
    }
    free(s.entries.items);
    gw_map_free(&s.enclosing);
    return location;
}
