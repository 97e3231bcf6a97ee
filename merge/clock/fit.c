/* Constant offsets, spread outwards from the reference one ring of clocks at a time. */
#include "merge/clock/fit.h"

#include "base/vector.h"

typedef struct {
    int64_t low, high, offset;
    bool placed;
} range;

static void narrow(range *ranges, const gw_clock_party *parties, size_t count)
{
    int64_t latest_start = INT64_MIN, earliest_end = INT64_MAX;
    for (const gw_clock_party *party = parties; party < parties + count; party++) {
        const range *own = &ranges[party->clock];
        if (own->placed && party->source && own->low != INT64_MIN)
            latest_start = gw_max(latest_start, party->start + own->low);
        if (own->placed && party->sink && own->high != INT64_MAX)
            earliest_end = gw_min(earliest_end, party->end + own->high);
    }
    for (const gw_clock_party *party = parties; party < parties + count; party++) {
        range *own = &ranges[party->clock];
        if (!own->placed && party->sink && latest_start != INT64_MIN)
            own->low = gw_max(own->low, latest_start - party->end);
        if (!own->placed && party->source && earliest_end != INT64_MAX)
            own->high = gw_min(own->high, earliest_end - party->start);
    }
}

static bool place_next_ring(const gw_clock_problem *problem, range *ranges)
{
    bool placed = false;
    for (size_t i = 0; i < problem->meeting_count; i++)
        narrow(ranges, problem->parties + problem->meetings[i].first, problem->meetings[i].count);
    for (range *own = ranges; own < ranges + problem->clock_count; own++) {
        if (own->placed || own->low == INT64_MIN || own->high == INT64_MAX || own->low > own->high)
            continue;
        own->offset = own->low + (own->high - own->low) / 2;
        own->placed = placed = true;
    }
    return placed;
}

gw_clock_model *gw_clock_fit(const gw_clock_problem *problem)
{
    gw_clock_model *models = gw_allocate(problem->clock_count, sizeof *models);
    range *ranges = gw_allocate(problem->clock_count, sizeof *ranges);
    for (size_t i = 0; i < problem->clock_count; i++)
        ranges[i] = i ? (range){INT64_MIN, INT64_MAX, 0, false} : (range){0, 0, 0, true};
    while (place_next_ring(problem, ranges))
        continue;
    for (size_t i = 0; i < problem->clock_count; i++) {
        const range *own = &ranges[i];
        gw_clock_row row = {GW_NULL, GW_CLOCK_FAILED, 0, GW_NULL, GW_NULL, 0, 0};
        if (own->placed) {
            row.source = i ? GW_CLOCK_OPERATIONS : GW_CLOCK_REFERENCE;
            row.offset = own->offset;
            row.below = own->offset - own->low;
            row.above = own->high - own->offset;
        } else if (own->low == INT64_MIN || own->high == INT64_MAX) {
            row.source = GW_CLOCK_WALL;
            row.offset = problem->clocks[i].to_wall - problem->clocks[0].to_wall;
        }
        models[i] = (gw_clock_model){row, gw_allocate(1, sizeof *models[i].knots), 1};
        models[i].knots[0] = (gw_clock_knot_row){(int64_t)i, problem->clocks[i].first, row.offset,
                                                 row.below, row.above};
    }
    free(ranges);
    return models;
}
