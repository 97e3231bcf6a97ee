/* Compares the results of runs with those of the first: one run with its baseline, a series of
 * versions, or a scaling study. */
#ifndef GW_ANALYSIS_REPORT_COMPARE_COMPARE_H
#define GW_ANALYSIS_REPORT_COMPARE_COMPARE_H

#include "analysis/report/compare/likeness.h"

typedef enum {
    GW_STUDY_BASELINE,
    GW_STUDY_VERSIONS,
    GW_STUDY_STRONG,
    GW_STUDY_WEAK,
    GW_STUDY_ANY, /* one of the three before, as the runs suggest */
} gw_study;

/* What the user says of the runs. */
typedef struct {
    gw_study study;
    bool same_work;
} gw_terms;

typedef struct {
    const char *path, *name;
    const gw_results *results;
} gw_compared_run;

/* Fills `comparison`, `runs` and `changes` of `last`, which holds the last run's results. There are
 * two runs or more, and a scaling study's come in order of their ranks. */
void gw_compare_runs(const gw_compared_run *runs, size_t count, gw_terms terms, gw_results *last);

/* The rest is shared by this folder's files. */
typedef struct {
    const gw_compared_run *runs;
    size_t count;
    gw_study study;
    bool guessed;          /* whether the scaling is strong or weak */
    bool same_work;        /* by the user's word */
    bool per_step;         /* or else whole runs are compared */
    gw_likeness *likeness; /* of each run to the first */
    gw_results *results;
} gw_comparison;

static inline bool gw_is_scaling(const gw_comparison *c)
{
    return c->study == GW_STUDY_STRONG || c->study == GW_STUDY_WEAK;
}

static inline bool gw_run_compares(const gw_comparison *c, size_t run)
{
    return c->per_step ? c->likeness[run].same_step : run == 0 || c->likeness[run].same_work;
}

/* The last run that compares with the first; 0 if none does. */
size_t gw_last_compared(const gw_comparison *c);

/* A row of the ledger in the time that is compared; GW_NULL if it lies outside the steps. */
int64_t gw_account_time(const gw_comparison *c, size_t run, const gw_ledger_result *account);

/* sentences.c: a sentence to a line, from the tables that are filled by then. To be freed. */
char *gw_comparison_text(const gw_comparison *c);

#endif
