/* Passages are compared within a class: like operations, on communicators of one size, between
 * hosts or within one. A series is one link's passages in one class, in order of time. */
#ifndef GW_ANALYSIS_BASELINE_LINK_SERIES_H
#define GW_ANALYSIS_BASELINE_LINK_SERIES_H

#include "analysis/baseline/passages.h"

typedef struct {
    const gw_passage *passage;
    const gw_sampled_operation *operation;
    uint64_t class;
    int64_t span;  /* of the operation's sampled chunks, from the last arrival */
    int64_t bytes; /* of those */
    bool slow;
} gw_link_sample;

typedef struct {
    gw_link_sample *first, *end;
    gw_link_sample *slow_first, *slow_end; /* its best case for being slow */
    bool slow;
} gw_link_series;

typedef GW_VEC(gw_link_series) gw_link_class;
typedef GW_VEC(double) gw_paces;

/* Sorts them, and takes no mean of two; NaN if there are none. It frees them. */
double gw_pace_quantile(gw_paces *paces, double fraction);

double gw_link_median(const gw_link_sample *first, const gw_link_sample *end,
                      double (*of)(const gw_link_sample *));

double gw_alone_per_byte(const gw_link_sample *one);

/* Marks the slow samples and series. `tests` is the number of series in the run, any of which might
 * stand out by chance. Returns the usual link's gw_alone_per_byte(). */
double gw_find_slow_series(gw_link_class *class, size_t tests);

#endif
