/* A rank that is stopped, or loses its core, inside an MPI call makes the call and its partners'
 * last longer, although everyone has arrived. The heartbeats tell that time from transfer. */
#include "analysis/model/model.h"
#include "analysis/policy.h"
#include "base/search.h"

static int64_t growth(const gw_counters *beat, gw_counter counter)
{
    return beat->of[counter] - beat[-1].of[counter];
}

/* Heartbeats also fail where the disk holds up the writer, but the program then runs on. */
static void find_stops(gw_rank *rank)
{
    gw_numbers gaps = {0};
    for (size_t i = 1; i < rank->heartbeats.count; i++)
        gw_push(&gaps, growth(&rank->heartbeats.items[i], GW_COUNTER_ELAPSED));
    int64_t usual = gw_median(gaps.items, gaps.count);
    for (size_t i = 1; i < rank->heartbeats.count; i++) {
        const gw_counters *beat = &rank->heartbeats.items[i];
        int64_t gap = growth(beat, GW_COUNTER_ELAPSED), time = beat->of[GW_COUNTER_ELAPSED];
        int64_t running = growth(beat, GW_COUNTER_CPU) + growth(beat, GW_COUNTER_RUN_QUEUE);
        if (gap > gw_policy.missed_heartbeats * usual && running < gap / 2)
            gw_stretches_add(&rank->stopped, time - gap, time);
    }
    free(gaps.items);
}

/* The share of the time around an instant in which the rank was ready to run and had no core. */
static double starvation(const gw_rank *rank, int64_t time)
{
    const gw_counters *beats = rank->heartbeats.items;
    size_t count = rank->heartbeats.count;
    if (count < 2)
        return 0;
    size_t at = GW_SKIP_WHILE(i, 1, count - 1, beats[i].of[GW_COUNTER_ELAPSED] < time);
    return gw_ratio(growth(&beats[at], GW_COUNTER_RUN_QUEUE),
                    growth(&beats[at], GW_COUNTER_ELAPSED));
}

static uint64_t class_of(const gw_model *model, const gw_interval *interval)
{
    return gw_hash_mix(gw_first_part(model, interval)->kind, gw_magnitude(interval->bytes));
}

static bool can_stall(const gw_model *model, const gw_interval *interval)
{
    return interval->library == GW_LIBRARY_MPI && interval->matched &&
           gw_interval_is_traffic(model, interval) &&
           interval->end - interval->start - interval->wait >= gw_policy.time_slice;
}

/* How badly a rank was kept from running in an interval: infinitely if it was stopped. */
static double hindrance(const gw_model *model, const gw_interval *interval)
{
    const gw_rank *rank = &model->ranks.items[interval->rank];
    int64_t from = interval->start + interval->wait, length = interval->end - from;
    if (!can_stall(model, interval))
        return 0;
    return gw_stretches_overlap(&rank->stopped, from, interval->end) * 2 > length
               ? INFINITY
               : starvation(rank, from + length / 2);
}

/* The rank that was hindered the most holds up the others for as long as its own call lasts.
 * Where most of them lack a core, which one was waited for is not known, and each stalls by itself.
 */
static void find_stall(const gw_model *model, size_t match, const gw_map *quickest)
{
    const int32_t *parts = gw_match_parts(model, match);
    const gw_interval *cause = NULL;
    double worst = gw_policy.starved, all = 0;
    size_t starved = 0;
    for (size_t i = 0; i < gw_match_size(model, match); i++) {
        double share = hindrance(model, gw_interval_of(model, parts[i]));
        cause = share > worst ? gw_interval_of(model, parts[i]) : cause;
        worst = fmax(worst, share);
        all += share;
        starved += share > gw_policy.starved;
    }
    bool crowded = isfinite(worst) && starved * 2 > gw_match_size(model, match);
    for (size_t i = 0; cause && i < gw_match_size(model, match); i++) {
        gw_interval *interval = gw_interval_of(model, parts[i]);
        int64_t from = interval->start + interval->wait;
        int64_t usual = gw_known_or(gw_map_get(quickest, class_of(model, interval)), 0);
        int64_t stall = gw_min(interval->end - usual, cause->end) - from;
        /* The time of file I/O varies so much that the quickest says little. */
        if (gw_interval_is_file_io(model, interval))
            stall = gw_min(stall, gw_scale(interval->end - from, fmin(1, all)));
        if (can_stall(model, interval) && stall >= gw_max(gw_policy.time_slice, interval->stall)) {
            interval->stall = stall;
            interval->stalled = crowded ? interval->rank : cause->rank;
        }
    }
}

static bool was_hindered(const gw_rank *rank)
{
    bool hindered = rank->stopped.count > 0;
    GW_EACH (beat, &rank->heartbeats)
        hindered |= starvation(rank, beat->of[GW_COUNTER_ELAPSED]) > gw_policy.starved;
    return hindered;
}

static int compare_starts(const void *left, const void *right)
{
    const gw_interval *a = *(gw_interval *const *)left, *b = *(gw_interval *const *)right;
    return a->start != b->start ? gw_compare(a->start, b->start) : gw_compare(a - b, 0);
}

/* A rank that waits in MPI and in NCCL at once counts that time once. */
static void count_waits(const gw_model *model, const gw_rank *rank)
{
    GW_VEC(gw_interval *) waiting = {0};
    GW_EACH_INTERVAL (interval, model, rank)
        if (gw_interval_wait(interval) > 0)
            gw_push(&waiting, interval);
    gw_sort_mostly_sorted(waiting.items, waiting.count, sizeof(gw_interval *), compare_starts);
    gw_cover cover = GW_EMPTY_COVER;
    GW_EACH (interval, &waiting)
        (*interval)->counted = gw_cover_add(&cover, (*interval)->start,
                                            (*interval)->start + gw_interval_wait(*interval));
    free(waiting.items);
}

void gw_find_stalls(gw_model *model)
{
    bool hindered = false;
    GW_EACH (rank, &model->ranks) {
        find_stops(rank);
        hindered |= was_hindered(rank);
    }
    gw_map quickest = {0};
    GW_EACH (interval, &model->intervals) {
        if (!hindered || !interval->matched || gw_first_part(model, interval)->left_early)
            continue;
        uint64_t class = class_of(model, interval);
        gw_map_set(&quickest, class,
                   gw_min(gw_known_or(gw_map_get(&quickest, class), INT64_MAX),
                          gw_interval_transfer(interval)));
    }
    for (size_t match = 0; hindered && match < model->match_count; match++)
        find_stall(model, match, &quickest);
    gw_map_free(&quickest);
    GW_EACH (rank, &model->ranks)
        count_waits(model, rank);
}
