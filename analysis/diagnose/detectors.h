/* The detectors, in the order in which they run. Each may use what those before it found. */
#ifndef GW_ANALYSIS_DIAGNOSE_DETECTORS_H
#define GW_ANALYSIS_DIAGNOSE_DETECTORS_H

#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/where.h"

gw_status gw_detect_stragglers(const gw_evidence *e, gw_diagnosis *d);
void gw_culprits_free(gw_culprits *culprits);

/* cause.c: the culprits' `causes` and `remedy`. */
gw_status gw_explain_culprits(const gw_evidence *e, gw_culprits *culprits);

/* cause.c: asks a profile for the GPU's work in some steps. */
void gw_ask_for_gpu_time(const gw_evidence *e, const bool *steps, gw_profile *profile);

/* host_cause.c: the `name`, `where` and `reason` of a cause on the host. `profiles` has the culprit
 * first, and then its peers. */
void gw_explain_host_time(const gw_evidence *e, const gw_profile *profiles, size_t count,
                          gw_cause *cause);

/* host_cause.c: asks a profile for the host's own time in some steps, or for the pauses
 * alone in which its GPU runs out of work. */
void gw_ask_for_host_time(const gw_evidence *e, const bool *steps, bool pauses,
                          gw_profile *profile);

/* host_cause.c: the reason for an excess, from the growth of two gw_counters. `starved` is how much
 * of it is known to be for want of a core. */
gw_reason gw_judge_counters(const int64_t *own, const int64_t *usual, int64_t excess,
                            int64_t starved);

/* host_cause.c: squares a cause's `reason` with its `where`. */
void gw_weigh_location(gw_cause *cause);

/* host_cause.c: whether time at a location is lost, rather than the job's own work. */
bool gw_is_overhead(const gw_location *where);

/* rotating_cause.c: where the ranks are while they are the latest, on the host or the GPU. */
gw_status gw_locate_turns(const gw_evidence *e, const gw_diagnosis *d, gw_resource resource,
                          gw_location *where);

/* host_cause.c: the innermost range or call that holds half of `time` more than on the peers. */
int64_t gw_name_host_time(const gw_profile *profiles, size_t count, int64_t time,
                          int64_t step_time);

void gw_measure_unevenness(const gw_evidence *e, gw_diagnosis *d); /* unevenness.c */
gw_status gw_detect_rotation(const gw_evidence *e, gw_diagnosis *d);
gw_status gw_detect_host_bound(const gw_evidence *e, gw_diagnosis *d);
gw_status gw_detect_copy_bound(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_transfer_bound(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_io_bound(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_structural_waits(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_late_ending(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_small_collectives(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_falling_bandwidth(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_missing_overlap(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_slow_communicators(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_slow_pairs(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_slow_links(const gw_evidence *e, gw_diagnosis *d);
void gw_detect_faulty_ports(const gw_evidence *e, gw_diagnosis *d); /* ports.c */
void gw_detect_odd_settings(const gw_evidence *e, gw_diagnosis *d);

/* structural.c: the longest wait after the last step, or NULL; and whether that is a finding. */
const gw_interval *gw_wait_after_steps(const gw_evidence *e);
bool gw_ending_is_late(int64_t wait, int64_t judged_time);

/* All ranks' wait, the part of it in the judged steps, and what the clocks leave open of that. */
typedef struct {
    int64_t total, steady, unresolved;
} gw_waiting;

gw_waiting gw_sum_waits(const gw_evidence *e); /* blame.c */

/* These three need no more of the steps than their count and time, and of the ledger its mean, so
 * they serve for the whole of a long run too. */

/* diagnose.c: a diagnosis with nothing found yet. */
void gw_begin_diagnosis(const gw_evidence *e, gw_diagnosis *d, gw_doubt obstacle);

/* diagnose.c: chooses the verdict. `recorded` is the time after start-up that could be judged. */
void gw_decide(const gw_evidence *e, gw_diagnosis *d, int64_t recorded);

/* blame.c: splits the wait, once the verdict is known. */
void gw_share_blame(const gw_evidence *e, gw_diagnosis *d, gw_waiting waiting);

/* findings.c: the gain of a scenario over the run with every rank's excess cut. */
gw_gain gw_remaining_gain(const gw_evidence *e, const gw_diagnosis *d, gw_scenario scenario);

/* findings.c: the gain of a scenario over the observed run. */
gw_gain gw_gain_of(const gw_evidence *e, const gw_diagnosis *d, const gw_scenario *scenario,
                   int64_t limit);

/* findings.c: adds a finding, unless its gain is small or within noise. */
void gw_add_finding(gw_diagnosis *d, gw_finding finding);

/* findings.c: the median of the own times in a step, over a group's ranks that are no culprits. */
int64_t gw_usual_own_time(const gw_evidence *e, const gw_numbers *group, const bool *is_culprit,
                          size_t step, gw_own_time *by_resource);

/* findings.c: the most time that a rank of the groups has beside its own work, which no removal can
 * gain more than; and the mean, which no sharing can. */
void gw_wait_limits(const gw_evidence *e, const gw_groups *groups, int64_t *most, int64_t *mean);

/* findings.c: a part of the kind of operation in which ranks wait, or transfer, the longest, and of
 * its largest class. */
const gw_part *gw_main_operation(const gw_evidence *e, bool by_wait);

/* A what-if on transfers. Start one as {0}; it holds no memory until a note saves time. */
typedef struct {
    float *shares; /* for each interval */
} gw_savings;

/* findings.c: the part would take `factor` times as long. */
void gw_savings_note(const gw_evidence *e, gw_savings *savings, const gw_part *part, double factor);

/* findings.c: the gain of what was noted, which is freed. */
gw_gain gw_savings_gain(const gw_evidence *e, const gw_diagnosis *d, gw_savings *savings);

#endif
