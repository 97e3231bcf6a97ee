/* Finds the observations that contradict the estimate, and lets the rest of each meeting outvote
 * them. */
#include "merge/clock/solver.h"

/* A start or an end, in aligned time, moved by what it is allowed. */
typedef struct {
    int64_t time;
    bool is_start;
    gw_observation *observation;
} stamp;

typedef GW_VEC(stamp) stamps;

typedef struct {
    int64_t latest_start, earliest_end;
} extremes;

/* GW_NULL stands for the track's tolerance; a negative allowance leaves out the stamps' error too.
 */
static int64_t allowance_of(const gw_clock_track *track, const gw_observation *observation,
                            int64_t allowance)
{
    if (allowance != GW_NULL)
        return allowance < 0 ? 0 : allowance + gw_observation_stamp_error(observation);
    if (track->tolerance == GW_UNBOUNDED)
        return GW_UNBOUNDED;
    /* Where meetings are rare, the estimate may miss a bend between two of them. */
    double spacing =
        4 * (double)(track->observations[track->count - 1].time - track->observations[0].time) /
        (double)track->count;
    double bend = GW_CLOCK_WANDER * spacing * spacing / 2;
    if (bend > 1e9)
        return GW_UNBOUNDED;
    return track->tolerance + (int64_t)bend +
           (gw_observation_coincides(observation) ? 0 : gw_clock_drift_between(0, track->gap));
}

/* Widens each meeting's extremes; with `clashes`, lists the stamps that cross them instead. */
static void scan(const gw_solver *solver, int64_t allowance, extremes *meetings, stamps *clashes)
{
    for (size_t k = 0; k < solver->order.count; k++) {
        int32_t clock = solver->order.items[k];
        const gw_clock_track *track = &solver->tracks[clock];
        for (gw_observation *observation = track->observations;
             observation < track->observations + track->count; observation++) {
            int64_t allowed = allowance_of(track, observation, allowance);
            if (observation->outvoted || allowed == GW_UNBOUNDED)
                continue;
            extremes *meeting = &meetings[observation->meeting];
            int64_t start = observation->source
                                ? gw_observation_start(observation) + observation->offset - allowed
                                : INT64_MIN;
            int64_t end =
                observation->sink ? observation->time + observation->offset + allowed : INT64_MAX;
            meeting->latest_start = gw_max(meeting->latest_start, start);
            meeting->earliest_end = gw_min(meeting->earliest_end, end);
            if (clashes && start > meeting->earliest_end)
                gw_push(clashes, (stamp){start, true, observation});
            if (clashes && end < meeting->latest_start)
                gw_push(clashes, (stamp){end, false, observation});
        }
    }
}

static extremes *find_extremes(const gw_solver *solver, int64_t allowance)
{
    extremes *meetings = gw_allocate(solver->problem->meeting_count + 1, sizeof *meetings);
    for (size_t i = 0; i < solver->problem->meeting_count; i++)
        meetings[i] = (extremes){INT64_MIN, INT64_MAX};
    scan(solver, allowance, meetings, NULL);
    return meetings;
}

bool gw_clock_contradicted(const gw_solver *solver, bool lenient)
{
    extremes *meetings = find_extremes(solver, lenient ? 0 : -1);
    bool contradicted = false;
    for (size_t i = 0; i < solver->problem->meeting_count; i++)
        contradicted |= meetings[i].latest_start > meetings[i].earliest_end;
    free(meetings);
    return contradicted;
}

static int by_meeting_and_time(const void *left, const void *right)
{
    const stamp *a = left, *b = right;
    if (a->observation->meeting != b->observation->meeting)
        return gw_compare(a->observation->meeting, b->observation->meeting);
    return a->time != b->time ? gw_compare(a->time, b->time) : b->is_start - a->is_start;
}

/* Finds the instant that the fewest starts follow and ends precede, and outvotes those. Between
 * equally good instants nobody can tell who is right, so both sides go. */
static void hold_vote(const stamp *clashes, size_t count)
{
    int64_t cost = 0, least = 0;
    size_t first_best = 0, last_best = 0;
    for (size_t i = 0; i < count; i++) {
        cost += clashes[i].is_start ? -1 : 1;
        if (cost < least)
            first_best = i + 1;
        if (cost <= least)
            last_best = i + 1;
        least = gw_min(least, cost);
    }
    for (size_t i = 0; i < count; i++)
        if (clashes[i].is_start ? i >= first_best : i < last_best)
            clashes[i].observation->outvoted = true;
}

static void count_outvoted(gw_clock_track *track)
{
    track->outvoted = 0;
    for (size_t i = 0; i < track->count; i++)
        track->outvoted += track->observations[i].outvoted;
}

/* So many observations beyond a track's tolerance speak against its estimate, and not against the
 * stamps. */
static bool has_too_many(const gw_clock_track *track)
{
    return track->outvoted > 1 && track->outvoted * 8 > track->evidence;
}

static void reinstate_all(gw_solver *solver)
{
    for (size_t i = 0; i < solver->observation_count; i++)
        solver->observations[i].outvoted = false;
    GW_EACH (clock, &solver->order)
        solver->tracks[*clock].outvoted = 0;
}

bool gw_clock_outvote(gw_solver *solver, int64_t allowance)
{
    extremes *meetings = find_extremes(solver, allowance);
    stamps clashes = {0};
    scan(solver, allowance, meetings, &clashes);
    free(meetings);
    if (!clashes.count)
        return false;
    gw_sort(clashes.items, clashes.count, sizeof(stamp), by_meeting_and_time);
    for (size_t first = 0, i = 1; i <= clashes.count; i++) {
        if (i == clashes.count ||
            clashes.items[i].observation->meeting != clashes.items[first].observation->meeting) {
            hold_vote(clashes.items + first, i - first);
            first = i;
        }
    }
    free(clashes.items);
    bool doubtful = false;
    GW_EACH (clock, &solver->order) {
        count_outvoted(&solver->tracks[*clock]);
        doubtful |= has_too_many(&solver->tracks[*clock]);
    }
    if (allowance == GW_NULL && doubtful)
        reinstate_all(solver);
    return true;
}
