/* What is known of a job that may hang. docs/killed-jobs.md gives the rules. */
#ifndef GW_ANALYSIS_MODEL_HANG_H
#define GW_ANALYSIS_MODEL_HANG_H

#include <string.h>

#include "analysis/model/path_times.h"
#include "format/operation.h"

typedef struct {
    int64_t name, state;
    int32_t path; /* or GW_NONE */
    bool drives;  /* it is the rank's main one */
    gw_location where;
} gw_thread_stack;

/* What one rank was doing at the moment that is examined. */
typedef struct {
    int64_t seen;                      /* its last sign of life by then */
    int64_t progress;                  /* when its last operation ended, or its recording began */
    gw_ending_row ending;              /* with a null `kind` if it had not ended */
    GW_VEC(gw_open_call_row) stuck_in; /* operations that it has started and stood still in */
    int64_t open_call;                 /* the name of a call that it was in, or GW_NULL */
    int64_t open_since;
    int64_t started_until;           /* NCCL operations posted later, if unfinished, only queue */
    bool in_kernel;                  /* a kernel of its own, not NCCL's, had not finished */
    int64_t kernel;                  /* the name of what ran at that place before, or GW_NULL */
    bool paused;                     /* its recording was off */
    bool is_watched;                 /* --watch follows it also then */
    GW_VEC(gw_issued_row) issued;    /* since `progress` */
    double cpu;                      /* its share of a core since `progress`, or NaN */
    GW_VEC(gw_thread_stack) threads; /* of one that stands still, in a run with call paths */
    gw_path_times samples, calls;    /* its main thread's last ones */
} gw_standing;

/* What a rank passed to a collective. */
typedef struct {
    int32_t rank;
    int64_t kind, bytes, datatype, root;
} gw_entry;

typedef struct {
    gw_open_call_row operation; /* as its first waiter has it */
    int64_t since, until;       /* the longest that a rank was seen to wait in it */
    gw_numbers waiting;         /* ranks */
    GW_VEC(gw_entry) entries;   /* those, and ranks that have passed it */
    gw_numbers absent;          /* ranks that were being recorded and never entered it */
    gw_numbers dissenting;      /* ranks whose arguments differ from the majority's, or all */
    int64_t unknown;            /* members of which that cannot be told */
} gw_stuck;

typedef enum {
    GW_HANG_NONE,
    GW_HANG_UNPROVEN, /* ranks stand still, for a rank whose trace is missing or short */
    GW_HANG_PAUSED,   /* the same, for a rank of a running job that may yet go on */
    GW_HANG_ABSENT,
    GW_HANG_MISMATCH,
    GW_HANG_DEADLOCK,
    GW_HANG_STALLED, /* everyone entered, and still it does not end */
} gw_hang_kind;

typedef struct {
    gw_hang_kind kind;
    int64_t patience; /* standing still for this long is a hang */
    int64_t moment;   /* INT64_MAX for the end of each trace, or when an abort ended the hang */
    gw_standing *ranks;
    bool examined; /* if not, a standing has only `seen` and `progress` */
    bool running;  /* the traces were still growing when they were merged */
    size_t rank_count;
    GW_VEC(gw_stuck) stuck;
    size_t causes; /* so many of them, the first, show the cause; the others wait behind those */
    gw_numbers culprits;
} gw_hang;

/* The key of an operation or of a row of /issued, as an open call has it. */
#define GW_AS_OPEN_CALL(row, since) gw_open_call_with_key((const int64_t *)&(row)->library, since)

static inline gw_open_call_row gw_open_call_with_key(const int64_t *key, int64_t since)
{
    gw_open_call_row call = {.start = since, .name = GW_NULL};
    size_t first = offsetof(gw_open_call_row, library);
    memcpy((char *)&call + first, key, sizeof call - first);
    return call;
}

/* A hash of what the members of an operation must agree on. */
static inline uint64_t gw_hang_arguments(const gw_entry *entry)
{
    if (gw_operation_is_message(entry->kind))
        return 0;
    gw_order order = gw_operation_order(entry->kind, GW_NULL);
    uint64_t hash = gw_hash_mix(0, (uint64_t)entry->kind);
    if (order != GW_ORDER_NONE)
        hash = gw_hash_mix(gw_hash_mix(hash, (uint64_t)entry->bytes), (uint64_t)entry->root);
    bool reduces = entry->kind == GW_OP_ALLREDUCE || entry->kind == GW_OP_REDUCE ||
                   entry->kind == GW_OP_REDUCE_SCATTER;
    return reduces ? gw_hash_mix(hash, (uint64_t)entry->datatype) : hash;
}

static inline bool gw_stands_still(const gw_hang *hang, size_t rank)
{
    return hang->ranks[rank].seen - hang->ranks[rank].progress >= hang->patience;
}

/* Where the first culprit's main thread stands; without a place if that is not known. */
static inline const gw_location *gw_hang_location(const gw_hang *hang)
{
    static const gw_location nowhere;
    if (hang->culprits.count)
        GW_EACH (thread, &hang->ranks[*hang->culprits.items].threads)
            if (thread->drives)
                return &thread->where;
    return &nowhere;
}

#endif
