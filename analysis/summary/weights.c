/* Gives the windows of a watched run the weight of the time that they stand for. */
#include "analysis/summary/summary.h"

static void scale_words(int64_t *words, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        words[i] = words[i] == GW_NULL ? GW_NULL : gw_scale(words[i], factor);
}

void gw_summary_weigh(gw_summary *summary, double factor)
{
    gw_segment_sum *segments = (gw_segment_sum *)GW_SUMS(summary, segment)->words.items;
    for (size_t i = 0; i < gw_sums_count(GW_SUMS(summary, segment)); i++) {
        gw_run_figures *figures = &segments[i].sum.figures;
        scale_words(figures->accounts, GW_STARTUP, factor);
        scale_words(&figures->judged_time, 1, factor);
        scale_words(&figures->unmatched, 1, factor);
        scale_words(&figures->unknown_mpi, 1, factor);
        scale_words(&segments[i].sum.lateness, 1, factor);
    }
    gw_rank_sum *ranks = (gw_rank_sum *)GW_SUMS(summary, rank)->words.items;
    for (size_t i = 0; i < gw_sums_count(GW_SUMS(summary, rank)); i++) {
        scale_words(&ranks[i].sum.own, 1, factor);
        scale_words(&ranks[i].sum.queued, 1, factor);
        scale_words(&ranks[i].sum.compute, 1, factor);
        scale_words(&ranks[i].sum.excess, 1, factor);
        scale_words(ranks[i].sum.own_in_block, GW_MOST_BLOCKS, factor);
    }
}
