/* What the files of an imported job agree on, as plan.h settles it. */
#ifndef GW_MERGE_IMPORT_JOB_H
#define GW_MERGE_IMPORT_JOB_H

#include "base/vector.h"
#include "merge/import/capture.h"

typedef enum {
    GW_RANK_FROM_TRACE,
    GW_RANK_FROM_NAME, /* of the file or its folder */
    GW_RANK_FROM_ORDER,
} gw_rank_source;

/* A capture's place in the job. Times have their base added. */
typedef struct gw_import_window {
    gw_capture *capture;
    size_t position; /* among the captures, in the order of the files given */
    bool left_out;
    int64_t rank;
    gw_rank_source rank_source;
    int64_t base;
    bool base_borrowed;
    gw_extent time;
    struct gw_import_window *first; /* of this rank */
    struct gw_import_window *next;  /* of this rank, or NULL */
    int64_t series; /* equal, across ranks, for windows whose steps one profiler counted */
} gw_import_window;

typedef struct {
    const gw_capture *capture;
    gw_note_kind kind;
    char *reason;
} gw_import_omission;

typedef struct {
    GW_VEC(gw_import_window) windows;     /* by rank, then time */
    GW_VEC(gw_import_omission) omissions; /* the captures that are no part of the job */
    gw_map channels, exchanges;           /* for communicators.h */
    int64_t size;                         /* the traces' world_size, or else the least that fits */
    bool size_known;
    bool by_sequence;       /* every collective of a named group has a sequence number */
    bool by_step;           /* every window with operations has steps */
    bool undescribed_agree; /* all ranks have as many SendRecv kernels of unknown purpose */
    bool series_guessed;    /* ranks differ in their number of series, so time paired them */
    bool steps_disjoint;    /* the ranks with operations have no step in common */
} gw_import_job;

#endif
