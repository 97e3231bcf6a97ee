#include "analysis/graph/step_marks.h"
#include "format/operation.h"

enum {
    LONGEST_PERIOD = 4096,
    WINDOW = 4 * LONGEST_PERIOD,
    FEWEST_STEPS = 3,
};

/* The share of a pattern's items that may differ from those one period earlier. */
static const double MOST_MISMATCH = 0.25;
/* How much better a longer period must fit to replace a shorter one. */
static const double BETTER_FIT = 0.005;

size_t gw_find_period(const uint64_t *sequence, size_t count)
{
    size_t margin = count > WINDOW ? (count - WINDOW) / 2 : 0;
    margin = margin > count / 8 ? margin : count / 8;
    sequence += margin;
    count -= 2 * margin;

    size_t best = 0;
    double to_beat = MOST_MISMATCH;
    for (size_t period = 1; period <= count / 2 && period <= LONGEST_PERIOD && to_beat >= 0;
         period++) {
        size_t compared = count - period, allowed = (size_t)(to_beat * (double)compared), wrong = 0;
        for (size_t i = 0; i < compared && wrong <= allowed; i++)
            wrong += sequence[i] != sequence[i + period];
        if (wrong <= allowed) {
            best = period;
            to_beat = (double)wrong / (double)compared - BETTER_FIT;
        }
    }
    return best;
}

typedef GW_VEC(gw_interval *) interval_list;

static bool is_candidate(const gw_graph *graph, const gw_interval *interval)
{
    return interval->complete && gw_interval_is_traffic(graph, interval);
}

/* The number of ranks in the interval's collective, or 0 if it is none. */
static int64_t width_of(const gw_graph *graph, const gw_interval *interval)
{
    const gw_part *part = gw_first_part(graph, interval);
    if (!is_candidate(graph, interval) || part->match == GW_NONE ||
        gw_operation_is_message(part->kind))
        return 0;
    return graph->match_first[part->match + 1] - graph->match_first[part->match];
}

typedef struct {
    int32_t communicator;
    int64_t width, count;
    int64_t first_end, last_end;
    int64_t traffic_until_last; /* the rank's intervals up to its last collective there */
} anchor;

/* The communicator whose collectives pace the rank: the widest, then the busiest, of those that
 * stay in use until about the end. GW_NONE if there is none. */
static int32_t choose_anchor(const gw_graph *graph, const gw_lane *lane)
{
    GW_VEC(anchor) anchors = {0};
    gw_map index = {0};
    int64_t traffic = 0, last_end = GW_NULL;
    GW_EACH_INTERVAL (interval, graph, lane) {
        if (!is_candidate(graph, interval))
            continue;
        traffic++;
        last_end = gw_max(last_end, interval->end);
        int64_t width = width_of(graph, interval);
        int32_t communicator = gw_first_part(graph, interval)->communicator;
        if (width == 0)
            continue;
        size_t at = gw_map_number(&index, (uint64_t)communicator);
        if (at >= anchors.count)
            gw_push(&anchors, {communicator, width, .first_end = interval->end});
        anchors.items[at].count++;
        anchors.items[at].last_end = interval->end;
        anchors.items[at].traffic_until_last = traffic;
    }

    anchor best = {.communicator = GW_NONE};
    GW_EACH (a, &anchors) {
        bool stops_early = traffic - a->traffic_until_last >= FEWEST_STEPS &&
                           last_end - a->last_end > a->last_end - a->first_end;
        bool better = a->width != best.width ? a->width > best.width : a->count > best.count;
        if (a->count >= FEWEST_STEPS && !stops_early && better)
            best = *a;
    }
    free(anchors.items);
    gw_map_free(&index);
    return best.communicator;
}

static void sign(const gw_graph *graph, const interval_list *list, bool sizes, uint64_t *signatures)
{
    for (size_t i = 0; i < list->count; i++) {
        const gw_part *part = gw_first_part(graph, list->items[i]);
        uint64_t signature = (uint64_t)part->communicator << 8 | part->kind;
        /* Only sizes on which a collective's members agree, so that they find the same steps. */
        bool agreed = gw_operation_size(part->kind, part->bytes, 1) != GW_NULL &&
                      gw_operation_order(part->kind, GW_NULL) != GW_ORDER_NONE;
        signatures[i] = gw_hash_mix(signature, sizes && agreed ? (uint64_t)part->bytes : 0);
    }
}

/* Jobs stop at the end of a step, so the last item that continues the pattern closes one. */
static void mark_repeats(const interval_list *list, const uint64_t *signatures, size_t period)
{
    size_t at = list->count - 1;
    while (at > period && (signatures[at] != signatures[at - period] ||
                           signatures[at - 1] != signatures[at - 1 - period]))
        at--;
    uint64_t closer = signatures[at];
    for (size_t since = period; at != SIZE_MAX; at--, since++) {
        if (since >= period && signatures[at] == closer) {
            list->items[at]->closes_step = true;
            since = 0;
        }
    }
}

/* A step may hold several equal collectives, which only the kernels before them tell apart. */
static size_t widen_period(const interval_list *list, const uint64_t *signatures, size_t period)
{
    uint64_t *with_work = gw_allocate(list->count, sizeof *with_work);
    for (size_t i = 0; i < list->count; i++)
        with_work[i] = gw_hash_mix(signatures[i], list->items[i]->lead_in);
    size_t wider = gw_find_period(with_work, list->count);
    free(with_work);
    return wider > period && wider % period == 0 && list->count / wider > FEWEST_STEPS ? wider
                                                                                       : period;
}

/* `periods` has the one that a communicator's first rank found, so that its others use the same. */
static bool mark_lane(gw_graph *graph, const gw_lane *lane, bool collectives, gw_map *periods)
{
    int32_t communicator = collectives ? choose_anchor(graph, lane) : GW_NONE;
    interval_list list = {0};
    GW_EACH_INTERVAL (interval, graph, lane)
        if (communicator == GW_NONE
                ? is_candidate(graph, interval)
                : gw_first_part(graph, interval)->communicator == communicator &&
                      width_of(graph, interval) > 0)
            gw_push(&list, interval);

    uint64_t *signatures = gw_allocate(list.count, sizeof *signatures);
    size_t period = 0;
    for (int sizes = 1; sizes >= 0 && period == 0; sizes--) {
        sign(graph, &list, sizes, signatures);
        period = gw_find_period(signatures, list.count);
    }
    if (period && communicator != GW_NONE) {
        if (gw_map_get(periods, (uint64_t)communicator) == GW_NULL)
            gw_map_set(periods, (uint64_t)communicator,
                       (int64_t)widen_period(&list, signatures, period));
        period = (size_t)gw_map_get(periods, (uint64_t)communicator);
    }
    if (period && period < list.count)
        mark_repeats(&list, signatures, period);
    else if (communicator != GW_NONE)
        GW_EACH (interval, &list)
            (*interval)->closes_step = true;
    free(signatures);
    free(list.items);
    return period > 0 || list.count == 0;
}

bool gw_mark_steps_by_pattern(gw_graph *graph, bool collectives)
{
    bool repeats = true;
    gw_map periods = {0};
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        repeats &= mark_lane(graph, &graph->lanes[rank], collectives, &periods);
    gw_map_free(&periods);
    return repeats;
}
