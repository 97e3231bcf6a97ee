/* The ranks whose own time stands out by more than chance. There are up to four readings of that:
 * against most peers or against the quick ones, among replicas or among all the stages of a chain.
 * Each names more ranks than the one before. */
#ifndef GW_ANALYSIS_BASELINE_SUSPECTS_H
#define GW_ANALYSIS_BASELINE_SUSPECTS_H

#include "analysis/baseline/chance.h"
#include "analysis/baseline/peers.h"

typedef struct {
    int64_t all, in_block[GW_MOST_BLOCKS];
} gw_rank_times;

/* Each rank's own time in the judged steps, which are taken together in blocks. */
typedef struct {
    gw_rank_times *ranks; /* to be freed */
    size_t count;
    int64_t judged_time;
} gw_own_times;

/* The blocks are those of the whole run, so a segment fills only some. */
gw_own_times gw_list_own_times(const gw_model *model, const gw_steps *steps,
                               const gw_ledger *ledger);

enum {
    GW_READINGS = 4
};

typedef struct {
    int64_t rank, lateness;
} gw_suspect;

typedef GW_VEC(gw_suspect) gw_suspect_list; /* the worst first */

typedef struct {
    gw_suspect_list readings[GW_READINGS];
} gw_suspects;

gw_suspects gw_find_suspects(const gw_own_times *times, const gw_peers *peers);
void gw_suspects_free(gw_suspects *suspects);

/* Puts the worst first. */
void gw_order_suspects(gw_suspect_list *suspects);

static inline const gw_groups *gw_groups_of_reading(const gw_peers *peers, size_t reading)
{
    return reading < 2 ? &peers->replicas : &peers->roles;
}

#endif
