/* The ledger: each nanosecond of a GPU's time, or of a rank's without one, lies in one account. */
#ifndef GW_ANALYSIS_BASELINE_LEDGER_H
#define GW_ANALYSIS_BASELINE_LEDGER_H

#include "analysis/steps/steps.h"

/* clang-format off */
/* X(constant, name, words) */
#define GW_ACCOUNTS(X) \
    X(GW_COMPUTE, "compute", "compute") \
    X(GW_COPYING, "copies", "copies") \
    X(GW_TRANSFER, "transfer", "transfer, with no compute beside it") \
    X(GW_FILE_IO, "file_io", "MPI file I/O, with no compute beside it") \
    X(GW_LATE_PEER, "late_peer", "wait for a late rank") \
    X(GW_STRUCTURAL, "structural", "wait that the program's structure needs") \
    X(GW_HOST_WORK, "host_work", "idle: the host does other work") \
    X(GW_HOST_LAUNCH, "host_launch", "idle: the host launches too slowly") \
    X(GW_HOST_SYNC, "host_sync", "idle: the host has just synchronised") \
    X(GW_HOST_NO_CORE, "host_no_core", "the host has no core, or is stopped") \
    X(GW_QUEUED, "queued", "gaps between queued kernels") \
    X(GW_NOT_UNDERSTOOD, "not_understood", "not understood") \
    X(GW_STARTUP, "startup", "start-up and end") \
    X(GW_NOT_RECORDED, "not_recorded", "not recorded, or disturbed")
/* clang-format on */

typedef enum {
    GW_ACCOUNTS(GW_ENUM_CONSTANT) GW_ACCOUNT_COUNT
} gw_account;

/* What a rank's own time is spent on. */
typedef enum {
    GW_ON_KERNELS,
    GW_ON_COPIES,
    GW_ON_HOST, /* with a GPU, only while that is idle */
    GW_RESOURCE_COUNT
} gw_resource;

typedef struct {
    int64_t on[GW_RESOURCE_COUNT];
} gw_own_time;

/* All waiting is in GW_LATE_PEER here. Only a replay can tell which part of it is structural. */
typedef struct {
    int64_t accounts[GW_ACCOUNT_COUNT]; /* they add up to the model's span */
    int64_t unmatched;    /* of what is not understood: communication with no partner */
    int64_t unknown_mpi;  /* and polling, and MPI calls that carry no known operation */
    gw_own_time *in_step; /* NULL unless the rank keeps step */
    int64_t own;          /* in the judged steps */
    double starved;       /* the share of its host's own time without a core */
} gw_rank_ledger;

typedef struct {
    gw_rank_ledger *ranks;
    size_t count;
    gw_rank_ledger mean; /* over the ranks with a GPU, or all; its accounts add up too */
} gw_ledger;

/* Where no step is judged, the accounts cover each rank from its first task to its last. */
gw_ledger gw_make_ledger(const gw_model *model, const gw_steps *steps, const gw_stretches *pauses);
void gw_ledger_free(gw_ledger *ledger);

static inline int64_t gw_own_in_step(const gw_ledger *ledger, int64_t rank, size_t step)
{
    const int64_t *on = ledger->ranks[rank].in_step[step].on;
    return on[GW_ON_KERNELS] + on[GW_ON_COPIES] + on[GW_ON_HOST];
}

#endif
