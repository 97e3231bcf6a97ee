/* What a trace says of the program's steps beside its operations. Times are those of issue. */
#ifndef GW_ANALYSIS_MODEL_MARKS_H
#define GW_ANALYSIS_MODEL_MARKS_H

#include "analysis/statistics.h"
#include "analysis/stretches.h"

/* Ranges whose names differ only in a closing number, as `step 7` and `step 8` do. */
typedef struct {
    char *name;
    bool named_like_a_step;
    gw_stretches instances; /* in order; those inside another are left out */
} gw_range_family;

/* A call in the program's code, as reached through one chain of callers. */
typedef struct {
    int32_t caller;       /* an earlier site, or GW_NONE */
    const char *function; /* the one that it lies in, or else its module; or NULL */
} gw_call_site;

/* The loop whose rounds are taken for steps. */
typedef struct {
    const char *function; /* with the call that marks its rounds, or NULL; it belongs to the run */
    int64_t inner_rounds; /* of another loop in each; if above 1, those may be the real steps */
} gw_loop;

typedef struct {
    size_t rank; /* the one that they are of, and whose steps the others follow */
    GW_VEC(gw_range_family) ranges;
    const char *asked_name;  /* that of --step-at, or NULL */
    gw_numbers asked;        /* when that ran */
    gw_numbers optimizer;    /* when a kernel that updates a model's weights did */
    gw_stretches *pauses;    /* for each rank, when it was not recorded */
    gw_stretches held_up;    /* the times of /replays, on any rank */
    bool judges_all_replays; /* as in the input */
    GW_VEC(gw_call_site) sites;
    int64_t first_call;         /* a row of /mpi_calls */
    GW_VEC(int32_t) call_sites; /* for each row from that on: its site, or GW_NONE */
} gw_marks;

#endif
