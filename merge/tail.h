/* The end of a .gwt file that is still growing. Each byte is read once at most, and what is kept
 * does not grow with the file: the blocks that later rows refer to, and the recent ones.
 *
 * A clip is a choice of those, which the merge takes in the file's place. Times here are the
 * process's own stamps. */
#ifndef GW_MERGE_TAIL_H
#define GW_MERGE_TAIL_H

#include <sys/types.h>

#include "merge/blocks.h"
#include "merge/numbering.h"

typedef struct {
    gw_trace trace;       /* surveyed as far as it has been read */
    int64_t last_work;    /* the latest start of a kernel, copy or operation; or GW_NULL */
    int64_t modified;     /* the file's time, on the wall clock */
    gw_ending_row ending; /* these four are the latest of their kinds, or all null */
    gw_window_row window;
    gw_progress_row progress;
    gw_open_call_row open_call;
    int64_t opened;     /* when the latest window did; or GW_NULL */
    int64_t progressed; /* when `progress` last showed more calls; or GW_NULL */

    ino_t inode;
    int64_t offset;    /* of the next block; 0 until the file's header is whole */
    int64_t damage;    /* where a block was unsound at the last look; or GW_NULL */
    gw_blocks lasting; /* with their payloads */
    gw_blocks recent;  /* with theirs once a clip has had them */
    gw_blocks numbered_names;
    gw_numbering numbering;
} gw_tail;

typedef enum {
    GW_TAIL_SAME,
    GW_TAIL_GROWN,
    GW_TAIL_REPLACED, /* by another file of that name; free the tail */
    GW_TAIL_REFUSED,  /* with a message */
} gw_tail_news;

/* Two stretches of time: one around the last work and one up to the present, so that a long hang
 * does not push out what led to it. For none, `again_from` is INT64_MAX. */
typedef struct {
    int64_t from, to, again_from;
    int64_t queue_time; /* launches count from so much earlier */
} gw_tail_choice;

gw_tail gw_tail_make(const char *path);
void gw_tail_free(gw_tail *tail);

/* Takes in the whole blocks that are new. Of a long backlog it keeps the last `reach` of time. */
gw_tail_news gw_tail_read(gw_tail *tail, int64_t reach);

/* Forgets the recent blocks that are not chosen. */
void gw_tail_keep(gw_tail *tail, gw_tail_choice choice);

/* How much work the chosen rows are for a merge and an analysis, counted in kernels. */
double gw_tail_weigh(const gw_tail *tail, int64_t from, int64_t to);

/* A surveyed trace, to free, which is valid until the tail next changes. */
gw_trace gw_tail_clip(gw_tail *tail, gw_tail_choice choice);

#endif
