/* Time by call path over all ranks, as a tree to show. The user's functions are split by line, the
 * libraries' are not, and kernels and what a thread waited for are leaves. */
#ifndef GW_ANALYSIS_LOAD_PATH_TOTALS_H
#define GW_ANALYSIS_LOAD_PATH_TOTALS_H

#include "analysis/load/input.h"

typedef enum {
    GW_HOST_TIME,
    GW_GPU_TIME,
    GW_STARTUP_TIME, /* of the host */
    GW_MEASURE_COUNT
} gw_measure;

/* A time on each of several ranks. Start one as {0}. */
typedef struct {
    int64_t sum, least, most;
    int64_t ranks; /* that have any */
    size_t most_rank;
} gw_spread;

static inline void gw_spread_add(gw_spread *spread, size_t rank, int64_t time)
{
    bool first = spread->ranks++ == 0;
    if (first || time > spread->most || (time == spread->most && rank < spread->most_rank)) {
        spread->most = time;
        spread->most_rank = rank;
    }
    spread->least = first ? time : gw_min(spread->least, time);
    spread->sum += time;
}

static inline int64_t gw_spread_least(const gw_spread *spread, int64_t ranks)
{
    return spread->ranks < ranks ? 0 : spread->least;
}

/* Its times include those of all that it calls. */
typedef struct {
    int32_t caller; /* an earlier one, or GW_NONE */
    const gw_place *place;
    const char *label; /* where there is no place */
    gw_spread times[GW_MEASURE_COUNT];
    int64_t of_peers[GW_MEASURE_COUNT];
} gw_path_total;

typedef struct {
    /* What is asked. Each may be NULL. */
    const gw_stretches *steady; /* the rest is start-up, in which the GPU is left out */
    const bool *is_peer, *is_kept;

    GW_VEC(gw_path_total) all;
    int64_t ranks[GW_MEASURE_COUNT], peers[GW_MEASURE_COUNT]; /* that have any such time */
    gw_map *kept; /* for each rank that is kept: its own times, by gw_total_key() */
    size_t rank_count;
} gw_path_totals;

static inline uint64_t gw_total_key(size_t total, gw_measure measure)
{
    return total * GW_MEASURE_COUNT + measure;
}

/* Whether a place is shown with its line, or else stands for its whole function. */
static inline bool gw_total_has_line(const gw_place *place)
{
    return place->owner == GW_OWN_CODE;
}

/* Reads the ranks that are shown. The order of the totals varies from one reading to the next. Free
 * them also after a failure. */
gw_status gw_load_path_totals(const gw_input *input, gw_path_totals *totals);
void gw_path_totals_free(gw_path_totals *totals);

#endif
