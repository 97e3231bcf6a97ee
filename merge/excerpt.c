#include "merge/excerpt.h"

#include "base/parallel.h"
#include "base/rank_list.h"
#include "merge/survey.h"

enum {
    FIRST_MARGIN = 100 * 1000 * 1000,
    QUEUE_TIME = 1000 * 1000 * 1000, /* from a launch to its kernel, which needs both */
    WIDENING_BITS = 4,               /* of each further try's margin */
    MOST_TRIES = 4,
};

static gw_clock_input *clock_of(const gw_merge *merge, const gw_trace *trace)
{
    return &merge->clocks.items[merge->processes.items[trace->owner].clock];
}

static bool is_shown(const gw_excerpt *excerpt, const gw_trace *trace)
{
    return !excerpt->ranks || gw_rank_list_has(excerpt->ranks, trace->process.rank);
}

/* Their times then hold among themselves, whatever the others do. */
static bool shown_share_a_clock(const gw_merge *merge, const gw_excerpt *excerpt)
{
    const gw_clock_input *shared = NULL;
    GW_EACH (trace, &merge->traces) {
        if (!is_shown(excerpt, trace))
            continue;
        if (shared && shared != clock_of(merge, trace))
            return false;
        shared = clock_of(merge, trace);
    }
    return true;
}

static void recount(void *context, size_t index)
{
    gw_merge_rank *rank = &((gw_merge *)context)->ranks.items[index];
    memset(rank->rows, 0, sizeof rank->rows);
    for (gw_trace *trace = rank->traces; trace < rank->traces + rank->trace_count; trace++) {
        if (trace->wanted.is_part)
            gw_trace_count_rows(trace);
        for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
            rank->rows[kind] += trace->rows[kind];
    }
}

void gw_excerpt_choose(gw_merge *merge, const gw_excerpt *excerpt, int earlier_tries)
{
    if (!excerpt->from && !excerpt->to && !excerpt->ranks)
        return;
    int64_t start = INT64_MAX, end = INT64_MIN; /* on the wall clock */
    int64_t margin = (int64_t)FIRST_MARGIN << WIDENING_BITS * earlier_tries, queue_time = 0;
    GW_EACH (trace, &merge->traces) {
        int64_t to_wall = clock_of(merge, trace)->to_wall;
        if (gw_trace_is_imported(trace) || trace->process.wall == GW_NULL || to_wall == GW_NULL)
            return;
        start = gw_min(start, trace->process.started + to_wall);
        end = gw_max(end, clock_of(merge, trace)->last + to_wall);
        queue_time = trace->rows[GW_KERNELS] ? QUEUE_TIME : queue_time;
    }
    int64_t from = gw_min(excerpt->from, end - start), to = end - start;
    to = excerpt->to ? gw_min(excerpt->to, to) : to;
    bool by_time =
        earlier_tries < MOST_TRIES && to - from + 2 * (margin + queue_time) < (end - start) / 2;
    bool by_rank = !by_time && excerpt->ranks && !excerpt->from && !excerpt->to &&
                   shown_share_a_clock(merge, excerpt);
    GW_EACH (trace, &merge->traces) {
        int64_t origin = start - clock_of(merge, trace)->to_wall;
        bool is_first = trace == merge->processes.items[trace->owner].traces;
        trace->wanted =
            (gw_wanted_blocks){by_time || (by_rank && !is_shown(excerpt, trace)),
                               by_time ? origin + from - margin - queue_time : INT64_MAX,
                               by_time ? origin + to + margin + queue_time : INT64_MIN,
                               is_first && merge->clocks.count > 1 ? margin : 0};
    }
    merge->counted_from = by_rank ? INT64_MAX : merge->counted_from;
    merge->margin = by_time ? margin / 2 + queue_time : 0;
    if (by_time || by_rank)
        gw_parallel_for(merge->ranks.count, recount, merge);
}

/* The summary of a clock's bounds would be that of the stretch that was left out. False if the
 * clock met no other in the part that was read. */
static bool narrow_bounds(gw_clock_model *model, const gw_wanted_blocks *read, int64_t from,
                          int64_t to)
{
    bool has_met = false;
    model->summary.below = model->summary.above = GW_NULL;
    const gw_clock_knot_row *last = model->knots + model->knot_count - 1;
    for (const gw_clock_knot_row *knot = model->knots; knot <= last; knot++) {
        has_met |= knot < last && knot->raw >= read->from && knot->raw <= read->to;
        if ((knot < last && knot[1].raw + knot[1].offset < from) ||
            (knot > model->knots && knot[-1].raw + knot[-1].offset > to))
            continue;
        model->summary.below = gw_max(model->summary.below, knot->below);
        model->summary.above = gw_max(model->summary.above, knot->above);
    }
    return has_met && model->summary.source == GW_CLOCK_OPERATIONS;
}

static bool confirm_time(gw_merge *merge, const gw_excerpt *excerpt)
{
    int64_t start = INT64_MAX, end = INT64_MIN;
    GW_EACH (trace, &merge->traces) {
        start = gw_min(start, gw_clock_align(trace->model, trace->process.started));
        end = gw_max(end, gw_clock_align(trace->model, clock_of(merge, trace)->last));
    }
    int64_t from = start + gw_min(excerpt->from, end - start);
    int64_t to = excerpt->to ? start + gw_min(excerpt->to, end - start) : end;
    bool is_enough = true;
    GW_EACH (trace, &merge->traces)
        is_enough &= gw_clock_align(trace->model, trace->wanted.from) <= from - merge->margin &&
                     gw_clock_align(trace->model, trace->wanted.to) >= to + merge->margin;
    for (size_t i = 1; i < merge->clocks.count; i++)
        is_enough &=
            narrow_bounds(&merge->models[i], &merge->clock_owners.items[i]->wanted, from, to);
    merge->counted_from = from;
    merge->counted_to = to;
    return is_enough;
}

bool gw_excerpt_confirm(gw_merge *merge, const gw_excerpt *excerpt)
{
    if (merge->margin && !confirm_time(merge, excerpt))
        return false;
    GW_EACH (rank, &merge->ranks) {
        if (is_shown(excerpt, rank->traces))
            continue;
        for (size_t i = 0; i < rank->trace_count; i++)
            rank->traces[i].wanted = (gw_wanted_blocks){true, INT64_MAX, INT64_MIN, 0};
        for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
            rank->rows[kind] = gw_kind_is_event(kind) ? 0 : rank->rows[kind];
    }
    return true;
}

gw_excerpt gw_excerpt_of_clips(const gw_merge *merge)
{
    int64_t start = INT64_MAX, from = INT64_MIN, to = INT64_MAX;
    GW_EACH (trace, &merge->traces) {
        start = gw_min(start, gw_clock_align(trace->model, trace->process.started));
        if (trace->wanted.from >= trace->wanted.to)
            continue;
        from = gw_max(from, gw_clock_align(trace->model, trace->wanted.from));
        to = gw_min(to, gw_clock_align(trace->model, trace->wanted.to));
    }
    return to == INT64_MAX ? (gw_excerpt){0}
                           : (gw_excerpt){.from = gw_max(0, from - start), gw_max(1, to - start)};
}
