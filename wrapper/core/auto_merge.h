/* A small run merges itself, once, with no rank waiting for another. Each rank that ends leaves a
 * mark in a hidden folder beside the traces. Whoever finds all marks there claims the run by
 * renaming that folder, which only one can do. */
#ifndef GW_WRAPPER_CORE_AUTO_MERGE_H
#define GW_WRAPPER_CORE_AUTO_MERGE_H

#include "wrapper/core/identity.h"

/* One start of a job. */
typedef struct {
    int64_t rank_count; /* that are recorded; GW_NULL if unknown */
    int64_t began;      /* on the wall clock */
    bool is_wanted;     /* no --no-merge, and not too many ranks */
    bool is_too_wide;   /* it has too many ranks, and this is the rank that says so */
    char name[GW_JOB_NAME_SIZE];
    char trace[NAME_MAX + 1]; /* how the names of this process's files begin */
    char folder[PATH_MAX];
} gw_attempt;

gw_attempt gw_attempt_of(const gw_identity *identity);

/* These three may block on the disk. A rank that begins removes the mark that an earlier run of the
 * same name may have left. */
void gw_auto_merge_rank_begins(const gw_attempt *run, int64_t rank);
void gw_auto_merge_rank_ends(const gw_attempt *run, int64_t rank);
void gw_auto_merge_claim(const gw_attempt *run);

/* Runs gpuwrap-merge within the limits of gw_command_try(), if this process has claimed a run. Only
 * as the last thing that a process does. Safe in a signal handler. */
void gw_auto_merge_run(void);

#endif
