/* The run's operations sorted into classes of one communicator, kind and size. */
#ifndef GW_ANALYSIS_TABLES_TRAFFIC_H
#define GW_ANALYSIS_TABLES_TRAFFIC_H

#include "analysis/tables/study.h"

typedef struct {
    int32_t communicator;
    uint8_t kind, library;
    int64_t size;
    bool rounded, matched;
    int64_t count, fused;
    int64_t startup, wait, transfer, exposed;
    GW_VEC(const gw_part *) parts; /* the selected ones, by rank and then by time */
    int64_t median_transfer;       /* of those whose transfer was seen, or GW_NULL */
    size_t samples;                /* how many those are */
} gw_traffic_class;

typedef struct {
    gw_study *study;
    GW_VEC(gw_traffic_class) classes;
} gw_traffic;

static inline const gw_interval *gw_traffic_interval(const gw_traffic *traffic, const gw_part *part)
{
    return &traffic->study->graph.intervals[part->interval];
}

/* A part's share of its interval's time, by size. */
double gw_traffic_share(const gw_traffic *traffic, const gw_part *part);

/* How long a part's data was on its way, or GW_NULL if that was not seen. */
int64_t gw_traffic_transfer(const gw_traffic *traffic, const gw_part *part);

/* busbw / algbw, or NaN. */
double gw_traffic_bus_factor(const gw_traffic *traffic, const gw_traffic_class *class);

/* The other part of a matched message, or NULL. */
const gw_part *gw_traffic_partner(const gw_traffic *traffic, const gw_part *part);

/* A what-if on transfers. Start one as {.traffic = ...}; it holds no memory until a note saves
 * time. */
typedef struct {
    const gw_traffic *traffic;
    float *shares; /* for each interval */
} gw_savings;

/* The part would take `factor` times as long. */
void gw_savings_note(gw_savings *savings, const gw_part *part, double factor);

/* Returns the steady time with what was noted, and frees that. */
int64_t gw_savings_replay(gw_savings *savings);

/* The steady interval with the longest transfer in a class, or NULL. */
const gw_interval *gw_traffic_worst(const gw_traffic *traffic, const gw_traffic_class *class);

/* fit.c: each communicator's latency and bandwidth. */
void gw_fit_communicators(const gw_traffic *traffic);

/* pairs.c: the send/receive matrix, and its finding. */
void gw_tabulate_pairs(const gw_traffic *traffic);

/* network_findings.c and slow_communicators.c. */
void gw_find_network_faults(const gw_traffic *traffic);
void gw_find_slow_communicators(const gw_traffic *traffic);

#endif
