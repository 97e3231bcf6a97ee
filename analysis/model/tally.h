/* Totals by name. Start them as {0}. */
#ifndef GW_ANALYSIS_MODEL_TALLY_H
#define GW_ANALYSIS_MODEL_TALLY_H

#include "base/vector.h"

typedef enum {
    GW_DOING_COMPUTE,
    GW_DOING_COPY,
    GW_DOING_NCCL, /* or another kernel in which ranks meet */
    GW_DOING_MPI,
    GW_DOING_HOST, /* a range or a CUDA call */
} gw_doing;

typedef struct {
    int64_t name;
    gw_doing doing;
    int64_t count, time;
    int64_t amount;    /* blocks of kernels, bytes of copies, or the whole length of ranges */
    int64_t shortest;  /* of the times that were added */
    int64_t estimated; /* how many of those are estimates; the caller counts them */
} gw_tally;

typedef struct {
    GW_VEC(gw_tally) all;
    gw_map index;
} gw_tallies;

gw_tally *gw_tallies_add(gw_tallies *tallies, int64_t name, gw_doing doing, int64_t time,
                         int64_t amount);

/* All zero for a name that never came up. */
gw_tally gw_tallies_get(const gw_tallies *tallies, int64_t name);
void gw_tallies_free(gw_tallies *tallies);

#endif
