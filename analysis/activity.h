/* One rank's kernels, copies and MPI calls as a single stream in order of start, in constant
 * memory. */
#ifndef GW_ANALYSIS_ACTIVITY_H
#define GW_ANALYSIS_ACTIVITY_H

#include "analysis/input.h"

typedef enum {
    GW_DOING_COMPUTE,
    GW_DOING_COPY,
    GW_DOING_NCCL,
    GW_DOING_MPI,
} gw_doing;

typedef struct {
    gw_doing doing;
    int64_t start, end;
    int64_t name;
    int64_t issued; /* when the host launched it; its start if that is unknown */
    int64_t stream; /* distinct across the rank's processes */
    int64_t amount; /* blocks of a kernel, bytes of a copy, calls of an MPI record; or 0 */
    int64_t row;    /* in its table */
} gw_activity;

enum {
    GW_ACTIVITY_SOURCES = 3
};

typedef struct {
    const gw_input *input;
    gw_cursor *cursors[GW_ACTIVITY_SOURCES];
    gw_activity heads[GW_ACTIVITY_SOURCES];
    bool filled[GW_ACTIVITY_SOURCES];
} gw_activities;

/* Without `grids`, which cost three more columns, a kernel's `amount` is 0. */
void gw_activities_open(gw_activities *stream, const gw_input *input, size_t rank, bool grids);
bool gw_activities_next(gw_activities *stream, gw_activity *activity);
gw_status gw_activities_close(gw_activities *stream);

/* Totals by name. Start them as {0}. */
typedef struct {
    int64_t name;
    gw_doing doing;
    int64_t count, time, amount;
} gw_tally;

typedef struct {
    GW_VEC(gw_tally) all;
    gw_map index;
} gw_tallies;

/* Counts `time` of an activity. */
void gw_tallies_add(gw_tallies *tallies, const gw_activity *activity, int64_t time);

/* All zero for a name that never came up. */
gw_tally gw_tallies_get(const gw_tallies *tallies, int64_t name);
void gw_tallies_free(gw_tallies *tallies);

#endif
