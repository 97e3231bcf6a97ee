/* Carries limits from clock to clock through meetings, and along each clock within the drift limit.
 *
 * An observation's `room` is how far its offset can move to one side. Upwards, a start cannot pass
 * the latest instant that its meeting's ends allow; downwards it is the mirror image. Starting from
 * no limit but the roots', this gives the bounds. Starting from no room at all, it gives the least
 * move that mends every broken order. Both are shortest paths, found by sweeps to and fro. */
#include "merge/clock/solver.h"

enum {
    MOST_SWEEPS = 24,
    BOUND_SWEEPS = 4, /* bounds hold after any sweep; later ones only tighten them */
    ROUNDING = 4,     /* nanoseconds that a strict repair leaves for the knots */
};

typedef struct {
    const gw_solver *solver;
    int side;
    gw_repair rules;
    bool for_bounds;
    int64_t *room;     /* by observation */
    int64_t *meetings; /* the furthest that each one's instant can be, times `side` */
    bool changed;      /* in this sweep, a meeting's limit tightened */
    bool reached;      /* ... or it got its first */
    bool root_pushed;
} relaxation;

/* An observation's start (`side` -1) or end (1) in aligned time, times `side`, at its most lenient.
 */
static int64_t stamp_of(const relaxation *state, const gw_observation *observation, int side)
{
    int64_t error = state->rules.lenient ? gw_observation_stamp_error(observation) : -ROUNDING;
    if (!state->rules.lenient && gw_observation_coincides(observation) &&
        observation->length / 2 < ROUNDING)
        error = 0;
    if (side > 0)
        return observation->time + observation->offset + error;
    /* The offset at a start is not quite the one at the end. */
    int64_t drift = observation->sink ? gw_clock_drift_between(0, observation->length) : 0;
    if (state->for_bounds)
        error += 2 * drift;
    else if (error < 0)
        error -= drift - observation->sink;
    return -(gw_observation_start(observation) + observation->offset) + error;
}

static bool has_stamp(const relaxation *state, const gw_observation *observation, int side)
{
    return !observation->outvoted && !(observation->presumed && state->for_bounds) &&
           (side > 0 ? observation->sink : observation->source);
}

static void take_from_meetings(relaxation *state, const gw_clock_track *track, int64_t *room,
                               bool root)
{
    for (size_t i = 0; i < track->count; i++) {
        const gw_observation *observation = &track->observations[i];
        int64_t limit = state->meetings[observation->meeting];
        if (limit == GW_UNBOUNDED || !has_stamp(state, observation, -state->side))
            continue;
        limit += stamp_of(state, observation, -state->side);
        if (root)
            state->root_pushed |= limit < 0;
        else
            room[i] = gw_min(room[i], state->for_bounds ? gw_max(limit, 0) : limit);
    }
}

static void carry(const relaxation *state, const gw_clock_track *track, int64_t *room, size_t from,
                  size_t to)
{
    if (room[from] >= room[to])
        return;
    const gw_observation *a = &track->observations[from], *b = &track->observations[to];
    int64_t spare =
        gw_clock_drift_between(a->time, b->time) - state->side * (b->offset - a->offset);
    room[to] = gw_min(room[to], room[from] + (state->rules.bend ? gw_max(spare, 0) : 0));
}

static void give_to_meetings(relaxation *state, const gw_clock_track *track, const int64_t *room)
{
    for (size_t i = 0; i < track->count; i++) {
        const gw_observation *observation = &track->observations[i];
        if (room[i] == GW_UNBOUNDED || !has_stamp(state, observation, state->side))
            continue;
        int64_t *limit = &state->meetings[observation->meeting];
        int64_t own = stamp_of(state, observation, state->side) + room[i];
        if (own < *limit) {
            state->changed = true;
            state->reached |= *limit == GW_UNBOUNDED;
            *limit = own;
        }
    }
}

static void relax_clock(relaxation *state, int32_t clock)
{
    const gw_clock_track *track = &state->solver->tracks[clock];
    int64_t *room = state->room + (track->observations - state->solver->observations);
    take_from_meetings(state, track, room, track->root == clock);
    for (size_t i = 1; i < track->count; i++)
        carry(state, track, room, i - 1, i);
    for (size_t i = track->count; i > 1; i--)
        carry(state, track, room, i - 1, i - 2);
    give_to_meetings(state, track, room);
}

/* Fills state->room, which the caller frees. Returns whether it came to rest. */
static bool relax(relaxation *state)
{
    const gw_solver *solver = state->solver;
    size_t meeting_count = solver->problem->meeting_count, clocks = solver->order.count;
    state->room = gw_allocate(solver->observation_count + 1, sizeof *state->room);
    state->meetings = gw_allocate(meeting_count + 1, sizeof *state->meetings);
    for (size_t i = 0; i < meeting_count; i++)
        state->meetings[i] = GW_UNBOUNDED;
    for (size_t k = 0; k < solver->order.count; k++) {
        int32_t clock = solver->order.items[k];
        const gw_clock_track *track = &solver->tracks[clock];
        for (size_t i = 0; state->for_bounds && track->root != clock && i < track->count; i++)
            state->room[track->observations + i - solver->observations] = GW_UNBOUNDED;
    }
    state->changed = true;
    for (int sweep = 0; state->changed && sweep < MOST_SWEEPS; sweep++) {
        if (state->for_bounds && sweep >= BOUND_SWEEPS && !state->reached)
            break;
        state->changed = state->reached = false;
        for (size_t i = 0; i < clocks; i++)
            relax_clock(state, solver->order.items[sweep % 2 ? clocks - 1 - i : i]);
    }
    free(state->meetings);
    return !state->changed;
}

static void move(gw_solver *solver, const int64_t *room, int side)
{
    for (size_t i = 0; i < solver->observation_count; i++)
        solver->observations[i].offset += side * room[i];
}

/* Raising first mends all but the orders that only a root could yield to. Lowering then mends
 * those, and needs a root to move only if no model exists. */
bool gw_clock_repair(gw_solver *solver, gw_repair repair)
{
    relaxation raise = {.solver = solver, .side = -1, .rules = repair};
    relaxation lower = {.solver = solver, .side = 1, .rules = repair};
    bool mended = relax(&raise);
    if (mended) {
        move(solver, raise.room, -1);
        mended = relax(&lower) && !lower.root_pushed;
        move(solver, mended ? lower.room : raise.room, 1);
    }
    free(raise.room);
    free(lower.room);
    return mended;
}

int64_t *gw_clock_bound(const gw_solver *solver, int side)
{
    relaxation state = {.solver = solver, .side = side, .rules = {true, true}, .for_bounds = true};
    relax(&state);
    return state.room;
}
