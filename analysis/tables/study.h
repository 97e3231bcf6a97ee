/* Everything that is known of a run, and the makers of the result tables, in the order in which
 * they run. A maker may read the tables of those before it. */
#ifndef GW_ANALYSIS_TABLES_STUDY_H
#define GW_ANALYSIS_TABLES_STUDY_H

#include <inttypes.h>

#include "analysis/graph/judgement.h"
#include "analysis/hang/hang.h"
#include "analysis/phrase.h"
#include "base/units.h"

typedef struct {
    gw_input input;
    gw_graph graph;
    gw_judgement judgement;
    gw_hang hang;
    gw_results *results;
    bool has_gpu;
} gw_study;

gw_status gw_tabulate_ranks(gw_study *study);
gw_status gw_tabulate_job(gw_study *study); /* and waiting, efficiency and clocks */
gw_status gw_tabulate_steps(gw_study *study);
gw_status gw_tabulate_kernels(gw_study *study);
gw_status gw_tabulate_waits_for(gw_study *study);
gw_status gw_tabulate_critical_path(gw_study *study);
gw_status gw_tabulate_settings(gw_study *study);
gw_status gw_tabulate_metrics(gw_study *study); /* and memory */
gw_status gw_tabulate_sensors(gw_study *study);
gw_status gw_tabulate_migrations(gw_study *study);
gw_status gw_tabulate_communicators(gw_study *study);
gw_status gw_tabulate_warnings(gw_study *study);
gw_status gw_tabulate_traffic(gw_study *study); /* operations, pairs and the network's findings */
gw_status gw_tabulate_hang(gw_study *study);    /* stuck and absent */
gw_status gw_tabulate_culprits(gw_study *study);
gw_status gw_tabulate_verdict(gw_study *study); /* and the findings on balance */
gw_status gw_tabulate_heat(gw_study *study);    /* and bins */
gw_status gw_tabulate_moments(gw_study *study); /* and waits */

/* balance_findings.c, for the verdict. */
void gw_find_imbalances(gw_study *study, const gw_verdict_result *verdict);

/* Whether the replays' figures mean anything. */
static inline bool gw_study_is_judged(const gw_study *study)
{
    return study->judgement.verdict != GW_VERDICT_UNKNOWN;
}

/* Whether its steps are the program's own, and not a way to cut up a run that has none. */
static inline bool gw_study_has_steps(const gw_study *study)
{
    return study->graph.step_source >= GW_STEPS_PATTERN && study->judgement.steady_steps >= 4;
}

static inline bool gw_study_hangs(const gw_study *study)
{
    return study->hang.kind > GW_HANG_UNPROVEN;
}

/* A copy, for a cell, of one of the run's texts. */
static inline char *gw_study_text(const gw_study *study, int64_t number)
{
    return gw_result_text(gw_input_text(&study->input, number));
}

/* Adds a finding that would cut the steady time to `time`, or GW_NULL if that is not estimated, and
 * takes over its texts. `worst` is the instance to look at, or NULL. A gain under 1% gets no row.
 */
void gw_study_add_finding(gw_study *study, const char *kind, int64_t time, char *evidence,
                          char *advice, const gw_interval *worst);

/* Rows of /ranks as a sorted list of rank numbers, for a cell. */
char *gw_study_fold(const gw_study *study, const gw_numbers *ranks);

/* As in "ranks 0-7", after the communicator's name if that says more. To be freed. */
char *gw_study_communicator(const gw_study *study, int64_t communicator);

/* As in "AllReduce (64 MiB, ranks 0-7)". To be freed. */
char *gw_study_operation(const gw_study *study, const gw_part *part);

/* A communicator's size, or GW_NULL. */
static inline int64_t gw_study_members(const gw_study *study, int32_t communicator)
{
    return communicator == GW_NONE ? GW_NULL : study->input.communicators.items[communicator].size;
}

/* The part's size as nccl-tests counts it, or GW_NULL. */
int64_t gw_study_size(const gw_study *study, const gw_part *part);

/* How many distinct hosts some ranks ran on; GW_NULL if one is not known. */
int64_t gw_study_count_hosts(const gw_study *study, const int64_t *numbers, size_t count);

#endif
