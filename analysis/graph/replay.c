#include "analysis/graph/replay.h"

#include "analysis/graph/schedule.h"

typedef struct {
    int64_t time; /* on the lane */
    int64_t host; /* when the host issued the last NCCL interval */
} rank_state;

typedef struct {
    const gw_graph *graph;
    const gw_scenario *scenario;
    const gw_start *next_start;
    const gw_end *next_end;
    const int32_t *next_match;
    rank_state *ranks;
    int64_t *at;     /* for each slot: when it was ready, then its start, then its end */
    int64_t *latest; /* for each match: the latest arrival so far */
    int64_t *step_ends;
    int64_t longest; /* the time of the outcome's `longest_wait` */
    gw_outcome outcome;
} replay;

static void arrive(replay *r, int32_t match, int64_t time)
{
    r->latest[match] = gw_max(r->latest[match], time);
}

static void start(replay *r, int64_t *at, int64_t *host, bool fixed)
{
    const gw_start *interval = r->next_start++;
    int64_t time = *at;
    if (interval->previous != GW_NONE)
        time = gw_max(time, r->at[interval->previous] + interval->lag);
    if (interval->is_nccl) {
        if (*host == GW_NULL)
            *host = gw_min(interval->posted, time);
        else
            *host += interval->host_work - (fixed ? interval->host_cut : 0);
        /* Outside the steady steps the host is taken to keep up. */
        if (!interval->steady)
            *host = gw_min(interval->posted, time);
        time = gw_max(time, gw_min(*host, interval->start));
    }
    *at = time;
    for (unsigned i = 0; i < interval->matches; i++)
        arrive(r, *r->next_match++, time);
}

static void add_wait(replay *r, const gw_end *interval, int64_t wait)
{
    r->outcome.wait += interval->counted == 1 ? wait : gw_scale(wait, interval->counted);
    const gw_interval *observed = &r->graph->intervals[interval->interval];
    if (wait > r->longest && observed->wait > r->longest) {
        r->longest = gw_min(wait, observed->wait);
        r->outcome.longest_wait = observed;
    }
}

static void end(replay *r, int64_t *at)
{
    const gw_end *interval = r->next_end++;
    int64_t unblocked = *at, transfer = interval->transfer;
    for (unsigned i = 0; i < interval->matches; i++)
        unblocked = gw_max(unblocked, r->latest[*r->next_match++]);

    if (interval->steady) {
        add_wait(r, interval, unblocked - *at);
        if (r->scenario->saved)
            transfer -= gw_scale(transfer, r->scenario->saved[interval->interval]);
        else if (r->scenario->free_transfers && interval->is_matched_traffic)
            transfer = 0;
    }
    *at = unblocked + transfer;
    if (interval->closed_step != GW_NONE)
        r->step_ends[interval->closed_step] = gw_max(r->step_ends[interval->closed_step], *at);
}

static void visit(replay *r, const gw_move *move)
{
    bool fixed = r->scenario->fixed && r->scenario->fixed[move->rank];
    rank_state *lane = &r->ranks[move->rank];
    lane->time += move->own - (fixed ? move->cut : 0);

    if (move->type == GW_NODE_POST && move->item != GW_NONE)
        arrive(r, move->item, lane->time);
    if (move->type == GW_NODE_ENTER || move->type == GW_NODE_READY)
        r->at[move->item] = lane->time;
    if (gw_move_starts(move))
        start(r, &r->at[move->item], &lane->host, fixed);
    if (gw_move_ends(move))
        end(r, &r->at[move->item]);
    if (move->type == GW_NODE_JOIN)
        lane->time = gw_max(lane->time, r->at[move->item]);
}

static int64_t *unknown_times(size_t count)
{
    int64_t *times = gw_allocate(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = GW_NULL;
    return times;
}

gw_outcome gw_replay(const gw_graph *graph, const gw_scenario *scenario, int64_t *step_times)
{
    const gw_schedule *schedule = graph->schedule;
    replay r = {
        .graph = graph,
        .scenario = scenario,
        .next_start = schedule->starts.items,
        .next_end = schedule->ends.items,
        .next_match = schedule->matches.items,
        .ranks = gw_allocate(graph->rank_count, sizeof *r.ranks),
        .at = gw_allocate((size_t)schedule->slot_count, sizeof *r.at),
        .latest = unknown_times(graph->match_count),
        .step_ends = unknown_times(graph->steps.count),
    };
    for (size_t rank = 0; rank < graph->rank_count; rank++)
        r.ranks[rank] = (rank_state){0, GW_NULL};
    if (graph->steps.count)
        r.step_ends[0] = graph->steps.items[0].end;
    GW_EACH (move, &schedule->moves)
        visit(&r, move);

    for (size_t step = 1; step < graph->steps.count; step++) {
        r.step_ends[step] = gw_max(r.step_ends[step], r.step_ends[step - 1]);
        int64_t time = r.step_ends[step] - r.step_ends[step - 1];
        r.outcome.time += graph->steps.items[step].steady ? time : 0;
        if (step_times)
            step_times[step] = time;
    }
    free(r.ranks);
    free(r.at);
    free(r.latest);
    free(r.step_ends);
    return r.outcome;
}
