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

static gw_track *member(const gw_solver *solver, size_t index)
{
    if (index >= solver->order.count)
        return NULL;
    gw_track *track = &solver->tracks[solver->order.items[index]];
    return track->root == 0 ? track : NULL;
}

/* Whether coinciding ends can carry every clock, and one was placed on far fewer than it has. */
static bool is_worthwhile(const gw_solver *solver)
{
    bool starved = false;
    const gw_track *track;
    for (size_t k = 0; (track = member(solver, k)) && track->count; k++) {
        int64_t previous = track->visits[0].time, gap = 0;
        size_t coinciding = 0;
        for (const gw_visit *visit = track->visits; visit < track->visits + track->count; visit++) {
            gap = gw_max(gap, visit->time - previous);
            if (gw_visit_coincides(visit)) {
                previous = visit->time;
                coinciding++;
            }
        }
        if (2 * coinciding <= track->count)
            return false;
        starved |= track->gap > WORTHWHILE_GAP && track->gap / 3 > gap;
    }
    return starved;
}

static void count_in(tally *tallies, const gw_track *track, int sign)
{
    for (const gw_visit *visit = track->visits; visit < track->visits + track->count; visit++) {
        tally *meeting = &tallies[visit->meeting];
        if (!gw_visit_coincides(visit))
            continue;
        int64_t end = visit->time + visit->lag + visit->offset;
        if (!meeting->count)
            *meeting = (tally){.base = end};
        meeting->count += sign;
        meeting->sum += sign * (double)(end - meeting->base);
    }
}

/* Returns the furthest that an offset moved. */
static int64_t refit(gw_track *track, tally *tallies)
{
    gw_points readings = {0};
    int64_t moved = 0;
    count_in(tallies, track, -1);
    for (const gw_visit *visit = track->visits; visit < track->visits + track->count; visit++) {
        const tally *others = &tallies[visit->meeting];
        if (gw_visit_coincides(visit) && others->count)
            gw_push(&readings,
                    (gw_point){visit->time, others->base - visit->time - visit->lag +
                                                (int64_t)(others->sum / (double)others->count)});
    }
    if (readings.count) {
        gw_curve curve = gw_curve_fit(&readings, true);
        size_t cursor = 0;
        for (gw_visit *visit = track->visits; visit < track->visits + track->count; visit++) {
            int64_t offset = gw_curve_at(&curve.knots, visit->time, &cursor);
            moved = gw_max(moved, llabs(offset - visit->offset));
            visit->offset = offset;
        }
        track->play = gw_clock_play(&curve);
        free(curve.knots.items);
    }
    free(readings.items);
    count_in(tallies, track, 1);
    return moved;
}

static void return_to_reference(gw_solver *solver)
{
    gw_track *track = &solver->tracks[0];
    gw_points moves = {0};
    for (gw_visit *visit = track->visits; visit < track->visits + track->count; visit++) {
        gw_point move = {visit->time + visit->offset, visit->offset};
        if (!moves.count || move.time > moves.items[moves.count - 1].time)
            gw_push(&moves, move);
        visit->offset = 0;
    }
    track->play = 0;
    for (size_t k = 1; (track = member(solver, k)); k++) {
        size_t cursor = 0;
        for (gw_visit *visit = track->visits; visit < track->visits + track->count; visit++)
            visit->offset -= gw_curve_at(&moves, visit->time + visit->offset, &cursor);
        gw_clock_limit_drift(track);
    }
    free(moves.items);
}

void gw_clock_refine(gw_solver *solver)
{
    if (!is_worthwhile(solver))
        return;
    tally *tallies = gw_allocate(solver->problem->meeting_count, sizeof *tallies);
    gw_track *track;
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
