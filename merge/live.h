/* A folder into which a job is writing: who is in its newest attempt, and how far each has come.
 *
 * Times here are on the job's clock, which is that of its first process. The others are set against
 * it by when their records arrive, so wall clocks need not agree. That is good to a heartbeat,
 * which is enough to choose clips; the merge aligns those exactly. */
#ifndef GW_MERGE_LIVE_H
#define GW_MERGE_LIVE_H

#include "merge/tail.h"

/* Times are on the reader's own monotonic clock. */
typedef struct {
    gw_tail tail; /* blocks point into it, so it never moves */
    int64_t found, grown;
    bool has_grown; /* since it was found */
    bool is_listed, is_followed;
    bool is_done; /* no more is expected in it */
} gw_live_file;

typedef struct {
    gw_live_file **files;
    size_t file_count;
    const gw_tail *newest;
    int64_t to_job;          /* added to its stamps */
    int64_t last, last_work; /* the second may be GW_NULL */
    int64_t still_for;       /* since it last got anything done */
    int64_t silent_for;      /* since its files last grew; 0 unless that is too long */
    bool works;              /* it has used CUDA or MPI */
    bool is_running;         /* it has no ending and is not silent */
    bool counts;             /* it is its rank's main process, or works beside that */
} gw_live_process;

/* Start one as {.folder = ...}. */
typedef struct {
    const char *folder;
    GW_VEC(gw_live_process) processes; /* by rank; valid until the next look */
    int64_t attempt;                   /* counts up when other processes are followed */
    int64_t now;                       /* the latest record */
    int64_t horizon;              /* all that began by then has been written, if it has ended */
    int64_t last_work;            /* of any process, up to the horizon; or GW_NULL */
    int64_t opened;               /* under --watch, when the latest window did; else GW_NULL */
    const gw_live_process *first; /* of those that work; or NULL */
    bool is_paused;               /* no process records in detail, at the horizon */
    bool is_beside;               /* a process runs on this host */
    bool is_alive;                /* some process in the folder may yet write */

    GW_VEC(gw_live_file *) files;
    gw_map clock_numbers;
    GW_VEC(struct gw_live_clock) clocks;
    int64_t job_clock, looks;
} gw_live;

/* Reads what is new, and keeps `reach` of time. A folder that does not exist is an empty one. */
gw_status gw_live_look(gw_live *live, int64_t reach);
void gw_live_free(gw_live *live);

/* The first part of a look: brings `files` up to date. */
gw_status gw_live_read_files(gw_live *live, int64_t reach);
void gw_live_file_free(gw_live_file *file);

/* The sum of gw_tail_weigh(). */
double gw_live_weigh(const gw_live *live, int64_t from, int64_t to);

/* For gw_merge_clips(): a stretch of time. */
gw_traces gw_live_clip(gw_live *live, int64_t from, int64_t to);

/* The same for so long a time before each process's last work, and before its last record. */
gw_traces gw_live_clip_ends(gw_live *live, int64_t length);

#endif
