/* Places clocks one at a time, each against all placed before it, the best linked first. So hosts
 * that meet only through others are aligned without ever looking at pairs of clocks. */
#include "merge/clock/solver.h"

enum {
    LEVELS = 66,
    LONGEST_FLIGHT = 50000, /* more room than this on a link comes from lateness */
};

/* A clock's links to the placed ones. */
typedef struct {
    size_t coinciding, lower, upper;
    int level; /* the highest at which it has queued */
    bool placed;
} candidate;

typedef struct {
    GW_VEC(int32_t) clocks;
    size_t next;
} queue;

typedef struct {
    gw_solver *solver;
    gw_consensus *consensuses;
    candidate *candidates;
    int64_t flight;
    queue queues[LEVELS]; /* first in, first out, which keeps the chains of estimates short */
} placement;

/* Grows with the logarithm of the evidence that limits an offset from both sides. */
static int level_of(const candidate *links)
{
    size_t both =
        2 * links->coinciding + (links->lower < links->upper ? links->lower : links->upper);
    return both ? LEVELS - 1 - __builtin_clzll(both) : links->lower || links->upper;
}

/* Tells a meeting's other clocks of the first start, end or coinciding end placed in it. */
static void announce(placement *state, size_t index, bool start, bool end, bool coinciding)
{
    const gw_clock_meeting *meeting = &state->solver->problem->meetings[index];
    for (size_t i = 0; i < meeting->count; i++) {
        gw_clock_party party = gw_clock_party_of(state->solver, meeting, i);
        candidate *links = &state->candidates[party.clock];
        if (links->placed)
            continue;
        links->coinciding += coinciding && party.source && party.sink;
        links->lower += start && party.sink;
        links->upper += end && party.source;
        int level = level_of(links);
        if (level > links->level) {
            links->level = level;
            gw_push(&state->queues[level].clocks, party.clock);
        }
    }
}

/* The median of the first three ends, so that no one host's habits or bad stamps decide. */
static void add_end(gw_consensus *seen, const gw_observation *observation)
{
    int64_t end = observation->time + observation->lag + observation->offset;
    seen->transfer = seen->ends ? gw_min(seen->transfer, observation->length) : observation->length;
    if (seen->ends == 0)
        seen->coinciding_end = end;
    else if (seen->ends == 1)
        seen->second_end = end;
    else if (seen->ends == 2)
        seen->coinciding_end = gw_max(gw_min(seen->coinciding_end, seen->second_end),
                                      gw_min(gw_max(seen->coinciding_end, seen->second_end), end));
    seen->ends++;
}

static void add_to_consensus(placement *state, const gw_observation *observation)
{
    gw_consensus *seen = &state->consensuses[observation->meeting];
    bool start = observation->source && seen->latest_start == GW_NULL;
    bool end = observation->sink && seen->earliest_end == GW_NULL;
    bool coinciding = gw_observation_coincides(observation) && seen->coinciding_end == GW_NULL;
    if (observation->source)
        seen->latest_start =
            gw_max(seen->latest_start, gw_observation_start(observation) + observation->offset);
    if (end ||
        (observation->sink && observation->time + observation->offset < seen->earliest_end)) {
        seen->earliest_end = observation->time + observation->offset;
        seen->receive_length = observation->length;
    }
    if (gw_observation_coincides(observation))
        add_end(seen, observation);
    if (start || end || coinciding)
        announce(state, observation->meeting, start, end, coinciding);
}

static void place(placement *state, int32_t clock, int32_t root, bool estimate)
{
    gw_clock_track *track = &state->solver->tracks[clock];
    int64_t root_set_out = state->solver->problem->clocks[root].set_out;
    track->root = root;
    track->set_out = state->solver->problem->clocks[clock].set_out;
    track->rough = track->set_out && root_set_out
                       ? root_set_out + state->solver->tracks[root].wall - track->set_out
                       : GW_NULL;
    track->tolerance = clock == root ? 0 : GW_UNBOUNDED;
    track->gap = track->width = track->outvoted = 0;
    for (gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++) {
        observation->offset = track->wall;
        observation->outvoted = false;
    }
    if (estimate && clock != root)
        gw_clock_estimate(track, state->consensuses, state->flight);
    state->candidates[clock].placed = true;
    gw_push(&state->solver->order, clock);
    for (size_t i = 0; i < track->count; i++)
        add_to_consensus(state, &track->observations[i]);
}

/* The best linked clock that is not placed yet, or -1. */
static int32_t next_clock(placement *state)
{
    for (queue *waiting = state->queues + LEVELS - 1; waiting > state->queues; waiting--) {
        while (waiting->next < waiting->clocks.count) {
            int32_t clock = waiting->clocks.items[waiting->next++];
            if (!state->candidates[clock].placed)
                return clock;
        }
    }
    return -1;
}

static void place_all(gw_solver *solver, bool estimate, int64_t flight)
{
    const gw_clock_problem *problem = solver->problem;
    placement state = {
        .solver = solver,
        .flight = flight,
        .consensuses = gw_allocate(problem->meeting_count + 1, sizeof(gw_consensus)),
        .candidates = gw_allocate(problem->clock_count, sizeof(candidate)),
    };
    for (size_t i = 0; i < problem->meeting_count; i++)
        state.consensuses[i] = (gw_consensus){
            .latest_start = GW_NULL, .earliest_end = GW_NULL, .coinciding_end = GW_NULL};
    for (size_t i = 0; i < problem->clock_count; i++)
        state.candidates[i].placed = solver->tracks[i].failed;
    solver->order.count = 0;
    for (int32_t root = 0; (size_t)root < problem->clock_count; root++) {
        if (state.candidates[root].placed)
            continue;
        for (int32_t clock = root; clock >= 0; clock = next_clock(&state))
            place(&state, clock, root, estimate);
    }
    for (size_t i = 0; i < LEVELS; i++)
        free(state.queues[i].clocks.items);
    free(state.candidates);
    free(state.consensuses);
}

/* In a ring whose messages go one way, the clock that closes it is left the flights of all links.
 */
static int64_t flight_in_ring(const gw_solver *solver)
{
    int64_t one_sided = 0, room = GW_UNBOUNDED;
    for (size_t i = 0; i < solver->order.count; i++) {
        int64_t width = solver->tracks[solver->order.items[i]].width;
        one_sided += width == GW_UNBOUNDED;
        if (width > 0)
            room = gw_min(room, width);
    }
    int64_t flight = room / (one_sided + 2);
    return one_sided && flight < LONGEST_FLIGHT ? flight : 0;
}

void gw_clock_place(gw_solver *solver, bool estimate)
{
    place_all(solver, estimate, 0);
    int64_t flight = flight_in_ring(solver);
    if (flight)
        place_all(solver, estimate, flight);
}
