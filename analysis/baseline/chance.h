/* Whether ranks differ by more than chance. */
#ifndef GW_ANALYSIS_BASELINE_CHANCE_H
#define GW_ANALYSIS_BASELINE_CHANCE_H

#include "analysis/statistics.h"

/* Steps are added up into at most this many blocks. Real noise lasts for many steps, so that more
 * blocks would not be independent. */
enum {
    GW_MOST_BLOCKS = 32
};

typedef struct {
    bool late, quick; /* shuffling the ranks within each block would hardly make any rank so */
    bool above;       /* its time lies clearly above the reference ranks' */
} gw_standout;

/* `times` has the ranks' times for each block in turn, and `in_reference` is set for at least one
 * rank. `tests` is the number of ranks in the whole job, any of which might stand out by chance. */
void gw_test_ranks(const int64_t *times, size_t blocks, size_t ranks, const bool *in_reference,
                   size_t tests, gw_standout *results);

#endif
