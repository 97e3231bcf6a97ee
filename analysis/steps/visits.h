/* A call site that is come back to lies in a loop. Whatever happens beneath it in one go is a
 * single visit:
 *
 *   main                                                            visits
 *     run                                                                1
 *       forward_comm   xxxx     xxxx                   xxxx              3
 *       borders                            xxxxxx                        1
 *       reverse_comm        xxxx     xxxx         xxxx      xxxx         4    marks the rounds
 */
#ifndef GW_ANALYSIS_STEPS_VISITS_H
#define GW_ANALYSIS_STEPS_VISITS_H

#include "analysis/steps/sequence.h"

/* An item whose call site is known. The sums include it. */
typedef struct {
    int32_t item, site;
    int64_t work, collectives;
} gw_placed_call;

typedef struct {
    const gw_marks *marks;
    GW_VEC(gw_placed_call) calls;
    bool goes_on;
} gw_loop_search;

/* The visits to one call site, each from its first call to its last. */
typedef struct {
    int32_t site;
    gw_numbers firsts, lasts;
    int64_t inside; /* the work within them */
} gw_visits;

typedef GW_VEC(gw_visits) gw_site_visits;

typedef struct {
    int32_t site;
    gw_numbers ends; /* the last call of each round; none if there is no loop */
    double inner_rounds;
} gw_rounds;

/* Work is capped, so that reading the input, or a moment without a core, outweighs no loop. */
void gw_list_calls(gw_loop_search *s, const gw_sequence *sequence);

/* The visits to the sites in the function that `parent` calls. Where that is MPI itself, each call
 * is a visit. */
gw_site_visits gw_list_visits(const gw_loop_search *s, int32_t parent);

/* The work from the first of some calls to the last, if they are enough to mark steps; else 0. */
int64_t gw_span_of(const gw_loop_search *s, const gw_numbers *at);

/* How many of `inner` lie in each of some stretches of calls; those with none are left out. */
gw_numbers gw_count_in(const gw_numbers *inner, const int64_t *firsts, const int64_t *lasts,
                       size_t count);

/* The value that nearly all have, or GW_NULL. */
int64_t gw_fixed_value(gw_numbers *values);

/* The loop of one function. Its most visited site marks the rounds, since the others may be
 * skipped in some. */
gw_rounds gw_loop_among(const gw_loop_search *s, gw_site_visits *sites);

#endif
