/* Fits the reference's group again, each clock against the mean of its partners' coinciding ends.
 * The reference moves like any other, or all the rest would creep towards it only slowly; its move
 * is taken off everyone at the end. */
#include "merge/clock/solver.h"

enum {
    MOST_SWEEPS = 24,
    SETTLED = 2000, /* nanoseconds */
    WORTHWHILE_GAP = 1000000000,
};

/* The aligned ends of one meeting. */
typedef struct {
    int64_t base, count;
    double sum; /* of each less `base` */
} tally;

static gw_clock_track *member(const gw_solver *solver, size_t index)
{
    if (index >= solver->order.count)
        return NULL;
    gw_clock_track *track = &solver->tracks[solver->order.items[index]];
    return track->root == 0 ? track : NULL;
}

/* Whether coinciding ends can carry every clock, and one was placed on far fewer than it has. */
static bool is_worthwhile(const gw_solver *solver)
{
    bool starved = false;
    const gw_clock_track *track;
    for (size_t k = 0; (track = member(solver, k)) && track->count; k++) {
        int64_t previous = track->observations[0].time, gap = 0;
        size_t coinciding = 0;
        for (const gw_observation *observation = track->observations;
             observation < track->observations + track->count; observation++) {
            gap = gw_max(gap, observation->time - previous);
            if (gw_observation_coincides(observation)) {
                previous = observation->time;
                coinciding++;
            }
        }
        if (2 * coinciding <= track->count)
            return false;
        starved |= track->gap > WORTHWHILE_GAP && track->gap / 3 > gap;
    }
    return starved;
}

static void count_in(tally *tallies, const gw_clock_track *track, int sign)
{
    for (const gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++) {
        tally *meeting = &tallies[observation->meeting];
        if (!gw_observation_coincides(observation))
            continue;
        int64_t end = observation->time + observation->lag + observation->offset;
        if (!meeting->count)
            *meeting = (tally){.base = end};
        meeting->count += sign;
        meeting->sum += sign * (double)(end - meeting->base);
    }
}

/* Returns the furthest that an offset moved. */
static int64_t refit(gw_clock_track *track, tally *tallies)
{
    gw_points readings = {0};
    int64_t moved = 0;
    count_in(tallies, track, -1);
    for (const gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++) {
        const tally *others = &tallies[observation->meeting];
        if (gw_observation_coincides(observation) && others->count)
            gw_push(&readings, (gw_point){observation->time,
                                          others->base - observation->time - observation->lag +
                                              (int64_t)(others->sum / (double)others->count)});
    }
    if (readings.count) {
        gw_curve curve = gw_curve_fit(&readings, true);
        size_t cursor = 0;
        for (gw_observation *observation = track->observations;
             observation < track->observations + track->count; observation++) {
            int64_t offset = gw_curve_at(&curve.knots, observation->time, &cursor);
            moved = gw_max(moved, llabs(offset - observation->offset));
            observation->offset = offset;
        }
        track->tolerance = gw_clock_tolerance(&curve);
        free(curve.knots.items);
    }
    free(readings.items);
    count_in(tallies, track, 1);
    return moved;
}

static void return_to_reference(gw_solver *solver)
{
    gw_clock_track *track = &solver->tracks[0];
    gw_points moves = {0};
    for (gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++) {
        gw_point move = {observation->time + observation->offset, observation->offset};
        if (!moves.count || move.time > moves.items[moves.count - 1].time)
            gw_push(&moves, move);
        observation->offset = 0;
    }
    track->tolerance = 0;
    for (size_t k = 1; (track = member(solver, k)); k++) {
        size_t cursor = 0;
        for (gw_observation *observation = track->observations;
             observation < track->observations + track->count; observation++)
            observation->offset -=
                gw_curve_at(&moves, observation->time + observation->offset, &cursor);
        gw_clock_limit_drift(track);
    }
    free(moves.items);
}

void gw_clock_refine(gw_solver *solver)
{
    if (!is_worthwhile(solver))
        return;
    tally *tallies = gw_allocate(solver->problem->meeting_count, sizeof *tallies);
    gw_clock_track *track;
    for (size_t k = 0; (track = member(solver, k)); k++)
        count_in(tallies, track, 1);
    int64_t moved = GW_UNBOUNDED;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > SETTLED; sweep++) {
        moved = 0;
        for (size_t k = 0; (track = member(solver, k)); k++)
            moved = gw_max(moved, refit(track, tallies));
    }
    free(tallies);
    return_to_reference(solver);
}
