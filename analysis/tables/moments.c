/* The moments worth a close look, and every wait around them. */
#include "analysis/reach.h"
#include "analysis/tables/study.h"

enum {
    WAITS_PER_RANK = 48,
    FEWEST_WAITS = 1 << 14,
    MOST_WAITS = 1 << 16,
    SLOW_STEPS = 3,
    /* A further moment is added only while each leaves every rank this many waits. */
    WAITS_FOR_A_FINDING = 4,
    WAITS_FOR_A_STEP = 16,
};

typedef struct {
    gw_study *study;
    int64_t ranks, budget;
    gw_reach reach;
} choice;

static void add_moment(choice *c, const char *reason, const gw_interval *interval, int64_t at,
                       int64_t waits_each)
{
    int64_t focus = interval ? interval->start + interval->wait : at;
    int64_t moments = (int64_t)c->reach.instants.count;
    if (moments > 0 && (moments + 1) * waits_each * c->ranks > c->budget)
        return;
    GW_EACH (instant, &c->reach.instants)
        if (*instant == focus)
            return;
    gw_push(&c->reach.instants, focus);
    gw_moment_result *row = gw_result_add(c->study->results, GW_R_MOMENTS);
    row->reason = gw_copy_text(reason);
    row->at = at;
    row->focus = focus;
    if (interval)
        row->waiting_rank = gw_input_number(&c->study->input, (size_t)interval->rank);
}

static void add_finding(choice *c, const gw_finding_result *finding)
{
    const gw_graph *graph = &c->study->graph;
    int32_t rank = gw_input_find_rank(&c->study->input, finding->rank);
    const gw_interval *found = NULL;
    if (rank != GW_NONE) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            found = interval->start == finding->at ? interval : found;
    }
    if (finding->at != GW_NULL)
        add_moment(c, "finding", found, finding->at, WAITS_FOR_A_FINDING);
}

/* Each steady step's longest wait, or NULL; to be freed. */
static const gw_interval **find_longest_waits(const gw_study *study)
{
    const gw_graph *graph = &study->graph;
    const gw_interval **longest = gw_allocate(graph->steps.count + 1, sizeof(gw_interval *));
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            const gw_interval **best = &longest[interval->step];
            if (interval->steady && gw_input_shows(&study->input, rank) &&
                (!*best || interval->wait > (*best)->wait))
                *best = interval;
        }
    }
    return longest;
}

static void add_slow_steps(choice *c)
{
    const gw_step_cost *costs = c->study->judgement.steps;
    size_t count = gw_study_is_judged(c->study) ? c->study->graph.steps.count : 0;
    const gw_interval **longest = find_longest_waits(c->study);
    for (int taken = 0; taken < SLOW_STEPS; taken++) {
        size_t slowest = count;
        for (size_t step = 0; step < count; step++)
            if (longest[step] && (slowest == count || costs[step].time > costs[slowest].time))
                slowest = step;
        if (slowest == count)
            break;
        add_moment(c, "slow_step", longest[slowest], longest[slowest]->start, WAITS_FOR_A_STEP);
        longest[slowest] = NULL;
    }
    free(longest);
}

/* Where communication stopped, or the recording if there was none. */
static void add_end(choice *c)
{
    const gw_graph *graph = &c->study->graph;
    const gw_interval *last = NULL;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank])
            last = !last || interval->end > last->end ? interval : last;
    }
    const gw_input *input = &c->study->input;
    add_moment(c, "end", last, last ? last->start : gw_min(input->end, input->to), 0);
}

/* With a reach below 0 it only counts them. */
static void list_waits(choice *c, int64_t reach)
{
    const gw_graph *graph = &c->study->graph;
    const gw_input *input = &c->study->input;
    for (size_t rank = 0; rank < graph->rank_count; rank++) {
        if (!gw_input_shows(input, rank))
            continue;
        GW_EACH_INTERVAL (interval, graph, &graph->lanes[rank]) {
            if (interval->blocker == GW_NONE)
                continue;
            int32_t blocker = gw_late_interval(graph, interval)->rank;
            if (reach < 0)
                gw_reach_count(&c->reach, interval->start, interval->end);
            else if (gw_reach_needed(&c->reach, interval->start, interval->end) <= reach)
                *(gw_wait_result *)gw_result_add(c->study->results, GW_R_WAITS) = (gw_wait_result){
                    gw_input_number(input, rank), interval->library == GW_LIBRARY_MPI,
                    interval->row, interval->wait, gw_input_number(input, (size_t)blocker)};
        }
    }
}

gw_status gw_tabulate_moments(gw_study *study)
{
    choice c = {.study = study};
    for (size_t rank = 0; rank < study->graph.rank_count; rank++)
        c.ranks += gw_input_shows(&study->input, rank);
    c.budget = gw_min(MOST_WAITS, gw_max(FEWEST_WAITS, c.ranks * WAITS_PER_RANK));

    const gw_stuck_result *stuck = gw_result_count(study->results, GW_R_STUCK)
                                       ? gw_result_row(study->results, GW_R_STUCK, 0)
                                       : NULL;
    if (stuck && stuck->since != GW_NULL)
        add_moment(&c, "hang", NULL, stuck->since, 0);
    for (size_t row = 0; row < gw_result_count(study->results, GW_R_FINDINGS); row++)
        add_finding(&c, gw_result_row(study->results, GW_R_FINDINGS, row));
    add_slow_steps(&c);
    if (c.reach.instants.count == 0)
        add_end(&c);

    list_waits(&c, -1);
    int64_t reach = gw_max(0, gw_reach_within(&c.reach, c.budget));
    list_waits(&c, reach);
    for (size_t row = 0; row < c.reach.instants.count && reach < GW_REACH_ALL; row++)
        ((gw_moment_result *)gw_result_row(study->results, GW_R_MOMENTS, row))->reach_ns = reach;
    free(c.reach.instants.items);
    return GW_OK;
}
