/* Goes through the levels in order, and holds each against the median of the job's past. */
#include "analysis/pace/slow_periods.h"

#include "analysis/policy.h"
#include "base/search.h"

typedef struct {
    const gw_spans *spans, *blocks;
    const gw_level *levels;
    gw_pace_history *history;
} search;

/* The levels that were not slow, in order of pace. */
typedef struct {
    gw_levels levels;
    size_t blocks;
    int64_t time;
} past;

static int64_t time_of(const gw_spans *blocks, size_t first, size_t after)
{
    return after > first ? blocks->items[after - 1].end - blocks->items[first].start : 0;
}

/* In a short run, a share of it stands in for a fixed time. */
static int64_t within_run(const gw_spans *blocks, int64_t time, double share)
{
    return gw_min(time, gw_scale(time_of(blocks, 0, blocks->count), share));
}

bool gw_blocks_last(const gw_spans *blocks, size_t first, size_t after)
{
    return (int64_t)(after - first) >= gw_policy.fewest_blocks &&
           time_of(blocks, first, after) >=
               gw_max(gw_policy.shortest_slowdown,
                      within_run(blocks, gw_policy.lasting_fault, gw_policy.lasting_share));
}

static void add_to_past(const search *s, past *p, const gw_level *level)
{
    p->blocks += level->after - level->first;
    p->time += time_of(s->blocks, level->first, level->after);
    size_t at = GW_SKIP_WHILE(i, 0, p->levels.count, p->levels.items[i].pace < level->pace);
    if (at == p->levels.count || p->levels.items[at].pace > level->pace) {
        gw_push(&p->levels, {0});
        for (size_t i = p->levels.count - 1; i > at; i--)
            p->levels.items[i] = p->levels.items[i - 1];
        p->levels.items[at] = (gw_level){.pace = level->pace};
    }
    p->levels.items[at].after += level->after - level->first;
}

static double median_of(const past *p)
{
    size_t seen = 0;
    GW_EACH (level, &p->levels)
        if ((seen += level->after) * 2 > p->blocks)
            return level->pace;
    return INFINITY;
}

/* The level after the last of a slow run. That goes on through quick blocks that are fewer than its
 * slow ones so far, unless they last. */
static size_t find_end(const search *s, size_t first, size_t after, double limit)
{
    int64_t balance = 0, most = 0;
    size_t end = first;
    for (size_t i = first; i < after; i++) {
        const gw_level *level = &s->levels[i];
        balance += (level->pace >= limit ? 1 : -1) * (int64_t)(level->after - level->first);
        if (balance > most) {
            most = balance;
            end = i + 1;
        } else if (balance <= 0 ||
                   (level->pace < limit && gw_blocks_last(s->blocks, level->first, level->after))) {
            break;
        }
    }
    return end;
}

/* NaN where the hiccups hold most of the time: the blocks are then too small to tell. */
static double typical_pace(const gw_spans *blocks, size_t first, size_t after)
{
    double limit = gw_block_quantile(blocks, first, after, 0.5) * gw_policy.step_spread;
    gw_span typical = gw_sum_blocks(blocks, first, after, limit);
    int64_t all = gw_sum_blocks(blocks, first, after, INFINITY).time;
    return gw_ratio(typical.time, all) >= gw_policy.most_of_the_run ? gw_span_pace(typical) : NAN;
}

static bool stands_out(const gw_spans *blocks, size_t before, size_t first, size_t after,
                       double least)
{
    return gw_block_quantile(blocks, first, after, 1 - gw_policy.mostly) >
               gw_block_quantile(blocks, before, first, gw_policy.mostly) &&
           gw_span_pace(gw_sum_blocks(blocks, first, after, INFINITY)) >=
               least * gw_span_pace(gw_sum_blocks(blocks, before, first, INFINITY));
}

/* Adds the blocks from `first` on, if they are clearly slower than those from `before` on. */
static bool try_period(const search *s, size_t before, size_t first, size_t after, double least)
{
    const gw_spans *blocks = s->blocks;
    size_t few = (size_t)gw_policy.fewest_blocks;
    if (first - before < few || !gw_blocks_last(blocks, first, after) ||
        !stands_out(blocks, before, first, after, least))
        return false;
    gw_slow_period slow = {.usual = typical_pace(blocks, before, first),
                           .pace = typical_pace(blocks, first, after),
                           .recovered = blocks->count - after >= few};
    if (!(slow.pace >= least * slow.usual))
        return false;
    double next = gw_block_quantile(blocks, first, first + few, 0.5);
    double jump = next / gw_block_quantile(blocks, first - few, first, 0.5);
    slow.gradual = jump < sqrt(least);
    gw_stretch onset = gw_locate_change(s->spans, blocks, first, slow.usual,
                                        fmax(least * slow.usual, fmin(next, slow.pace)));
    slow.before = (gw_stretch){blocks->items[before].start, onset.start};
    int64_t last = blocks->items[after - 1].end;
    gw_stretch end = slow.recovered
                         ? gw_locate_change(s->spans, blocks, after, slow.pace, slow.usual)
                         : (gw_stretch){last, last};
    slow.during = (gw_stretch){onset.end, end.start};
    slow.unsure = gw_length(onset) + gw_length(end);
    slow.lost = gw_lost_in(&slow);
    if (slow.lost < within_run(blocks, gw_policy.lasting_fault, 1 - 1 / gw_policy.balance_matters))
        return false;
    gw_push(&s->history->slow, slow);
    return true;
}

/* A past with a good share of the events may be short, if the job has become many times slower. */
static bool is_long_enough(const search *s, const past *p)
{
    double share = gw_policy.startup_share;
    if (gw_ratio((int64_t)p->blocks, (int64_t)s->blocks->count) >= share)
        share /= gw_policy.step_spread;
    return p->time >=
           gw_max(gw_policy.shortest_slowdown, within_run(s->blocks, gw_policy.least_past, share));
}

/* The past reaches back to the last time that was slow too. */
static size_t find_before(const search *s, size_t begin, size_t level, double limit)
{
    while (level > begin &&
           !(s->levels[level - 1].pace >= limit &&
             gw_blocks_last(s->blocks, s->levels[level - 1].first, s->levels[level - 1].after)))
        level--;
    return s->levels[level].first;
}

/* A short and slight unrest just before a slowdown is not its onset. Returns its first block. */
static size_t skip_unrest(const search *s, size_t level, size_t end, double usual)
{
    size_t first = s->levels[level].first, last = s->levels[end - 1].after;
    double slight =
        usual * cbrt(gw_block_quantile(s->blocks, first, last, gw_policy.mostly) / usual);
    while (level + 1 < end && s->levels[level].pace < slight)
        level++;
    size_t later = s->levels[level].first;
    return !gw_blocks_last(s->blocks, first, later) && gw_blocks_last(s->blocks, later, last)
               ? later
               : first;
}

/* A slow period that gives way to a slower one ends there, with the pace that it had. */
static void end_at_worse(gw_pace_history *history, size_t outer)
{
    gw_slow_period *slow = &history->slow.items[outer];
    for (const gw_slow_period *worse = slow + 1; worse < history->slow.items + history->slow.count;
         worse++) {
        if (worse->during.end < slow->during.end - gw_length(worse->during) / gw_policy.neighbours)
            continue;
        slow->during.end = worse->before.end;
        slow->pace = fmax(worse->usual, slow->usual);
        slow->lost = gw_lost_in(slow);
        slow->recovered = worse->recovered;
        return;
    }
}

/* What is slow is searched again, as a run of its own: it may be a phase of the program. */
/* NOLINTNEXTLINE(misc-no-recursion): each depth is slower than the one before, by a tenth or more
 */
static void search_levels(const search *s, size_t begin, size_t after, double least)
{
    past p = {0};
    size_t since = begin;
    for (size_t i = begin, end; i < after; i = end) {
        double limit = least * median_of(&p);
        end = s->levels[i].pace >= limit ? find_end(s, i, after, limit) : i + 1;
        size_t first = s->levels[i].first, last = s->levels[end - 1].after;
        if (s->levels[i].pace >= limit && gw_blocks_last(s->blocks, first, last)) {
            size_t known = s->history->slow.count;
            bool found = is_long_enough(s, &p) &&
                         try_period(s, find_before(s, since, i, limit),
                                    skip_unrest(s, i, end, limit / least), last, least);
            search_levels(s, i, end, found ? gw_policy.slower_still : least);
            if (found) {
                end_at_worse(s->history, known);
                since = end;
                continue;
            }
        }
        for (size_t level = i; level < end; level++)
            add_to_past(s, &p, &s->levels[level]);
    }
    free(p.levels.items);
}

void gw_find_slow_periods(const gw_spans *spans, const gw_levels *levels, gw_pace_history *history)
{
    search s = {spans, &history->blocks, levels->items, history};
    search_levels(&s, 0, levels->count, gw_policy.pace_matters);
}
