/* A rank's rows of /dependencies, with lanes for their streams. */
#ifndef GW_ANALYSIS_LOAD_DEPENDENCY_ROWS_H
#define GW_ANALYSIS_LOAD_DEPENDENCY_ROWS_H

#include "analysis/load/reading.h"

/* Its point is the work that it waits for, or that its graph is launched behind. */
typedef struct {
    int64_t time, point_time;
    int64_t match;            /* if it becomes a message */
    int32_t lane, point_lane; /* the point's has no stream number if it is a whole GPU */
    uint8_t kind;
    /* Once the point has been passed: when its work ends, and the latest events of that. */
    int64_t end;
    int32_t first_event, event_count;
} gw_dependency;

typedef struct {
    int64_t time;
    size_t row;
} gw_dependency_point;

typedef struct {
    GW_VEC(gw_dependency) all;          /* in order of time */
    GW_VEC(gw_dependency_point) points; /* likewise */
    gw_map of_call;
} gw_dependency_rows;

/* Start with {0}, and free it also after a failure. */
gw_status gw_dependency_rows_read(gw_dependency_rows *rows, gw_reading *reading);
void gw_dependency_rows_free(gw_dependency_rows *rows);

/* The row of a graph's launch or of a wait of the host, which was made in that time; or NULL. */
const gw_dependency *gw_dependency_of_call(const gw_dependency_rows *rows, gw_dependency_kind kind,
                                           int64_t process, int64_t correlation, gw_stretch during);

#endif
