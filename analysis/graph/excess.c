/* Finds how much of each rank's work, step by step, goes beyond the median of its peers'.
 *
 * Where most peers communicate alike within a step, each unit of work is compared with the one in
 * the same place. Other ranks, such as the ends of a pipeline, are compared by the step's total,
 * and the excess is cut where their units are longer than a peer's. */
#include "analysis/graph/graph.h"

typedef struct {
    gw_node *first, *last;
    int64_t work, compute;
    int64_t length; /* what it is compared by, where it has no place in common with a peer's */
    int64_t beyond; /* work less the peers' median */
    bool soft;      /* the rank does not stop where it ends, so work can shift to the next unit */
} unit;

/* One rank's share of the step in hand. */
typedef struct {
    gw_lane *lane;
    size_t next_node;
    size_t first_unit, unit_count;
    uint64_t structure;
    int64_t work, compute, host_work;
    bool done;
} share;

typedef struct {
    gw_graph *graph;
    GW_VEC(share) shares; /* the ranks of one role */
    GW_VEC(unit) units;
    gw_numbers sorted;
} comparison;

static void gather(comparison *c, share *s, size_t step)
{
    *s = (share){s->lane, s->next_node, .first_unit = c->units.count};
    unit open = {0};
    for (; s->next_node < s->lane->nodes.count && s->lane->nodes.items[s->next_node].step <= step;
         s->next_node++) {
        gw_node *node = &s->lane->nodes.items[s->next_node];
        if (node->step < step)
            continue;
        open.first = open.first ? open.first : node;
        open.work += node->work;
        open.compute += gw_min(node->compute, node->work);
        if (!gw_node_ends_unit(node))
            continue;

        const gw_interval *interval = gw_node_interval(c->graph, node);
        bool posts = node->type == GW_NODE_POST;
        const gw_part *part = &c->graph->parts[posts ? node->item : interval->first_part];
        s->structure = gw_hash_mix(s->structure, part->kind * 4U + interval->library * 2U + posts);
        s->work += open.work;
        s->compute += open.compute;
        s->host_work += posts ? 0 : interval->host_work;
        open.last = node;
        open.soft = posts || interval->overlapped;
        gw_push(&c->units, open);
        s->unit_count++;
        open = (unit){0};
    }
}

/* Spreads a cut over the unit's edges. */
static void cut_unit(const comparison *c, gw_lane *lane, const unit *u, int64_t cut)
{
    if (cut <= 0 || !gw_node_interval(c->graph, u->last)->selected)
        return;
    for (gw_node *node = u->first; node <= u->last; node++) {
        node->cut = gw_min(node->work, gw_scale(node->work, gw_ratio(cut, u->work)));
        lane->excess += node->cut;
    }
}

static unit *units_of(const comparison *c, const share *s)
{
    return c->units.items + s->first_unit;
}

/* Compares one unit among ranks of one structure. */
static void compare_place(comparison *c, const share *alike, size_t count, size_t place)
{
    size_t soft = 0;
    c->sorted.count = 0;
    for (const share *s = alike; s < alike + count; s++) {
        gw_push(&c->sorted, units_of(c, s)[place].work);
        soft += units_of(c, s)[place].soft;
    }
    gw_sort_numbers(c->sorted.items, count);
    for (const share *s = alike; s < alike + count; s++) {
        unit *u = &units_of(c, s)[place];
        u->beyond = u->work - gw_median_of_others(c->sorted.items, count, u->work);
        u->soft |= soft * 2 >= count;
    }
}

/* Between two places where the rank stops, only the net excess is cut: an arrival that comes late
 * in the middle of unchanged work is no extra work. */
static void cut_by_place(const comparison *c, const share *s)
{
    const unit *units = units_of(c, s);
    int64_t net = 0, gross = 0;
    for (size_t first = 0, i = 0; i < s->unit_count; i++) {
        net += units[i].beyond;
        gross += gw_max(0, units[i].beyond);
        if (units[i].soft && i + 1 < s->unit_count)
            continue;
        for (; first <= i; first++)
            if (net > 0)
                cut_unit(c, s->lane, &units[first],
                         gw_scale(units[first].beyond, gw_ratio(net, gross)));
        net = gross = 0;
    }
}

static int compare_lengths(const void *left, const void *right)
{
    const unit *a = *(unit *const *)left, *b = *(unit *const *)right;
    return a->length != b->length ? gw_compare(b->length, a->length) : gw_compare(a - b, 0);
}

static unit **longest_first(const comparison *c, const share *s, bool with_compute)
{
    unit **units = gw_allocate(s->unit_count, sizeof(unit *));
    for (size_t i = 0; i < s->unit_count; i++) {
        units[i] = &units_of(c, s)[i];
        units[i]->length = units[i]->work - (with_compute ? 0 : units[i]->compute);
    }
    gw_sort(units, s->unit_count, sizeof(unit *), compare_lengths);
    return units;
}

/* With no places in common, units of nearly equal length are taken to be the same work. Of the
 * rest, the longest is compared with the peer's longest, and so on. Compute is left out unless it
 * holds the excess. */
static void compare_by_length(const comparison *c, const share *s, const share *peer)
{
    bool in_compute = (s->compute - peer->compute) * 4 > s->work - peer->work;
    unit **own = longest_first(c, s, in_compute), **other = longest_first(c, peer, in_compute);
    size_t own_left = 0, other_left = 0;
    for (size_t i = 0, k = 0; i < s->unit_count || k < peer->unit_count;) {
        int64_t a = i < s->unit_count ? own[i]->length : -1,
                b = k < peer->unit_count ? other[k]->length : -1;
        if (a >= 0 && b >= 0 && llabs(a - b) * 20 <= b)
            own[i++]->beyond = a - other[k++]->length;
        else if (a > b)
            own[own_left++] = own[i++];
        else
            other[other_left++] = other[k++];
    }
    for (size_t i = 0; i < own_left; i++)
        own[i]->beyond = own[i]->length - (i < other_left ? other[i]->length : 0);
    free(own);
    free(other);
}

static int64_t gross_excess(const comparison *c, const share *s)
{
    int64_t gross = 0;
    for (size_t i = 0; i < s->unit_count; i++)
        gross += gw_max(0, units_of(c, s)[i].beyond);
    return gross;
}

static void cut_by_total(const comparison *c, const share *s, int64_t excess, const share *peer)
{
    if (gross_excess(c, s) * 10 < excess * 9)
        compare_by_length(c, s, peer);
    double scale = gw_ratio(excess, gw_max(1, gross_excess(c, s)));
    for (size_t i = 0; i < s->unit_count; i++)
        cut_unit(c, s->lane, &units_of(c, s)[i], gw_scale(units_of(c, s)[i].beyond, scale));
}

static void cut_host_work(comparison *c)
{
    c->sorted.count = 0;
    GW_EACH (s, &c->shares)
        gw_push(&c->sorted, s->host_work);
    gw_sort_numbers(c->sorted.items, c->sorted.count);
    GW_EACH (s, &c->shares) {
        int64_t beyond =
            s->host_work - gw_median_of_others(c->sorted.items, c->sorted.count, s->host_work);
        for (size_t i = 0; beyond > 0 && i < s->unit_count; i++) {
            const gw_node *node = units_of(c, s)[i].last;
            gw_interval *interval = gw_node_interval(c->graph, node);
            interval->host_cut = gw_scale(interval->host_work, gw_ratio(beyond, s->host_work));
        }
    }
}

static int compare_structures(const void *left, const void *right)
{
    const share *a = left, *b = right;
    return a->structure != b->structure ? gw_compare((int64_t)a->structure, (int64_t)b->structure)
                                        : gw_compare(a->lane - b->lane, 0);
}

/* Returns how many ranks it has dealt with. */
static size_t compare_by_place(comparison *c)
{
    share *shares = c->shares.items;
    size_t count = c->shares.count, done = 0;
    gw_sort(shares, count, sizeof *shares, compare_structures);
    for (size_t first = 0, next = 1; next <= count; next++) {
        if (next < count && shares[next].structure == shares[first].structure)
            continue;
        size_t alike = next - first;
        for (size_t place = 0; alike > 1 && place < shares[first].unit_count; place++)
            compare_place(c, shares + first, alike, place);
        for (; first < next; first++) {
            shares[first].done = alike * 2 > count;
            done += shares[first].done;
            if (shares[first].done)
                cut_by_place(c, &shares[first]);
        }
    }
    return done;
}

static void compare_by_total(comparison *c)
{
    c->sorted.count = 0;
    GW_EACH (s, &c->shares)
        gw_push(&c->sorted, s->work);
    gw_sort_numbers(c->sorted.items, c->sorted.count);
    const share *typical = c->shares.items;
    GW_EACH (s, &c->shares)
        if (s->work == c->sorted.items[(c->sorted.count - 1) / 2])
            typical = s;
    GW_EACH (s, &c->shares) {
        int64_t excess = s->work - gw_median_of_others(c->sorted.items, c->sorted.count, s->work);
        if (!s->done && excess > 0)
            cut_by_total(c, s, excess, typical);
    }
}

static void compare_step(comparison *c, size_t step)
{
    c->units.count = 0;
    GW_EACH (s, &c->shares)
        gather(c, s, step);
    if (compare_by_place(c) < c->shares.count)
        compare_by_total(c);
    cut_host_work(c);
}

void gw_graph_find_excess(gw_graph *graph)
{
    comparison c = {.graph = graph};
    for (int32_t role = 0, roles = 1; role < roles; role++) {
        c.shares.count = 0;
        for (gw_lane *lane = graph->lanes; lane < graph->lanes + graph->rank_count; lane++) {
            roles = lane->role >= roles ? lane->role + 1 : roles;
            if (lane->role == role && lane->stepping)
                gw_push(&c.shares, {.lane = lane});
        }
        for (size_t step = 0; c.shares.count > 1 && step < graph->steps.count; step++)
            if (graph->steps.items[step].steady)
                compare_step(&c, step);
    }
    free(c.shares.items);
    free(c.units.items);
    free(c.sorted.items);
}

int64_t gw_lane_usual_work(const gw_graph *graph, const gw_lane *lane)
{
    int64_t work = 0;
    GW_EACH (node, &lane->nodes)
        if (gw_step_is_steady(graph, node->step))
            work += node->work - node->cut;
    return work;
}
