/* Nobody knows whether a fault slows every step or stops the job now and then. So blocks of all
 * sizes are tried, and the size that shows the most lost time is taken. */
#include "analysis/pace/pace.h"

#include "analysis/pace/slow_periods.h"
#include "analysis/policy.h"
#include "base/search.h"

static int64_t lost_in(const gw_pace_history *history)
{
    int64_t lost = 0;
    GW_EACH (slow, &history->slow)
        lost += slow->lost;
    return lost;
}

bool gw_shows_more(const gw_pace_history *history, const gw_pace_history *other)
{
    return lost_in(history) > gw_scale(lost_in(other), gw_policy.slower_still);
}

static void find_recurrence(gw_pace_history *history)
{
    gw_slow_period *slow = history->slow.items;
    for (size_t i = 2; i < history->slow.count; i++)
        if (gw_paces_are_alike((double)(slow[i].during.start - slow[i - 1].during.start),
                               (double)(slow[i - 1].during.start - slow[i - 2].during.start)))
            slow[i].recurs = slow[i - 1].recurs = slow[i - 2].recurs = true;
}

/* A slow period's edges are known better than those of levels. */
static bool touches_slow_period(const gw_pace_history *history, size_t block)
{
    const gw_span *blocks = history->blocks.items;
    GW_EACH (slow, &history->slow)
        if (blocks[block + 1].end >= slow->before.end &&
            blocks[block - 1].start <= slow->during.end)
            return true;
    return false;
}

/* The first is the end of start-up, which is where a level first lasts. */
static gw_numbers list_edges(const gw_pace_history *history, const gw_levels *levels)
{
    const gw_spans *blocks = &history->blocks;
    gw_numbers edges = {0};
    double pace = NAN;
    GW_EACH (level, levels) {
        if (!gw_blocks_last(blocks, level->first, level->after))
            continue;
        double own = gw_span_pace(
            gw_sum_blocks(blocks, level->first, level->after, level->pace * gw_policy.step_spread));
        if (edges.count && gw_paces_are_alike(own, pace))
            continue;
        if (edges.count == 0 || !touches_slow_period(history, level->first))
            gw_push(&edges, blocks->items[level->first].start);
        pace = own;
    }
    if (edges.count == 0)
        gw_push(&edges, blocks->items->start);
    GW_EACH (slow, &history->slow) {
        *edges.items = gw_min(*edges.items, slow->before.start);
        gw_push(&edges, slow->before.end + (slow->during.start - slow->before.end) / 2);
        if (slow->recovered)
            gw_push(&edges, slow->during.end);
    }
    gw_sort_numbers(edges.items, edges.count);
    return edges;
}

static void list_periods(const gw_spans *spans, const gw_levels *levels, gw_pace_history *history)
{
    gw_numbers edges = list_edges(history, levels);
    gw_push(&edges, spans->items[spans->count - 1].end);
    size_t first = GW_SKIP_WHILE(i, 0, spans->count, spans->items[i].end <= *edges.items);
    int64_t start = *edges.items;
    for (const int64_t *edge = edges.items + 1; edge < edges.items + edges.count; edge++) {
        size_t after = GW_SKIP_WHILE(i, first, spans->count, spans->items[i].end <= *edge);
        if (after == first)
            continue;
        /* The spans at its edges may hold many events of a far quicker neighbour. */
        size_t edges_left_out = (int64_t)(after - first) > gw_policy.fewest_blocks;
        gw_span inner =
            gw_sum_blocks(spans, first + edges_left_out, after - edges_left_out, INFINITY);
        gw_push(&history->periods, {{start, *edge}, gw_span_pace(inner)});
        first = after;
        start = *edge;
    }
    free(edges.items);
}

static gw_pace_history try_blocks(const gw_spans *spans, gw_spans blocks)
{
    gw_pace_history history = {.blocks = blocks};
    if ((int64_t)history.blocks.count < gw_policy.fewest_blocks)
        return history;
    gw_levels levels = gw_fit_levels(&history.blocks);
    gw_find_slow_periods(spans, &levels, &history);
    list_periods(spans, &levels, &history);
    free(levels.items);
    return history;
}

gw_pace_history gw_find_pace_history(const gw_spans *spans)
{
    int64_t all = gw_sum_blocks(spans, 0, spans->count, INFINITY).count, tried = INT64_MAX;
    gw_pace_history best = try_blocks(spans, gw_make_blocks(spans, gw_even_block(spans)));
    for (int64_t count = 1; count <= all / gw_policy.fewest_blocks; count *= 2) {
        gw_spans blocks = gw_make_blocks(spans, count);
        if (gw_ratio((int64_t)blocks.count, tried) > gw_policy.mostly) { /* nearly the same ones */
            free(blocks.items);
            continue;
        }
        tried = (int64_t)blocks.count;
        gw_pace_history other = try_blocks(spans, blocks);
        bool is_better = gw_shows_more(&other, &best);
        gw_pace_history_free(is_better ? &best : &other);
        best = is_better ? other : best;
    }
    find_recurrence(&best);
    return best;
}

void gw_extend_pace_history(gw_pace_history *history, const gw_windows *windows)
{
    if (history->periods.count == 0 || windows->count == 0)
        return;
    const gw_spans *blocks = &history->blocks;
    gw_period *first = history->periods.items, *last = first + history->periods.count - 1;
    gw_span early = windows->items->progress, late = windows->items[windows->count - 1].progress;
    if (early.count && early.end <= first->time.start && first->time.start == blocks->items->start)
        first->time.start = early.end - gw_min(early.time, gw_scale(early.count, first->pace));
    if (late.count)
        last->time.end = gw_max(last->time.end, late.end);
    GW_EACH (slow, &history->slow) {
        if (slow->during.end == blocks->items[blocks->count - 1].end) {
            slow->during.end = last->time.end;
            slow->lost = gw_lost_in(slow);
        }
    }
}

void gw_pace_history_free(gw_pace_history *history)
{
    free(history->periods.items);
    free(history->slow.items);
    free(history->blocks.items);
    *history = (gw_pace_history){0};
}
