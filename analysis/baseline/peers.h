/* Which ranks are compared with each other. That goes by their place in the communication, and
 * never by their kernels' names: cuBLAS picks others for exactly the rank that differs. */
#ifndef GW_ANALYSIS_BASELINE_PEERS_H
#define GW_ANALYSIS_BASELINE_PEERS_H

#include "analysis/baseline/ledger.h"

/* A partition of the ranks that keep step. */
typedef struct {
    GW_VEC(gw_numbers) all;
    int32_t *of_rank; /* or GW_NONE */
} gw_groups;

typedef struct {
    gw_groups roles;    /* one program's ranks with like collectives, or the stages of its chains */
    gw_groups replicas; /* the same stage of several chains; the roles, where there are none */
    gw_groups everyone;
    bool has_replicas;
    bool has_pipeline;
    int32_t master; /* a rank that hands out work and does next to none, or GW_NONE */
} gw_peers;

/* The ranks with equal labels, but for GW_NONE. It takes over the labels. */
gw_groups gw_group_by(int32_t *labels, size_t count);

gw_peers gw_find_peers(const gw_model *model, const gw_steps *steps, const gw_ledger *ledger);
void gw_peers_free(gw_peers *peers);

#endif
