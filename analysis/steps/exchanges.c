/* Tells steps from the exchanges within them. A step computes, and then makes several exchanges
 * with next to no work between. Cut at each exchange, it gives one long piece and some short ones,
 * again and again. Whole steps that lose their core now and then give long pieces at random. */
#include "analysis/policy.h"
#include "analysis/steps/sequence.h"

enum {
    SAMPLED_PIECES = 4096
};

/* The work between the marks, from the middle of the run. */
static gw_numbers list_pieces(const gw_sequence *sequence, const gw_numbers *at)
{
    size_t left_out = at->count > SAMPLED_PIECES ? (at->count - SAMPLED_PIECES) / 2 : 0;
    return gw_work_between(sequence, at->items + left_out, at->count - 2 * left_out);
}

/* Whether most long pieces have another at this distance, and those hold most of the work. Of each
 * pair the shorter counts, which leaves out what either lost by chance. */
static bool recur_at(const gw_numbers *pieces, int64_t quick, size_t distance)
{
    int64_t least = gw_scale(quick, gw_policy.exchange_spread), longs = 0, pairs = 0, work = 0;
    for (size_t i = distance; i < pieces->count; i++) {
        int64_t both = gw_min(pieces->items[i - distance], pieces->items[i]);
        longs += pieces->items[i - distance] > least;
        pairs += both > least;
        work += both;
    }
    return pairs >= gw_policy.fewest_steps && gw_ratio(pairs, longs) >= gw_policy.mostly &&
           gw_ratio(quick * (int64_t)(pieces->count - distance), work) < gw_policy.step_coverage;
}

bool gw_marks_exchanges(const gw_sequence *sequence, const gw_numbers *at)
{
    gw_numbers pieces = list_pieces(sequence, at), sorted = list_pieces(sequence, at);
    gw_sort_numbers(sorted.items, sorted.count);
    int64_t quick = gw_quantile(sorted.items, sorted.count, 1 - gw_policy.mostly);
    int64_t farthest = gw_min(gw_policy.most_exchanges, (int64_t)pieces.count - 1);
    bool recur = false;
    for (int64_t distance = 2; distance <= farthest && !recur; distance++)
        recur = recur_at(&pieces, quick, (size_t)distance);
    free(sorted.items);
    free(pieces.items);
    return recur;
}
