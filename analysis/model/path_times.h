/* Time by call path. Sums of several ranks, or of several parts of a run, can be added up. */
#ifndef GW_ANALYSIS_MODEL_PATH_TIMES_H
#define GW_ANALYSIS_MODEL_PATH_TIMES_H

#include "analysis/model/call_tree.h"

typedef struct {
    int32_t path; /* or GW_NONE */
    int32_t what; /* a thread's state, the name of a kernel or copy, or GW_NONE */
    int64_t time;
    int64_t samples; /* on which it rests */
} gw_path_time;

/* Start them as {0}. */
typedef struct {
    GW_VEC(gw_path_time) all;
    gw_map index;
} gw_path_times;

static inline void gw_path_times_add(gw_path_times *times, gw_path_time more)
{
    size_t at =
        gw_map_number(&times->index, (uint64_t)(uint32_t)more.path << 32 | (uint32_t)more.what);
    if (at >= times->all.count)
        gw_push(&times->all, {more.path, .what = more.what});
    times->all.items[at].time += more.time;
    times->all.items[at].samples += more.samples;
}

static inline void gw_path_times_add_all(gw_path_times *times, const gw_path_times *more)
{
    GW_EACH (item, &more->all)
        gw_path_times_add(times, *item);
}

static inline void gw_path_times_free(gw_path_times *times)
{
    free(times->all.items);
    gw_map_free(&times->index);
    *times = (gw_path_times){0};
}

/* The line of code that explains some time. */
typedef struct {
    const gw_place *place;  /* NULL if none can be named */
    const gw_place *callee; /* in which most of that time is spent, or NULL */
    const gw_place *caller; /* the user's code from which `place` is mostly called, or NULL */
    bool has_line;          /* if not, the time is spread over the function */
    bool only_here;         /* the peers spend next to none there */
    bool elsewhere;         /* it is on another thread, which the rank waits for */
    bool in_callback;       /* a data loader calls it */
    double share;           /* of the time to explain */
    double beside_callee;   /* the part of `share` that is not in `callee` */
    unsigned topics;        /* that hold for most of it; also without a place */
} gw_location;

static inline bool gw_is_in(const gw_location *location, int topic)
{
    return location->topics & GW_TOPIC(topic);
}

static inline bool gw_is_in_files(const gw_location *location)
{
    return gw_is_in(location, GW_THREAD_IO) || gw_is_in(location, GW_IN_FILES);
}

static inline bool gw_is_checkpoint(const gw_location *location)
{
    return gw_is_in(location, GW_IN_SAVING) ||
           (gw_is_in(location, GW_IN_CHECKPOINT) && gw_is_in_files(location));
}

#endif
