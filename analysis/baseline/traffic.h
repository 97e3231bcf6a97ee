/* The run's operations in classes of one communicator, kind and size, with what each usually
 * takes. */
#ifndef GW_ANALYSIS_BASELINE_TRAFFIC_H
#define GW_ANALYSIS_BASELINE_TRAFFIC_H

#include "analysis/steps/steps.h"

enum {
    GW_PER_MILLE = 1000,
    GW_RATE_UNIT = 1000000, /* bytes a millisecond, in which rates are whole numbers, in one GB/s */
};

typedef struct {
    int32_t communicator;
    uint8_t kind, library;
    int64_t size;
    bool rounded, matched;
    int64_t count, fused, bytes;
    int64_t startup, wait, transfer, exposed;
    int32_t algorithm, protocol;   /* of the last part */
    GW_VEC(const gw_part *) parts; /* the selected ones, by rank and then by time */
    const gw_interval *worst;      /* the judged one with the longest transfer, or NULL */
    int64_t median_transfer;       /* of those whose transfer was seen, or GW_NULL */
    size_t samples;                /* how many those are */
    double bus_factor;             /* busbw / algbw, or NaN */
    double rates[3], raw_rate;     /* GB/s: 5th percentile, median and 95th; and with the wait */
} gw_traffic_class;

/* Whether its time tells of the network, or of what stands for that within a host. */
static inline bool gw_class_is_network(const gw_traffic_class *class)
{
    return !gw_operation_is_file_io(class->kind);
}

/* transfer = latency + bus bytes / bandwidth */
typedef struct {
    int64_t latency;  /* or GW_NULL */
    double bandwidth; /* or NaN */
    int64_t operations;
} gw_fit;

typedef struct {
    int32_t sender, receiver;
    uint8_t library;
    int64_t messages, bytes;
    int64_t timed, timed_bytes, time; /* of those whose transfer was seen */
    double slowdown; /* over like messages of pairs that are likewise on one host, or on two */
} gw_pair;

typedef struct {
    GW_VEC(gw_traffic_class) classes; /* the most time first */
    gw_fit *fits;                     /* for each communicator */
    GW_VEC(gw_pair) pairs;
    gw_map pair_index;
} gw_traffic;

/* A class's median transfer in the first and in the last quarter of the run. */
typedef struct {
    int32_t communicator;
    uint8_t kind;
    int64_t size, early, late;
} gw_trend;

typedef GW_VEC(gw_trend) gw_trends;

/* `shown` is NULL, or says for each rank whether it counts. */
gw_traffic gw_sort_traffic(const gw_model *model, const gw_steps *steps, const bool *shown);
void gw_traffic_free(gw_traffic *traffic);

/* Puts the classes with the most time first. */
void gw_order_classes(gw_traffic *traffic);

/* The next power of two. */
int64_t gw_rounded_size(int64_t size);

/* busbw / algbw, or NaN. */
double gw_bus_factor(const gw_model *model, int32_t communicator, uint8_t kind);

/* Whether a class's part at this place is one of those from which medians are taken: all, unless
 * there are very many. */
bool gw_class_samples(const gw_model *model, const gw_traffic_class *class, size_t place);

/* A part's share of its interval's time, by size. */
double gw_part_share(const gw_model *model, const gw_part *part);

/* How long a part's data was on its way, or GW_NULL if that was not seen. */
int64_t gw_part_transfer(const gw_model *model, const gw_part *part);

/* fit.c */
void gw_fit_communicators(gw_traffic *traffic, size_t count);

/* pairs.c */
void gw_compare_pairs(const gw_model *model, const gw_steps *steps, gw_traffic *traffic);

/* pairs.c: the pair of a receive, or NULL. */
const gw_pair *gw_pair_of(const gw_model *model, const gw_traffic *traffic, const gw_part *receive);

#endif
