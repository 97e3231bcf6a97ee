/* The stage that boils a segment down to what can be added up. The tables of a run's totals are
 * made from the sum of its segments' summaries, also where there is only one. */
#ifndef GW_ANALYSIS_SUMMARY_SUMMARY_H
#define GW_ANALYSIS_SUMMARY_SUMMARY_H

#include "analysis/summary/rows.h"
#include "analysis/summary/sums.h"

#define GW_SUMMARY_CONSTANT(name) GW_SUMS_OF_##name,
enum {
    GW_SUMMARY_TABLES(GW_SUMMARY_CONSTANT) GW_SUMMARY_TABLE_COUNT
};

typedef struct {
    gw_sums tables[GW_SUMMARY_TABLE_COUNT];
} gw_summary;

gw_summary gw_summary_empty(void);
void gw_summary_free(gw_summary *summary);

/* Adds `other`, and empties it. */
void gw_summary_absorb(gw_summary *summary, gw_summary *other);

/* The summary as words that another process can add to its own. */
gw_numbers gw_summary_pack(const gw_summary *summary);
void gw_summary_add_packed(gw_summary *summary, const int64_t *words);

/* It must be sorted before it is read. */
void gw_summary_sort(gw_summary *summary);

/* weights.c: multiplies the judged time, the ledger and the ranks' own times. */
void gw_summary_weigh(gw_summary *summary, double factor);

/* The sum of the segments' figures. */
gw_run_figures gw_summary_figures(const gw_summary *summary);

/* The first segment in which ranks disagree on a collective, or GW_NONE. */
int64_t gw_summary_disagreement(const gw_summary *summary);

#define GW_SUMS(summary, name) (&(summary)->tables[GW_SUMS_OF_##name])

/* Adds the row that the remaining arguments initialise. */
#define gw_add_sum(summary, name, ...) \
    gw_sums_add(GW_SUMS(summary, name), &(gw_##name##_sum){__VA_ARGS__})

/* A table as an array. That of `rank` has a row for each rank, and that of `segment` likewise. */
#define GW_SUM_ROWS(summary, name) ((const gw_##name##_sum *)GW_SUMS(summary, name)->words.items)

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is declared here */
#define GW_EACH_SUM(row, summary, name)                           \
    for (const gw_##name##_sum *row = GW_SUM_ROWS(summary, name); \
         row && (const void *)row < gw_sums_end(GW_SUMS(summary, name)); row++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
