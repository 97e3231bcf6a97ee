/* Each step is cut into pieces that mean the same on all peers: at every operation if they all do
 * the same ones, else at their collectives, else not at all. */
#ifndef GW_ANALYSIS_BASELINE_PIECES_H
#define GW_ANALYSIS_BASELINE_PIECES_H

#include "analysis/baseline/streams.h"
#include "analysis/steps/steps.h"

enum {
    GW_PIECES_IN_A_BLOCK = 32 /* at most */
};

typedef struct {
    uint64_t place; /* equal for its recurrences */
    size_t ranges;  /* where its peers' ranges begin */
    bool same_operations;
} gw_step_piece;

typedef struct {
    GW_VEC(gw_step_piece) all;
    GW_VEC(gw_task_range) ranges;
    gw_numbers blocks; /* of one piece's recurrences: the first of each, and the end of the last */
} gw_step_pieces;

/* Of the judged steps. */
gw_step_pieces gw_cut_steps(const gw_model *model, const gw_steps *steps, const gw_numbers *peers);
void gw_step_pieces_free(gw_step_pieces *pieces);

#endif
