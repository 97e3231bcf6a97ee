/* One clock's offsets, from its meetings with the clocks placed before it. */
#include "merge/clock/solver.h"

enum {
    ENOUGH_TO_JUDGE = 8, /* coinciding ends, for a scatter that means something */
    ENOUGH_MESSAGES = 16,
    CRISP = 2000, /* scatter of limits whose receives must have been waiting */
    SHORT_TRANSFER = 300000,
    INIT_SCATTER = 30000000, /* ranks leave MPI_Init this far apart on an overloaded host */
    NARROW = 200000,         /* limits this close together are worth following through a gap */
};

static const int64_t short_gap = 2000000000, long_gap = 10000000000;

typedef GW_VEC(int64_t) lengths;

/* Limits on the offset from one side. */
typedef struct {
    gw_points all;      /* to test a curve against */
    gw_points messages; /* those that come with no coinciding end */
    lengths receives;   /* how long the receiving side of each of those took */
} limits;

typedef struct {
    gw_points ends; /* the offsets at which ends would coincide */
    lengths transfers;
    limits lower, upper;
    int64_t flight;
    int64_t times_late; /* how much more often it arrived after the others than before */
} readings;

static void add_limit(limits *side, const gw_observation *observation, int64_t value,
                      int64_t receive_length)
{
    gw_push(&side->all, (gw_point){observation->time, value});
    if (gw_observation_coincides(observation))
        return;
    gw_push(&side->messages, (gw_point){observation->time, value});
    gw_push(&side->receives, receive_length);
}

static readings take_readings(const gw_clock_track *track, const gw_consensus *consensuses)
{
    readings taken = {0};
    for (const gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++) {
        gw_consensus seen = consensuses[observation->meeting];
        gw_observation own = *observation;
        if (gw_observation_coincides(observation) && seen.coinciding_end != GW_NULL) {
            gw_push(&taken.ends,
                    (gw_point){observation->time,
                               seen.coinciding_end - observation->time - observation->lag});
            taken.times_late += gw_compare(seen.transfer, observation->length);
            gw_push(&taken.transfers, gw_min(observation->length, seen.transfer));
        } else {
            own.source = false;
        }
        if (observation->sink && seen.latest_start != GW_NULL)
            add_limit(&taken.lower, &own, seen.latest_start - observation->time,
                      observation->length);
        if (observation->source && seen.earliest_end != GW_NULL)
            add_limit(&taken.upper, &own, seen.earliest_end - gw_observation_start(observation),
                      seen.receive_length);
    }
    return taken;
}

static int64_t percentile(const lengths *values, size_t percent)
{
    int64_t *copy = gw_allocate(values->count, sizeof *copy);
    for (size_t i = 0; i < values->count; i++)
        copy[i] = values->items[i];
    int64_t value = gw_select(copy, values->count, values->count * percent / 100);
    free(copy);
    return value;
}

/* The ends of a long transfer lie further apart, so it serves only where no short one is near. */
static void keep_short_transfers(readings *taken)
{
    gw_point *ends = taken->ends.items;
    size_t count = taken->ends.count, kept = 0, next = 0;
    int64_t longest = 4 * percentile(&taken->transfers, 25) + SHORT_TRANSFER, previous = GW_NULL;
    for (size_t i = 0; i < count; i++) {
        while (next < count && (next < i || taken->transfers.items[next] > longest))
            next++;
        bool covered = (next < count && ends[next].time - ends[i].time < short_gap) ||
                       (previous != GW_NULL && ends[i].time - previous < short_gap);
        if (next == i)
            previous = ends[i].time;
        if (next == i || !covered)
            ends[kept++] = ends[i];
    }
    taken->ends.count = kept;
}

/* The two sides of the room that messages leave. */
typedef struct {
    gw_curve lower, upper;
    int64_t lower_receive, upper_receive; /* the length of a long receive on each side */
    size_t lower_cursor, upper_cursor;
    int64_t flight; /* assumed where there is only one side */
} corridor;

static corridor find_corridor(const readings *taken, bool must_drift)
{
    corridor found = {0};
    if (taken->lower.messages.count) {
        found.lower = gw_clock_envelope(&taken->lower.messages, 1, must_drift);
        found.lower_receive = percentile(&taken->lower.receives, 90);
    }
    if (taken->upper.messages.count) {
        found.upper = gw_clock_envelope(&taken->upper.messages, -1, must_drift);
        found.upper_receive = percentile(&taken->upper.receives, 90);
    }
    return found;
}

/* Messages that are waited for take about as long each way, which points to the middle. But a
 * steady straggler never waits: its messages lie ready, and their slack is no flight time. */
static int64_t corridor_at(corridor *walls, int64_t time, int64_t *width)
{
    *width = GW_UNBOUNDED;
    if (!walls->upper.knots.count)
        return gw_curve_at(&walls->lower.knots, time, &walls->lower_cursor) + walls->flight;
    int64_t upper = gw_curve_at(&walls->upper.knots, time, &walls->upper_cursor);
    if (!walls->lower.knots.count)
        return upper - walls->flight;
    int64_t lower = gw_curve_at(&walls->lower.knots, time, &walls->lower_cursor);
    int64_t half = (upper - lower) / 2;
    *width = upper - lower;
    if (walls->lower_receive < half / 2 && walls->upper_receive >= half)
        return upper - walls->lower_receive;
    if (walls->upper_receive < half / 2 && walls->lower_receive >= half)
        return lower + walls->upper_receive;
    return lower + half;
}

static void free_corridor(corridor *walls)
{
    free(walls->lower.knots.items);
    free(walls->upper.knots.items);
}

static int64_t longest_gap(const gw_clock_track *track, const gw_points *ends)
{
    int64_t previous = track->observations[0].time, longest = 0;
    GW_EACH (end, ends) {
        longest = gw_max(longest, end->time - previous);
        previous = end->time;
    }
    return gw_max(longest, track->observations[track->count - 1].time - previous);
}

/* Where ends coincide only now and then, messages show the way between them. */
static void fill_gaps(readings *taken)
{
    corridor walls = find_corridor(taken, false);
    gw_points filled = {0};
    const gw_point *end = taken->ends.items, *stop = end + taken->ends.count;
    GW_EACH (message, &taken->lower.messages) {
        for (; end < stop && end->time <= message->time; end++)
            gw_push(&filled, *end);
        int64_t from = end > taken->ends.items ? end[-1].time : taken->lower.messages.items[0].time;
        int64_t to =
            end < stop ? end->time : taken->lower.all.items[taken->lower.all.count - 1].time;
        int64_t width, value = corridor_at(&walls, message->time, &width);
        if (to - from > long_gap && width < NARROW)
            gw_push(&filled, (gw_point){message->time, value});
    }
    for (; end < stop; end++)
        gw_push(&filled, *end);
    free(taken->ends.items);
    taken->ends = filled;
    free_corridor(&walls);
}

static void follow_ends(gw_clock_track *track, const readings *taken, bool must_drift)
{
    /* The later rank may leave early, but never late: of two clusters, one is the likelier. */
    gw_points ends = taken->ends;
    if (taken->times_late < 0)
        gw_points_mirror(&ends);
    gw_curve curve = gw_curve_fit(&ends, must_drift);
    if (taken->times_late < 0) {
        gw_points_mirror(&ends);
        gw_points_mirror(&curve.knots);
    }
    size_t cursor = 0;
    for (gw_observation *observation = track->observations;
         observation < track->observations + track->count; observation++)
        observation->offset = gw_curve_at(&curve.knots, observation->time, &cursor);
    if (taken->ends.count >= ENOUGH_TO_JUDGE)
        track->tolerance = gw_clock_tolerance(&curve);
    free(curve.knots.items);
}

/* Where messages go one way only, a receiver that is always late looks like a clock that is behind.
 * MPI_Init tells the two apart if the lateness is large. Returns whether it moved the offsets. */
static bool allow_for_late_receiver(gw_clock_track *track, const corridor *walls)
{
    if (track->rough == GW_NULL || (walls->lower.knots.count && walls->upper.knots.count))
        return false;
    int64_t move = track->rough - track->observations[0].offset;
    int64_t lateness = walls->lower.knots.count ? move : -move;
    int64_t doubt =
        INIT_SCATTER + gw_clock_drift_between(track->set_out, track->observations[0].time);
    if (lateness <= doubt)
        return false;
    for (size_t i = 0; i < track->count; i++)
        track->observations[i].offset += move;
    return true;
}

static void follow_messages(gw_clock_track *track, const readings *taken, bool must_drift)
{
    corridor walls = find_corridor(taken, must_drift);
    int64_t width = GW_UNBOUNDED;
    walls.flight = taken->flight;
    for (size_t i = 0; i < track->count; i++) {
        track->observations[i].offset = corridor_at(&walls, track->observations[i].time, &width);
        if (i == track->count / 2)
            track->width = width;
    }
    bool moved = allow_for_late_receiver(track, &walls);
    /* Only a curve that sound limits pin down may outvote a tighter one. */
    size_t messages = taken->lower.messages.count + taken->upper.messages.count;
    int64_t room = track->width == GW_UNBOUNDED ? 0 : llabs(track->width);
    if (!moved && messages >= ENOUGH_MESSAGES && room < NARROW &&
        (room || walls.lower.scatter + walls.upper.scatter < CRISP)) {
        track->tolerance =
            room + gw_clock_tolerance(&walls.lower) + gw_clock_tolerance(&walls.upper);
        track->gap = 0;
    }
    free_corridor(&walls);
}

void gw_clock_limit_drift(gw_clock_track *track)
{
    for (gw_observation *observation = track->observations + 1;
         observation < track->observations + track->count; observation++) {
        int64_t before = observation[-1].offset,
                most = gw_clock_drift_between(observation[-1].time, observation->time);
        observation->offset = gw_max(before - most, gw_min(before + most, observation->offset));
    }
}

static void follow(gw_clock_track *track, const readings *taken, bool must_drift)
{
    (taken->ends.count ? follow_ends : follow_messages)(track, taken, must_drift);
    gw_clock_limit_drift(track);
}

/* The number of limits that the offsets break; `tightest` gets the tightest, times `side`. */
static size_t count_broken(const gw_clock_track *track, const gw_points *all, int side,
                           int64_t *tightest)
{
    const gw_observation *observation = track->observations;
    size_t broken = 0;
    *tightest = GW_NULL;
    GW_EACH (limit, all) {
        while (observation->time < limit->time)
            observation++;
        broken += side * (limit->value - observation->offset) > 0;
        *tightest = gw_max(*tightest, side * limit->value);
    }
    return broken;
}

/* The number of broken limits; 0 if some constant offset would keep them all. */
static size_t misfit(const gw_clock_track *track, const readings *taken)
{
    int64_t lower, upper;
    size_t broken = count_broken(track, &taken->lower.all, 1, &lower) +
                    count_broken(track, &taken->upper.all, -1, &upper);
    return lower == GW_NULL || upper == GW_NULL || lower <= -upper ? 0 : broken;
}

static void free_limits(limits *side)
{
    free(side->all.items);
    free(side->messages.items);
    free(side->receives.items);
}

void gw_clock_estimate(gw_clock_track *track, const gw_consensus *consensuses, int64_t flight)
{
    readings taken = take_readings(track, consensuses);
    taken.flight = flight;
    if (taken.ends.count) {
        keep_short_transfers(&taken);
        if (longest_gap(track, &taken.ends) > long_gap && taken.upper.messages.count)
            fill_gaps(&taken);
    }
    track->gap = longest_gap(track, &taken.ends);
    follow(track, &taken, false);
    /* Too few readings to show a drift may still rule out a constant. */
    size_t broken = misfit(track, &taken);
    if (broken * 10 > taken.lower.all.count + taken.upper.all.count) {
        follow(track, &taken, true);
        if (misfit(track, &taken) >= broken)
            follow(track, &taken, false);
    }
    free(taken.ends.items);
    free(taken.transfers.items);
    free_limits(&taken.lower);
    free_limits(&taken.upper);
}
