/* The verdict and the findings in plain words. Every text is the caller's to free. */
#ifndef GW_ANALYSIS_REPORT_TABLES_SENTENCES_H
#define GW_ANALYSIS_REPORT_TABLES_SENTENCES_H

#include "analysis/report/compare/changes.h"
#include "analysis/report/tables/tables.h"

extern const char *const gw_finding_names[], *const gw_reason_names[]; /* verdict.c */

/* verdict.c: lists the hosts of several ranks that are all culprits. Returns how many ranks those
 * are. */
size_t gw_find_slow_hosts(const gw_analysis *a, const gw_numbers *culprits, char **names);

/* verdict_text.c: a sentence to a line. `hosts` are those whose ranks are all the culprits, or
 * NULL. */
char *gw_verdict_text(const gw_analysis *a, const char *hosts);

/* cause_text.c */
char *gw_cause_sentence(const gw_analysis *a, const gw_cause *cause);
char *gw_culprits_advice(const gw_analysis *a, const gw_culprits *culprits);

/* cause_text.c: as in ", asleep", or an empty text. Not to be freed. */
const char *gw_host_reason_words(gw_reason reason);

/* slowdown_text.c: in local time; NULL if it is not known. */
char *gw_name_wall_clock(int64_t wall);

/* slowdown_text.c: a sentence to a line, from the rest of its row. */
char *gw_slowdown_text(const gw_analysis *a, const gw_slowdown *slowdown,
                       const gw_slowdown_result *row, const gw_reasons *reasons, bool whole_hosts);
char *gw_slowdown_advice(const gw_analysis *a, const gw_slowdown *slowdown);

/* slowdown_text.c: the verdict, where a slowdown is that; and the lines that other verdicts get. */
void gw_say_slowdown_lead(FILE *out, const gw_analysis *a);
void gw_say_history(FILE *out, const gw_analysis *a);

static inline const gw_slowdown_result *gw_slowdown_row(const gw_analysis *a,
                                                        const gw_slowdown *slowdown)
{
    return gw_result_row(a->results, GW_R_SLOWDOWNS,
                         (size_t)(slowdown - a->history->slowdowns.items));
}

/* finding_text.c */
char *gw_finding_evidence(const gw_analysis *a, const gw_finding *finding);
char *gw_finding_advice(const gw_analysis *a, const gw_finding *finding);

/* where_text.c: as in "queue.get, from next_batch (train.py:41)"; NULL without a place. */
char *gw_name_location(const gw_location *location, bool briefly);

/* where_text.c: the same after " in", with what calls it; nothing without a place. */
void gw_say_location(FILE *out, const gw_location *location);

/* where_text.c: as in "collecting garbage", and a thing to try for that; or NULL. Not to be freed.
 */
const char *gw_activity_at(const gw_location *location);
const char *gw_advice_at(const gw_location *location);

/* where_text.c: a line that asks for -g, if that would tell more. */
void gw_say_missing_lines(FILE *out, const gw_location *location);

/* where_text.c: never NULL. */
const gw_location *gw_finding_location(const gw_finding *finding);

/* where_text.c: the verdict's `where`. */
void gw_tabulate_where(const gw_analysis *a, const gw_location *location);

/* stacks.c: a line that groups the ranks of a hang by where they stand; or none. */
void gw_say_stacks(FILE *out, const gw_analysis *a);

/* links.c: the ranks at one end of the slow links, and the verdict's keys for them. */
gw_numbers gw_slow_link_ends(const gw_analysis *a, bool senders);
void gw_describe_slow_links(const gw_analysis *a, gw_verdict_result *verdict);

/* link_text.c: the verdict up to its gain, and the finding's evidence and advice. */
void gw_say_link_headline(FILE *out, const gw_analysis *a);
void gw_say_slow_links(FILE *out, const gw_analysis *a);
const char *gw_slow_links_advice(const gw_analysis *a);

/* port_text.c */
void gw_say_port_fault(FILE *out, const gw_analysis *a, const gw_port_effect *effect);
void gw_say_port_finding(FILE *out, const gw_analysis *a, const gw_finding *finding);
const char *gw_port_advice(const gw_analysis *a, const gw_finding *finding);

/* port_text.c: the verdict's line on a port that went down in a job that hung or crashed, or that
 * slowed the transfers which hold a job back; or none. It quotes the `ports` table. */
void gw_say_port_lead(FILE *out, const gw_analysis *a, bool has_failed);

/* setting_text.c */
void gw_say_odd_settings(FILE *out, const gw_analysis *a, const gw_finding *finding);

/* hang_text.c: the verdict's sentences for any kind of hang, from the `stuck` and `absent` tables.
 */
void gw_say_hang(FILE *out, const gw_analysis *a);

/* hang_text.c: a line on ranks that stand in a call which waits for no known operation, such as
 * MPI_Init; or none. */
void gw_say_long_calls(FILE *out, const gw_analysis *a);

/* endings_text.c: a line on the ranks that did not end normally, or an empty text. Sets `crashed`
 * if the first of them crashed or aborted. */
char *gw_describe_endings(const gw_analysis *a, bool *crashed);

#endif
