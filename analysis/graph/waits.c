/* Observed blocking: an interval waits until the latest arrival that came before its own end. */
#include "analysis/graph/graph.h"
#include "base/search.h"
#include "format/operation.h"

enum {
    /* GPUs of one host stamp the same instant this far apart at worst. */
    STAMP_ERROR_NS = 100000,
    /* Messages up to this size leave without waiting for their receiver. */
    EAGER_BYTES = 4096,
};

static int compare_arrivals(const void *left, const void *right, void *parts)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    int order = gw_compare(((gw_part *)parts)[a].arrival, ((gw_part *)parts)[b].arrival);
    return order ? order : gw_compare(a, b);
}

/* An arrival stamped just after an end that it must precede would turn every other rank's wait into
 * transfer, so it is moved back to before that end. */
static void mend_stamps(gw_graph *graph, const int32_t *parts, size_t count)
{
    int64_t first_end = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const gw_part *part = &graph->parts[parts[i]];
        if (gw_operation_order(part->kind, part->bytes) == GW_ORDER_ALL || part->kind == GW_OP_RECV)
            first_end = gw_min(first_end, graph->intervals[part->interval].end);
    }
    for (size_t i = 0; i < count; i++) {
        gw_part *part = &graph->parts[parts[i]];
        gw_interval *late = &graph->intervals[part->interval];
        bool is_first = part->interval == graph->lanes[late->rank].first_interval;
        if (part->arrival < first_end || part->arrival - first_end > STAMP_ERROR_NS ||
            part->arrival != late->start || (!is_first && late[-1].end >= first_end))
            continue;
        late->start = first_end - 1;
        late->posted = gw_min(late->posted, late->start);
        GW_EACH_PART (carried, graph, late)
            carried->arrival = gw_min(carried->arrival, late->start);
    }
}

static gw_interval *interval_of(const gw_graph *graph, int32_t part)
{
    return &graph->intervals[graph->parts[part].interval];
}

/* Most MPIs move a non-blocking operation on only inside a call. So partners that end together with
 * the last completing call were waiting for that call to begin. */
static void wait_for_progress(gw_graph *graph, const int32_t *parts, size_t count)
{
    int32_t last = *parts;
    for (size_t i = 1; i < count; i++)
        if (interval_of(graph, parts[i])->start > interval_of(graph, last)->start)
            last = parts[i];
    const gw_interval *late = interval_of(graph, last);
    int64_t away = late->start - graph->parts[last].arrival;
    for (size_t i = 0; i < count && away > 0; i++) {
        const gw_interval *other = interval_of(graph, parts[i]);
        graph->parts[last].moves_on |= other->start < late->start && other->end > late->start &&
                                       other->end - late->end < away / 4;
    }
    for (size_t i = 0; i < count && graph->parts[last].moves_on; i++) {
        gw_interval *other = interval_of(graph, parts[i]);
        if (other->end > late->start && late->start - other->start > other->wait) {
            other->wait = late->start - other->start;
            other->blocker = last;
            graph->parts[parts[i]].depends = true;
        }
    }
}

static void find_blockers(gw_graph *graph, const int32_t *parts, size_t count, bool complete)
{
    for (size_t i = 0; i < count; i++) {
        gw_part *part = &graph->parts[parts[i]];
        gw_interval *interval = &graph->intervals[part->interval];
        size_t arrived =
            GW_SKIP_WHILE(k, i + 1, count, graph->parts[parts[k]].arrival < interval->end);
        int64_t wait = graph->parts[parts[arrived - 1]].arrival - interval->start;
        interval->matched = true;
        interval->complete |= complete;
        part->left_early = arrived < count;
        part->depends = wait > 0;
        if (wait > interval->wait) {
            interval->wait = wait;
            interval->blocker = parts[arrived - 1];
        }
    }
}

static uint64_t class_of(const gw_part *part)
{
    uint64_t magnitude = part->bytes > 0 ? (uint64_t)__builtin_clzll((uint64_t)part->bytes) : 0;
    return (uint64_t)part->communicator << 24 | magnitude << 16 | (uint64_t)part->kind << 8 |
           part->is_root;
}

static void note_eager_class(gw_graph *graph, gw_part *part, void *eager)
{
    (void)graph;
    if (part->left_early)
        gw_map_set(eager, class_of(part), true);
}

/* A part that did not wait might have, had its partners come later. It would not, if others like it
 * were seen to leave before their partners came. */
static void decide_dependence(gw_graph *graph, gw_part *part, void *eager)
{
    if (part->match == GW_NONE || !graph->intervals[part->interval].matched)
        return;
    gw_order order = gw_operation_order(part->kind, part->bytes);
    bool needs_others = order == GW_ORDER_ALL || part->kind == GW_OP_RECV ||
                        (order == GW_ORDER_TO_ROOT && part->is_root) ||
                        (order == GW_ORDER_FROM_ROOT && !part->is_root);
    bool small = order != GW_ORDER_NONE && part->bytes != GW_NULL && part->bytes <= EAGER_BYTES;
    part->depends |= needs_others || (!small && gw_map_get(eager, class_of(part)) == GW_NULL);
}

static void note_partial(gw_graph *graph, gw_part *part, void *unused)
{
    (void)unused;
    int64_t members = gw_operation_is_message(part->kind) || part->communicator == GW_NONE
                          ? 2
                          : graph->communicators[part->communicator].size;
    graph->intervals[part->interval].partial |=
        (part->match == GW_NONE ? 1 : (int64_t)gw_match_size(graph, (size_t)part->match)) < members;
}

void gw_graph_find_waits(gw_graph *graph)
{
    /* Ranks may have left no trace, so "all" is the most in any match of a communicator. */
    size_t *widest = gw_allocate(graph->communicator_count + 1, sizeof *widest);
    for (size_t match = 0; match < graph->match_count; match++) {
        const int32_t *parts = gw_match_parts(graph, match);
        size_t count = gw_match_size(graph, match);
        mend_stamps(graph, parts, count);
        if (count > 1 && count > widest[graph->parts[*parts].communicator + 1])
            widest[graph->parts[*parts].communicator + 1] = count;
    }
    for (size_t match = 0; match < graph->match_count; match++) {
        int32_t *parts = gw_match_parts(graph, match);
        size_t count = gw_match_size(graph, match);
        if (count < 2)
            continue;
        qsort_r(parts, count, sizeof *parts, compare_arrivals, graph->parts);
        const gw_part *first = &graph->parts[*parts];
        find_blockers(graph, parts, count,
                      gw_operation_is_message(first->kind) ||
                          count == widest[first->communicator + 1]);
        wait_for_progress(graph, parts, count);
    }
    free(widest);
    gw_graph_each_part(graph, note_partial, NULL);

    gw_map eager = {0};
    gw_graph_each_part(graph, note_eager_class, &eager);
    gw_graph_each_part(graph, decide_dependence, &eager);
    gw_map_free(&eager);

    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        gw_cover waiting = GW_EMPTY_COVER;
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            interval->counted =
                gw_cover_add(&waiting, interval->start, interval->start + interval->wait);
    }
}
