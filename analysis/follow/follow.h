/* gpuwrap-report --follow. docs/following.md says what it does.
 *
 *   merge/live.h --clips--> latest.h, standstill.h --judgements--> state.h --news--> words.h,
 * screen.h
 *
 * state.h settles what has changed (changes.h), and whether a condition has held (alarm.h). */
#ifndef GW_ANALYSIS_FOLLOW_FOLLOW_H
#define GW_ANALYSIS_FOLLOW_FOLLOW_H

#include "analysis/report/conditions.h"
#include "analysis/report/report.h"

typedef struct {
    const char *folder;
    gw_report report;    /* without its run and results */
    gw_renderer *render; /* for its output, if it has one */
    gw_conditions conditions;
    int64_t hold;           /* for so long one must hold */
    const char *hosts_file; /* or NULL */
} gw_follow_request;

/* Returns once the job has ended, or a condition `holds`. */
gw_status gw_follow(const gw_follow_request *request, bool *holds);

#endif
