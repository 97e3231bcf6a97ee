/* A candidate is a line with all that it calls, or a function by itself. It must hold a share of
 * the difference from the peers, beyond the samples' error. Of those that do, the innermost is
 * named; but one that the peers do not run comes first, since a shared helper is not at fault for
 * being called. The user's own code is searched first, and then the libraries'. */
#include "analysis/diagnose/locate.h"

#include "analysis/policy.h"

static bool is_only_here(const gw_path_search *s, const gw_path_sum *total)
{
    return s->q->usual && gw_sum_excess(total) >= gw_policy.nearly_always * total->own;
}

typedef struct {
    gw_path_sum total;
    bool is_line;
} candidate;

static void consider(const gw_path_search *s, candidate *best, const gw_path_sum *total,
                     bool is_line)
{
    if (!gw_search_accepts(s, total))
        return;
    const gw_path_sum *held = &best->total;
    bool wins = !held->place || gw_sum_excess(total) > 2 * gw_sum_excess(held);
    if (!wins && gw_sum_excess(held) <= 2 * gw_sum_excess(total))
        wins = is_only_here(s, total) != is_only_here(s, held)
                   ? is_only_here(s, total)
                   : total->depths / total->own > held->depths / held->own + 0.5;
    if (wins)
        *best = (candidate){*total, is_line};
}

static candidate find_candidate(const gw_path_search *s, gw_code_owner owner)
{
    const gw_call_tree *tree = s->q->tree;
    gw_path_sums lines = {0}, functions = {0};
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(tree, e->path, owner);
        if (inner == GW_NONE || gw_place_of(tree, inner)->owner != owner)
            continue;
        const gw_place *place = gw_place_of(tree, inner);
        if (place->function || place->module)
            gw_path_sums_add(&functions, place->routine, s, inner, e);
        GW_EACH_CALLER (at, tree, inner) {
            place = gw_place_of(tree, at);
            if (place->owner == owner && !gw_search_encloses(s, place) &&
                (place->function || place->module))
                gw_path_sums_add(&lines, place->site, s, at, e);
        }
    }
    candidate best = {0};
    GW_EACH (total, &lines.all)
        consider(s, &best, total, true);
    GW_EACH (total, &functions.all)
        consider(s, &best, total, false);
    gw_take_largest(&lines);
    gw_take_largest(&functions);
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

/* A function's line with the most. A loop's few lines count as one, but not lines that call. */
static void choose_line(const gw_path_search *s, candidate *found, gw_location *location)
{
    const gw_call_tree *tree = s->q->tree;
    const gw_place *function = found->total.place;
    gw_path_sums lines = {0};
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(tree, e->path, function->owner);
        if (inner != GW_NONE && gw_place_of(tree, inner)->routine == function->routine)
            gw_path_sums_add(&lines, gw_place_of(tree, inner)->site, s, inner, e);
    }
    gw_path_sum best = gw_take_largest(&lines);
    location->place = best.place ? best.place : function;
    double near = gw_sum_excess(&best);
    GW_EACH (e, &s->entries) {
        const gw_place *leaf = e->path == GW_NONE ? NULL : gw_place_of(tree, e->path);
        if (leaf && leaf->routine == function->routine && leaf->site != location->place->site &&
            distance(leaf, location->place) <= gw_policy.lines_of_a_loop)
            near += e->own - e->usual;
    }
    location->has_line = near >= s->q->share * gw_sum_excess(&found->total);
}

/* The frame of a path that a location stands for, or GW_NONE. */
static int32_t find_frame(const gw_path_search *s, const gw_path_entry *e,
                          const gw_location *location)
{
    GW_EACH_CALLER (at, s->q->tree, e->path) {
        const gw_place *place = gw_place_of(s->q->tree, at);
        if (location->has_line ? place->site == location->place->site
                               : place->routine == location->place->routine)
            return at;
    }
    return GW_NONE;
}

static void keep_entries_of(gw_path_search *s, const gw_location *location)
{
    size_t kept = 0;
    GW_EACH (e, &s->entries)
        if (find_frame(s, e, location) != GW_NONE)
            s->entries.items[kept++] = *e;
    s->entries.count = kept;
}

/* What the location calls and is called from, in most of its time. */
static void find_neighbours(const gw_path_search *s, gw_location *location)
{
    const gw_call_tree *tree = s->q->tree;
    gw_path_sums callees = {0}, callers = {0};
    double in_callback = 0;
    GW_EACH (e, &s->entries) {
        int32_t frame = find_frame(s, e, location), callee = GW_NONE;
        for (int32_t at = e->path; at != frame; at = tree->paths.items[at].caller)
            callee = gw_place_of(tree, at)->is_plumbing ? callee : at;
        if (callee != GW_NONE)
            gw_path_sums_add(&callees, gw_place_of(tree, callee)->routine, s, callee, e);
        if (gw_place_of(tree, frame)->owner == GW_OWN_CODE &&
            tree->paths.items[frame].topics & GW_TOPIC(GW_IN_LOADER))
            in_callback += e->own - e->usual;
        int32_t caller = gw_innermost(tree, tree->paths.items[frame].caller, GW_OWN_CODE);
        if (caller != GW_NONE && gw_place_of(tree, caller)->function)
            gw_path_sums_add(&callers, gw_place_of(tree, caller)->site, s, caller, e);
    }
    gw_path_sum callee = gw_take_largest(&callees), caller = gw_take_largest(&callers);
    double half = gw_search_excess(s) / 2;
    location->in_callback = in_callback > half;
    location->callee = gw_sum_excess(&callee) > half ? callee.place : NULL;
    location->beside_callee =
        location->callee ? location->share * (1 - gw_sum_excess(&callee) / (2 * half)) : 0;
    location->caller = gw_sum_excess(&caller) > half ? caller.place : NULL;
}

static gw_location find_in(const gw_path_search *s, gw_code_owner owner)
{
    candidate found = find_candidate(s, owner);
    gw_location location = {found.total.place, .has_line = true};
    if (!location.place)
        return location;
    if (!found.is_line)
        choose_line(s, &found, &location);
    location.only_here = is_only_here(s, &found.total);
    location.share = fmin(1, gw_sum_excess(&found.total) / s->time);
    return location;
}

static bool is_mostly_in_libraries(const gw_path_search *s)
{
    double excess = 0;
    GW_EACH (e, &s->entries) {
        int32_t inner = gw_innermost(s->q->tree, e->path, GW_LIBRARY_CODE);
        if (inner != GW_NONE && gw_place_of(s->q->tree, inner)->owner == GW_LIBRARY_CODE)
            excess += e->own - e->usual;
    }
    return excess > gw_search_excess(s) / 2;
}

static bool has_own_code(const gw_path_search *s)
{
    double with = 0;
    GW_EACH (e, &s->entries)
        with += gw_innermost(s->q->tree, e->path, GW_OWN_CODE) == GW_NONE ? -e->own : e->own;
    return with > 0;
}

/* Leaves the entries of what it finds. */
static gw_location find(gw_path_search *s)
{
    gw_location own = find_in(s, GW_OWN_CODE);
    if (!own.place)
        own = has_own_code(s) ? own : find_in(s, GW_LIBRARY_CODE);
    if (!own.place)
        return own;
    keep_entries_of(s, &own);
    find_neighbours(s, &own);
    if (own.place->owner != GW_OWN_CODE || !gw_search_encloses(s, own.place) ||
        !is_mostly_in_libraries(s))
        return own;
    /* The user's code only starts a library, which does all the rest. */
    gw_location inner = find_in(s, GW_LIBRARY_CODE);
    if (!inner.place)
        return s->q->with_waits ? own : inner;
    keep_entries_of(s, &inner);
    find_neighbours(s, &inner);
    own.callee = inner.place;
    own.share = inner.share;
    own.beside_callee = 0;
    return own.place->line == GW_NULL ? inner : own;
}

gw_location gw_locate(const gw_question *q)
{
    if (!q->tree)
        return (gw_location){0};
    gw_path_search s = gw_search_begin(q);
    gw_location location = s.time > 0 && !q->topics_only ? find(&s) : (gw_location){0};
    if (location.place && !location.place->function && !location.has_line)
        location = (gw_location){0};
    /* Without a line, only those pauses are told that come wherever the program happens to be. */
    for (int topic = 0; topic < GW_TOPIC_COUNT; topic++) {
        gw_path_sum total = {0};
        GW_EACH (e, &s.entries) {
            total.own += e->topics & GW_TOPIC(topic) ? e->own : 0;
            total.usual += e->topics & GW_TOPIC(topic) ? e->usual : 0;
        }
        bool anywhere = topic == GW_THREAD_GC || topic == GW_THREAD_GIL || topic == GW_IN_COMPILER;
        if (location.place ? gw_sum_excess(&total) > gw_search_excess(&s) / 2
                           : anywhere && gw_search_accepts(&s, &total))
            location.topics |= GW_TOPIC(topic);
    }
    gw_search_end(&s);
    return location;
}
