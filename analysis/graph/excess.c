/* Finds how much of each rank's work, step by step, goes beyond the median of its peers'.
 *
 * Where most peers communicate alike within a step, each unit of work is compared with the one in
 * the same place. Other ranks, such as the ends of a pipeline, are compared by the step's total. */
#include "analysis/graph/graph.h"

typedef struct {
    gw_node *first, *last;
    int64_t work;
    int64_t beyond; /* work less the peers' median */
    bool soft;      /* the rank does not stop where it ends, so work can shift to the next unit */
} unit;

/* One rank's share of the step in hand. */
typedef struct {
    gw_lane *lane;
    size_t next_node;
    size_t first_unit, unit_count;
    uint64_t structure;
    int64_t work, host_work;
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
        if (!gw_node_ends_unit(node))
            continue;

        const gw_interval *interval = gw_node_interval(c->graph, node);
        bool posts = node->type == GW_NODE_POST;
        const gw_part *part = &c->graph->parts[posts ? node->item : interval->first_part];
        s->structure = gw_hash_mix(s->structure, part->kind * 4U + interval->library * 2U + posts);
        s->work += open.work;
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

/* The structure that more than half of the ranks have, and how many those are; or 0. */
static size_t find_majority(const comparison *c, const share **example)
{
    size_t lead = 0, count = 0;
    GW_EACH (s, &c->shares) {
        if (lead == 0)
            *example = s;
        lead = s->structure == (*example)->structure ? lead + 1 : lead - 1;
    }
    GW_EACH (s, &c->shares)
        count += s->structure == (*example)->structure;
    return count * 2 > c->shares.count ? count : 0;
}

static void compare_place(comparison *c, uint64_t structure, size_t place)
{
    size_t soft = 0;
    c->sorted.count = 0;
    GW_EACH (s, &c->shares) {
        if (s->structure != structure)
            continue;
        gw_push(&c->sorted, c->units.items[s->first_unit + place].work);
        soft += c->units.items[s->first_unit + place].soft;
    }
    gw_sort_numbers(c->sorted.items, c->sorted.count);
    GW_EACH (s, &c->shares) {
        if (s->structure != structure)
            continue;
        unit *u = &c->units.items[s->first_unit + place];
        u->beyond = u->work - gw_median_of_others(c->sorted.items, c->sorted.count, u->work);
        u->soft |= soft * 2 >= c->sorted.count;
    }
}

/* Between two places where the rank stops, only the net excess is cut: an arrival that comes late
 * in the middle of unchanged work is no extra work. */
static void cut_by_place(const comparison *c, const share *s)
{
    const unit *units = c->units.items + s->first_unit;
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

/* Cuts the longest units down to one level, so that `excess` is removed in all. */
static void cut_by_total(comparison *c, const share *s, int64_t excess)
{
    const unit *units = c->units.items + s->first_unit;
    c->sorted.count = 0;
    for (size_t i = 0; i < s->unit_count; i++)
        gw_push(&c->sorted, units[i].work);
    gw_sort_numbers(c->sorted.items, c->sorted.count);

    int64_t level = 0, longest = 0;
    for (size_t taken = 1; taken <= s->unit_count; taken++) {
        longest += c->sorted.items[s->unit_count - taken];
        level = (longest - excess) / (int64_t)taken;
        if (taken == s->unit_count || level >= c->sorted.items[s->unit_count - taken - 1])
            break;
    }
    for (size_t i = 0; i < s->unit_count; i++)
        cut_unit(c, s->lane, &units[i], units[i].work - level);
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
            const gw_node *node = c->units.items[s->first_unit + i].last;
            gw_interval *interval = gw_node_interval(c->graph, node);
            interval->host_cut = gw_scale(interval->host_work, gw_ratio(beyond, s->host_work));
        }
    }
}

static void compare_step(comparison *c, size_t step)
{
    c->units.count = 0;
    GW_EACH (s, &c->shares)
        gather(c, s, step);

    const share *usual = c->shares.items;
    size_t alike = find_majority(c, &usual);
    for (size_t place = 0; alike && place < usual->unit_count; place++)
        compare_place(c, usual->structure, place);

    gw_numbers totals = {0};
    if (alike < c->shares.count)
        GW_EACH (s, &c->shares)
            gw_push(&totals, s->work);
    gw_sort_numbers(totals.items, totals.count);
    GW_EACH (s, &c->shares) {
        if (alike && s->structure == usual->structure) {
            cut_by_place(c, s);
            continue;
        }
        int64_t excess = s->work - gw_median_of_others(totals.items, totals.count, s->work);
        if (excess > 0)
            cut_by_total(c, s, excess);
    }
    free(totals.items);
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
