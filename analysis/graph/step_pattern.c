/* Steps from the repeats in what a rank communicates. */
#include "analysis/graph/step_marks.h"
#include "base/search.h"
#include "format/operation.h"

enum {
    LONGEST_PERIOD = 4096,
    MOST_EXAMINED = 4 * LONGEST_PERIOD,
};

/* The share of a pattern's items that may differ from those one period earlier. */
static const double MOST_MISMATCH = 0.25;
/* How much better a longer period must fit to replace a shorter one. */
static const double BETTER_FIT = 0.005;

/* The windows without the run's start and end; to be freed. The last of several is kept whole: it
 * is the longest of a sample, and rarely holds the end. */
static gw_stretches middle_of(const gw_stretches *windows)
{
    int64_t count = windows->count ? windows->items[windows->count - 1].end : 0;
    bool several = windows->count > 1;
    int64_t from = gw_max((count - MOST_EXAMINED) / (several ? 1 : 2), count / 8);
    int64_t to = several ? count : count - from;
    gw_stretches middle = {0};
    GW_EACH (window, windows)
        if (window->end > from)
            gw_push(&middle, {gw_max(window->start, from), gw_min(window->end, to)});
    return middle;
}

/* How many items of a window are compared with earlier ones. In a window of less than two periods
 * some items would be compared with none, and any period that avoids the odd ones would fit. */
static int64_t comparisons(const gw_stretch *window, int64_t period)
{
    int64_t length = window->end - window->start;
    return length >= 2 * period ? length - period : 0;
}

size_t gw_find_period(const uint64_t *sequence, const gw_stretches *windows)
{
    gw_stretches middle = middle_of(windows);
    size_t best = 0;
    double to_beat = MOST_MISMATCH;
    for (int64_t period = 1; period <= LONGEST_PERIOD && to_beat >= 0; period++) {
        int64_t compared = 0, wrong = 0;
        GW_EACH (window, &middle)
            compared += comparisons(window, period);
        if (compared == 0)
            break;
        int64_t allowed = (int64_t)(to_beat * (double)compared);
        GW_EACH (window, &middle)
            for (int64_t i = window->end - comparisons(window, period);
                 i < window->end && wrong <= allowed; i++)
                wrong += sequence[i] != sequence[i - period];
        if (wrong <= allowed) {
            best = (size_t)period;
            to_beat = gw_ratio(wrong, compared) - BETTER_FIT;
        }
    }
    free(middle.items);
    return best;
}

/* The intervals of one rank in which a pattern is looked for. */
typedef struct {
    GW_VEC(gw_interval *) intervals;
    gw_stretches windows; /* of their indices */
} series;

/* What a communicator's first rank found, so that its others find the same steps. */
typedef struct {
    gw_graph *graph;
    const gw_input *input;
    gw_map periods;   /* by communicator */
    int32_t *windows; /* for each match, the window that it lies in, from 1; or 0 */
} search;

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
    return (int64_t)gw_match_size(graph, (size_t)part->match);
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
        bool stops_early = traffic - a->traffic_until_last >= GW_FEWEST_STEPS &&
                           last_end - a->last_end > a->last_end - a->first_end;
        bool better = a->width != best.width ? a->width > best.width : a->count > best.count;
        if (a->count >= GW_FEWEST_STEPS && !stops_early && better)
            best = *a;
    }
    free(anchors.items);
    gw_map_free(&index);
    return best.communicator;
}

/* A window opens as its first operation is issued, so pauses are counted from their starts. */
static int32_t window_of(const search *s, const gw_interval *interval)
{
    const gw_stretches *pauses = &s->input->pauses[interval->rank];
    return 1 +
           (int32_t)GW_SKIP_WHILE(i, 0, pauses->count, pauses->items[i].start < interval->posted);
}

/* A communicator's collectives, or with GW_NONE all of the rank's intervals. */
static series gather(search *s, const gw_lane *lane, int32_t communicator)
{
    series found = {0};
    int32_t last_window = 0;
    GW_EACH_INTERVAL (interval, s->graph, lane) {
        const gw_part *part = gw_first_part(s->graph, interval);
        if (communicator == GW_NONE
                ? !is_candidate(s->graph, interval)
                : part->communicator != communicator || width_of(s->graph, interval) == 0)
            continue;
        if (communicator != GW_NONE && s->windows[part->match] == 0)
            s->windows[part->match] = window_of(s, interval);
        int32_t window = communicator == GW_NONE ? window_of(s, interval) : s->windows[part->match];
        if (found.windows.count == 0 || window != last_window)
            gw_push(&found.windows, {.start = (int64_t)found.intervals.count});
        last_window = window;
        gw_push(&found.intervals, interval);
        found.windows.items[found.windows.count - 1].end = (int64_t)found.intervals.count;
    }
    return found;
}

static void sign(const gw_graph *graph, const series *list, bool sizes, uint64_t *signatures)
{
    for (size_t i = 0; i < list->intervals.count; i++) {
        const gw_part *part = gw_first_part(graph, list->intervals.items[i]);
        uint64_t signature = (uint64_t)part->communicator << 8 | part->kind;
        /* Only sizes on which a collective's members agree, so that they find the same steps. */
        bool agreed = gw_operation_size(part->kind, part->bytes, 1) != GW_NULL &&
                      gw_operation_order(part->kind, GW_NULL) != GW_ORDER_NONE;
        signatures[i] = gw_hash_mix(signature, sizes && agreed ? (uint64_t)part->bytes : 0);
    }
}

/* Jobs stop at the end of a step, so the last item that continues the pattern closes one. Where a
 * window ends instead, the steps begin at another place, but are whole all the same. */
static void mark_repeats(const series *list, const uint64_t *signatures, size_t period)
{
    size_t last = list->intervals.count - 1;
    while (last > period && (signatures[last] != signatures[last - period] ||
                             signatures[last - 1] != signatures[last - 1 - period]))
        last--;
    GW_EACH (window, &list->windows) {
        size_t since = period;
        for (int64_t at = gw_min(window->end - 1, (int64_t)last); at >= window->start;
             at--, since++) {
            if (since >= period && signatures[at] == signatures[last]) {
                list->intervals.items[at]->closes_step = true;
                since = 0;
            }
        }
    }
}

/* A step may hold several equal collectives, which only the kernels before them tell apart. */
static size_t widen_period(const series *list, const uint64_t *signatures, size_t period)
{
    size_t count = list->intervals.count;
    uint64_t *with_work = gw_allocate(count, sizeof *with_work);
    for (size_t i = 0; i < count; i++)
        with_work[i] = gw_hash_mix(signatures[i], list->intervals.items[i]->lead_in);
    size_t wider = gw_find_period(with_work, &list->windows);
    free(with_work);
    return period > 0 && wider > period && wider % period == 0 && count / wider > GW_FEWEST_STEPS
               ? wider
               : period;
}

static bool mark_lane(search *s, const gw_lane *lane, bool collectives)
{
    int32_t communicator = collectives ? choose_anchor(s->graph, lane) : GW_NONE;
    series list = gather(s, lane, communicator);
    size_t count = list.intervals.count, period = 0;
    uint64_t *signatures = gw_allocate(count, sizeof *signatures);
    for (int sizes = 1; sizes >= 0 && period == 0; sizes--) {
        sign(s->graph, &list, sizes, signatures);
        period = gw_find_period(signatures, &list.windows);
    }
    if (period && communicator != GW_NONE) {
        if (gw_map_get(&s->periods, (uint64_t)communicator) == GW_NULL)
            gw_map_set(&s->periods, (uint64_t)communicator,
                       (int64_t)widen_period(&list, signatures, period));
        period = (size_t)gw_map_get(&s->periods, (uint64_t)communicator);
    }
    if (period && period < count)
        mark_repeats(&list, signatures, period);
    else if (communicator != GW_NONE)
        GW_EACH (interval, &list.intervals)
            (*interval)->closes_step = true;
    free(signatures);
    free(list.intervals.items);
    free(list.windows.items);
    return period > 0 || count == 0;
}

bool gw_mark_steps_by_pattern(gw_graph *graph, const gw_input *input, bool collectives)
{
    bool repeats = true;
    search s = {graph, input, .windows = gw_allocate(graph->match_count, sizeof *s.windows)};
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        repeats &= mark_lane(&s, &graph->lanes[rank], collectives);
    gw_map_free(&s.periods);
    free(s.windows);
    return repeats;
}
