/* What the passes of a merge share. It grows with ranks and names, never with events; those are
 * read from one rank's files when that rank's turn comes. */
#ifndef GW_MERGE_STATE_H
#define GW_MERGE_STATE_H

#include "merge/matches.h"
#include "merge/notes.h"
#include "merge/trace.h"

typedef struct {
    gw_trace *traces;
    size_t trace_count;
    int32_t clock;
    /* Found while its rank is written. */
    int64_t first_heartbeat, last_seen;
    bool closed, lost_records;
    bool interrupted; /* it ended, but not by exiting */
} gw_merge_process;

/* Records of a rank that lack their counterpart: all, and those away from the edges. */
typedef struct {
    int64_t all, inner;
} gw_unpaired;

typedef struct {
    int64_t rank;
    gw_trace *traces;
    size_t trace_count;
    size_t busiest;              /* process */
    int member;                  /* of the team, which reads it */
    int64_t rows[GW_KIND_COUNT]; /* in its traces; once gathered, only the operations that stay */
    int64_t first_rows[GW_KIND_COUNT]; /* in the run file, if no block is damaged */
    struct {
        gw_unpaired unmatched, without_kernel, without_operation;
        int64_t nccl_kernels, nccl_operations;
    } found; /* while it is written */
} gw_merge_rank;

static inline int64_t gw_merge_rank_rows(const gw_merge_rank *rank)
{
    int64_t rows = 0;
    for (gw_kind kind = 0; kind < GW_KIND_COUNT; kind++)
        rows += rank->rows[kind];
    return rows;
}

/* Ranks that follow each other. */
typedef struct {
    gw_merge_rank *items;
    size_t count;
} gw_rank_span;

typedef struct {
    gw_communicator_row row;
    int64_t recorded; /* members */
} gw_merge_communicator;

typedef struct {
    gw_strings strings;
    gw_notes notes;
    gw_traces traces;
    int *views; /* for each member of the team; see merge/listing.h */

    /* From gw_roster_make(). */
    GW_VEC(gw_merge_process) processes;
    GW_VEC(gw_merge_rank) ranks;
    GW_VEC(gw_clock_input) clocks;
    GW_VEC(const gw_trace *) clock_owners; /* the first trace on each */

    /* From merge/excerpt.h. */
    int64_t counted_from, counted_to; /* a record outside may lack its counterpart unread */
    int64_t margin; /* around that, which must have been read; 0 unless a stretch was chosen */

    /* From gw_gather(). */
    GW_VEC(gw_merge_communicator) communicators;
    gw_map communicator_numbers; /* by identity */
    GW_VEC(gw_symbol_row) symbols;
    gw_matches *matches;
    int64_t disagreements; /* matches whose parts disagree */
    gw_clock_model *models;
} gw_merge;

/* The number of a text in the run's strings; GW_NULL for NULL. */
int64_t gw_merge_text(gw_merge *merge, const char *text);

/* A communicator's row, or GW_NULL. */
static inline int64_t gw_merge_communicator_of(const gw_merge *merge, int64_t identity)
{
    return gw_map_get(&merge->communicator_numbers, (uint64_t)identity);
}

void gw_merge_free(gw_merge *merge);

#endif
