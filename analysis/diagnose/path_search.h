/* The arithmetic of a search for a line: a rank's time by call path beside its peers', sums of
 * that, and whether a sum is large enough to be named. */
#ifndef GW_ANALYSIS_DIAGNOSE_PATH_SEARCH_H
#define GW_ANALYSIS_DIAGNOSE_PATH_SEARCH_H

#include "analysis/model/path_times.h"

typedef struct {
    const gw_call_tree *tree;
    const gw_path_times *own;
    const gw_path_times *usual; /* the sum over `peers` ranks; NULL to compare with nothing */
    size_t peers;
    const gw_path_times *calls; /* the rank's calls to MPI and CUDA, counted by path */
    int64_t time;               /* how much is to be explained; 0 for all of `own` */
    double share;               /* of that, the least that a line must hold */
    bool on_host;               /* `what` is a thread's state */
    bool with_waits;            /* time in calls that wait for ranks or the GPU counts too */
    bool is_certain;            /* the times are no random sample */
    bool topics_only;           /* no line is sought */
} gw_question;

typedef struct {
    int32_t path;
    unsigned topics;
    double own, usual;
} gw_path_entry;

typedef struct {
    const gw_question *q;
    GW_VEC(gw_path_entry) entries;
    double time; /* to explain */
    struct {
        double time, samples;
    } own, usual;
    gw_map enclosing; /* sites */
} gw_path_search;

typedef struct {
    const gw_place *place; /* the one with the most time, of those that the sum is over */
    double own, usual, most, depths;
    const gw_path_entry *last; /* so that a recursive function counts once */
} gw_path_sum;

typedef struct {
    GW_VEC(gw_path_sum) all;
    gw_map index;
} gw_path_sums;

static inline double gw_sum_excess(const gw_path_sum *total)
{
    return total->own - total->usual;
}

gw_path_search gw_search_begin(const gw_question *q);
void gw_search_end(gw_path_search *s);

/* Of all its entries. */
double gw_search_excess(const gw_path_search *s);

/* Whether a sum holds the question's share of the time, half of it beyond the samples' error. */
bool gw_search_accepts(const gw_path_search *s, const gw_path_sum *total);

/* Whether the rank makes all its calls beneath a line, which is then the program as a whole. */
bool gw_search_encloses(const gw_path_search *s, const gw_place *place);

/* Adds an entry to the sum with that key, for `path`, which is its own or one of its callers. */
void gw_path_sums_add(gw_path_sums *to, int32_t key, const gw_path_search *s, int32_t path,
                      const gw_path_entry *e);

/* The one with the most excess, or an empty one. It frees the sums. */
gw_path_sum gw_take_largest(gw_path_sums *all);

#endif
