/* The names that --metrics takes: nvprof's, groups of them, and the GPU's own counters, which have
 * two underscores, as in sm__inst_executed.sum. */
#ifndef GW_GPU_METRICS_H
#define GW_GPU_METRICS_H

#include <stddef.h>

#include "base/error.h"

enum {
    GW_GROUP_MEMORY = 1 << 0,
    GW_GROUP_OCCUPANCY = 1 << 1,
    GW_GROUP_ANALYSIS = 1 << 2,
};

enum {
    GW_MOST_TERMS = 3,
    GW_MOST_METRICS = 256,
};

/* Its value is the sum of its terms, over the divisor if it has one. */
typedef struct {
    const char *name;
    const char *unit; /* "%", "B", "B/s" or ""; NULL for one of the GPU's own */
    unsigned groups;
    const char *help;
    struct {
        const char *counter; /* NULL after the last */
        double factor;
    } terms[GW_MOST_TERMS];
    const char *divisor;
    const char *substitute; /* what is measured, where no GPU counts what nvprof did */
} gw_metric;

typedef struct {
    const char *name, *on_some_chips;
} gw_renamed_counter;

typedef struct {
    const char *name;
    unsigned bit; /* 0 takes in every metric */
} gw_metric_group;

/* Each ends with a null name. */
extern const gw_metric gw_metrics[];
extern const gw_renamed_counter gw_renamed_counters[];
extern const gw_metric_group gw_metric_groups[];

/* NULL unless the name is in gw_metrics. */
const gw_metric *gw_metric_find(const char *name);

typedef struct {
    gw_metric items[GW_MOST_METRICS];
    size_t count;
    char *names; /* which the items point into; release with free() */
} gw_metric_list;

/* Expands names separated by commas, and drops repeats. Fails with GW_USAGE, and nothing to free,
 * at one that no GPU can have. */
gw_status gw_metric_list_read(const char *text, gw_metric_list *list);

/* Readers of options for job/settings.c. `names` points to a list as text, on the heap or NULL. */
gw_status gw_metric_names_set(const char *text, void *names);
gw_status gw_metric_names_add_analysis(const char *text, void *names);
gw_status gw_metric_names_refuse_events(const char *text, void *names);

#endif
