/* Folds the parties of each meeting by clock, and lists each clock's observations in order of time.
 */
#include "merge/clock/solver.h"

enum {
    ENOUGH_SURE_MEETINGS = 32
};

/* The parties of one clock in one meeting. */
typedef struct {
    int32_t clock;
    int64_t start, end;    /* the sources' latest and the sinks' earliest, or GW_NULL */
    int64_t receive_start; /* of the sink that ended first */
    double lags;           /* the sum of the sinks' ends, each less `end` */
    double sinks;
} share;

typedef struct {
    share *shares;
    size_t count;
    size_t *slots; /* by clock: where its share is, if that share names it */
} folded;

static bool is_presumed(const gw_clock_problem *problem, const gw_clock_meeting *meeting)
{
    return meeting->ends_together && meeting->count > 0 &&
           !problem->parties[meeting->first].source && !problem->parties[meeting->first].sink;
}

gw_clock_party gw_clock_party_of(const gw_solver *solver, const gw_clock_meeting *meeting,
                                 size_t index)
{
    gw_clock_party party = solver->problem->parties[meeting->first + index];
    bool presumed = solver->presumes && is_presumed(solver->problem, meeting);
    party.source = (party.source || presumed) && party.start != GW_NULL;
    party.sink = (party.sink || presumed) && party.end != GW_NULL;
    return party;
}

static void add_party(share *own, const gw_clock_party *party)
{
    if (party->source)
        own->start = gw_max(own->start, party->start);
    if (!party->sink)
        return;
    if (own->end == GW_NULL || party->end < own->end) {
        if (own->end != GW_NULL)
            own->lags += own->sinks * (double)(own->end - party->end);
        own->end = party->end;
        own->receive_start = gw_known_or(party->start, party->end);
    }
    own->lags += (double)(party->end - own->end);
    own->sinks++;
}

/* False if the meeting says nothing about clocks. */
static bool fold(folded *out, const gw_solver *solver, const gw_clock_meeting *meeting)
{
    bool starts = false, ends = false;
    out->count = 0;
    for (size_t i = 0; i < meeting->count; i++) {
        gw_clock_party party = gw_clock_party_of(solver, meeting, i);
        if (!party.source && !party.sink && !meeting->mismatched)
            continue;
        size_t *slot = &out->slots[party.clock];
        if (*slot >= out->count || out->shares[*slot].clock != party.clock) {
            *slot = out->count++;
            out->shares[*slot] = (share){.clock = party.clock, .start = GW_NULL, .end = GW_NULL};
        }
        add_party(&out->shares[*slot], &party);
        starts |= party.source;
        ends |= party.sink;
    }
    return out->count > 1 && (meeting->mismatched || (starts && ends));
}

static void add_observation(gw_clock_track *track, gw_observation observation)
{
    if (track->observations)
        track->observations[track->count] = observation;
    track->count++;
}

static void add_share(gw_clock_track *track, const share *own, const gw_clock_meeting *meeting,
                      gw_observation observation)
{
    track->evidence++;
    track->mismatched += meeting->mismatched;
    if (meeting->mismatched)
        return;
    bool whole = meeting->ends_together && own->start != GW_NULL && own->end != GW_NULL;
    if (!whole && own->start != GW_NULL) {
        gw_observation start = observation;
        start.time = own->start;
        start.source = true;
        add_observation(track, start);
    }
    if (own->end == GW_NULL)
        return;
    observation.time = own->end;
    observation.length = gw_max(own->end - (whole ? own->start : own->receive_start), 0);
    observation.lag = (int32_t)gw_min((int64_t)(own->lags / own->sinks), INT32_MAX);
    observation.source = whole;
    observation.sink = true;
    add_observation(track, observation);
}

/* Only counts for tracks that have no room yet. */
static void add_meetings(gw_solver *solver, folded *scratch)
{
    const gw_clock_problem *problem = solver->problem;
    for (size_t i = 0; i < problem->meeting_count && i <= UINT32_MAX; i++) {
        const gw_clock_meeting *meeting = &problem->meetings[i];
        if (!fold(scratch, solver, meeting))
            continue;
        gw_observation observation = {.meeting = (uint32_t)i,
                                      .nccl = meeting->library == GW_LIBRARY_NCCL,
                                      .presumed = is_presumed(problem, meeting)};
        for (const share *own = scratch->shares; own < scratch->shares + scratch->count; own++)
            add_share(&solver->tracks[own->clock], own, meeting, observation);
    }
}

static int by_time(const void *left, const void *right)
{
    const gw_observation *a = left, *b = right;
    return a->time != b->time ? gw_compare(a->time, b->time) : gw_compare(a->meeting, b->meeting);
}

static void sort_observations(gw_clock_track *track)
{
    for (size_t i = 1; i < track->count; i++) {
        if (track->observations[i].time < track->observations[i - 1].time) {
            gw_sort(track->observations, track->count, sizeof *track->observations, by_time);
            return;
        }
    }
}

static bool lacks_sure_ends(const gw_clock_problem *problem)
{
    size_t sure = 0;
    for (size_t i = 0; i < problem->meeting_count; i++)
        sure += problem->meetings[i].ends_together && !is_presumed(problem, &problem->meetings[i]);
    return sure < ENOUGH_SURE_MEETINGS;
}

/* A clock that has lost its wall clock is taken to read like the first that has one. */
static int64_t first_to_wall(const gw_clock_problem *problem)
{
    for (size_t i = 0; i < problem->clock_count; i++)
        if (problem->clocks[i].to_wall != GW_NULL)
            return problem->clocks[i].to_wall;
    return 0;
}

void gw_clock_gather(gw_solver *solver)
{
    const gw_clock_problem *problem = solver->problem;
    size_t clocks = problem->clock_count;
    folded scratch = {gw_allocate(clocks, sizeof(share)), 0, gw_allocate(clocks, sizeof(size_t))};
    solver->presumes = lacks_sure_ends(problem);
    solver->tracks = gw_allocate(clocks, sizeof *solver->tracks);
    add_meetings(solver, &scratch);
    for (size_t i = 0; i < clocks; i++)
        solver->observation_count += solver->tracks[i].count;
    gw_observation *room = solver->observations =
        gw_allocate(solver->observation_count + 1, sizeof *room);
    int64_t reference = first_to_wall(problem);
    for (size_t i = 0; i < clocks; i++) {
        size_t count = solver->tracks[i].count;
        solver->tracks[i] = (gw_clock_track){.observations = room};
        solver->tracks[i].wall = gw_known_or(problem->clocks[i].to_wall, reference) - reference;
        room += count;
    }
    add_meetings(solver, &scratch);
    for (size_t i = 0; i < clocks; i++)
        sort_observations(&solver->tracks[i]);
    free(scratch.shares);
    free(scratch.slots);
}
