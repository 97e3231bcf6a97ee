#include "analysis/pace/levels.h"

#include "analysis/policy.h"

enum {
    MOST_LEVELS = 400,
    SIZES_IN_A_DOUBLING = 8,
    DOUBLINGS = 8,
    PARTS_PER_UNIT = 1000000, /* logarithms are sorted as whole numbers */
};

static const double level_distance = 0.02;

gw_spans gw_make_blocks(const gw_spans *spans, int64_t count)
{
    gw_spans blocks = {0};
    gw_span block = {0};
    GW_EACH (span, spans) {
        gw_span_join(&block, *span);
        if (block.count >= count && block.time >= gw_policy.shortest_block) {
            gw_push(&blocks, block);
            block = (gw_span){0};
        }
    }
    return blocks;
}

static int64_t least_block(const gw_spans *spans)
{
    gw_numbers counts = {0};
    GW_EACH (span, spans)
        gw_push(&counts,
                gw_scale(span->count, fmax(1, gw_ratio(gw_policy.shortest_block, span->time))));
    int64_t usual = gw_median(counts.items, counts.count);
    free(counts.items);
    return gw_max(1, usual);
}

static double roughness_of(const gw_spans *blocks)
{
    double changes = 0, sum = 0;
    for (size_t i = 1; i < blocks->count; i++) {
        changes += fabs(gw_span_pace(blocks->items[i]) - gw_span_pace(blocks->items[i - 1]));
        sum += gw_span_pace(blocks->items[i]);
    }
    return changes / sum;
}

/* Plain noise falls with the root of a block's size, so a larger one must do better than that. */
int64_t gw_even_block(const gw_spans *spans)
{
    int64_t least = least_block(spans), best = least, tried = 0;
    double lowest = INFINITY;
    for (int i = 0; i <= SIZES_IN_A_DOUBLING * DOUBLINGS; i++) {
        int64_t count = gw_scale(least, exp2((double)i / SIZES_IN_A_DOUBLING));
        if (count == tried)
            continue;
        gw_spans blocks = gw_make_blocks(spans, tried = count);
        double roughness = roughness_of(&blocks);
        free(blocks.items);
        if ((int64_t)blocks.count < 2 * gw_policy.fewest_blocks)
            break;
        if (roughness <= (gw_policy.pace_matters - 1) / 2)
            return count;
        if (roughness * sqrt((double)count) < lowest) {
            lowest = roughness * sqrt((double)count);
            best = count;
        }
    }
    return best;
}

static double log_pace(const gw_spans *blocks, size_t block)
{
    return log(gw_span_pace(blocks->items[block]));
}

double gw_block_quantile(const gw_spans *blocks, size_t first, size_t after, double share)
{
    gw_numbers logs = {0};
    for (size_t i = first; i < after; i++)
        gw_push(&logs, gw_scale(PARTS_PER_UNIT, log_pace(blocks, i)));
    int64_t chosen =
        gw_select(logs.items, logs.count, (size_t)lround(share * (double)(logs.count - 1)));
    free(logs.items);
    return exp((double)chosen / PARTS_PER_UNIT);
}

gw_span gw_sum_blocks(const gw_spans *blocks, size_t first, size_t after, double limit)
{
    gw_span sum = {0};
    for (size_t i = first; i < after; i++)
        if (gw_span_pace(blocks->items[i]) <= limit)
            gw_span_join(&sum, blocks->items[i]);
    return sum;
}

/* What a new level must save in distance from the blocks. Noise is measured between neighbours,
 * which a change of level hardly touches. */
static double price_of_a_level(const gw_spans *blocks)
{
    gw_numbers changes = {0};
    for (size_t i = 1; i < blocks->count; i++)
        gw_push(&changes,
                gw_scale(PARTS_PER_UNIT, fabs(log_pace(blocks, i) - log_pace(blocks, i - 1))));
    double noise = (double)gw_known_or(gw_median(changes.items, changes.count), 0) / PARTS_PER_UNIT;
    free(changes.items);
    return fmax(gw_policy.level_noise * noise * log((double)blocks->count),
                (double)gw_policy.fewest_blocks * log(gw_policy.pace_matters) / 2);
}

/* The fit with the least sum of absolute distances and prices, on a logarithmic scale, by dynamic
 * programming. For each block, `ending` gets the last level of the best fit that ends there. */
static void find_best_fits(const gw_spans *blocks, gw_level *ending)
{
    double low = log(gw_block_quantile(blocks, 0, blocks->count, 0));
    double range = log(gw_block_quantile(blocks, 0, blocks->count, 1)) - low;
    double distance = fmax(level_distance, range / (MOST_LEVELS - 2));
    double price = price_of_a_level(blocks), costs[MOST_LEVELS] = {0}, best = 0;
    size_t count = (size_t)(range / distance) + 2, firsts[MOST_LEVELS] = {0};
    for (size_t block = 0; block < blocks->count; block++) {
        double value = log_pace(blocks, block) - low, anew = best + price;
        size_t chosen = 0;
        for (size_t level = 0; level < count; level++) {
            if (costs[level] > anew) {
                costs[level] = anew;
                firsts[level] = block;
            }
            costs[level] += fabs(value - (double)level * distance);
            chosen = costs[level] < costs[chosen] ? level : chosen;
        }
        best = costs[chosen];
        ending[block] = (gw_level){firsts[chosen], block + 1, exp(low + (double)chosen * distance)};
    }
}

gw_levels gw_fit_levels(const gw_spans *blocks)
{
    gw_level *ending = gw_allocate(blocks->count, sizeof *ending);
    find_best_fits(blocks, ending);
    size_t count = 0;
    for (size_t after = blocks->count; after > 0; after = ending[after - 1].first)
        count++;
    gw_levels levels = {gw_allocate(count, sizeof(gw_level)), count, count};
    for (size_t after = blocks->count; after > 0; after = ending[after - 1].first)
        levels.items[--count] = ending[after - 1];
    free(ending);
    return levels;
}
