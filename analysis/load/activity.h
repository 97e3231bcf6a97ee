/* One rank's kernels, copies and MPI calls as a single stream in order of start, in constant
 * memory. */
#ifndef GW_ANALYSIS_LOAD_ACTIVITY_H
#define GW_ANALYSIS_LOAD_ACTIVITY_H

#include "analysis/load/input.h"

typedef struct {
    gw_doing doing;
    int64_t start, end;
    int64_t name;
    int64_t issued; /* when the host launched it; its start if that is unknown */
    bool launched;  /* that is known */
    gw_lane lane;   /* its stream, or the calling thread */
    int64_t amount; /* blocks of a kernel, bytes of a copy, calls of an MPI record; or 0 */
    int64_t row;    /* in its table */
    int64_t correlation, graph_node;
    bool is_estimated; /* its graph's replay was only timed as a whole */
    bool is_elsewhere; /* it is that of another GPU with the rank's number */
} gw_activity;

enum {
    GW_ACTIVITY_SOURCES = 3
};

typedef struct {
    const gw_input *input;
    size_t rank;
    gw_cursor *cursors[GW_ACTIVITY_SOURCES];
    gw_activity heads[GW_ACTIVITY_SOURCES];
    bool filled[GW_ACTIVITY_SOURCES];
} gw_activities;

/* Without `grids`, which cost three more columns, a kernel's `amount` is 0. With them, or in a
 * trace without dependencies, its correlation and node are null. */
void gw_activities_open(gw_activities *stream, const gw_input *input, size_t rank, bool grids);
bool gw_activities_next(gw_activities *stream, gw_activity *activity);
gw_status gw_activities_close(gw_activities *stream);

#endif
