/* What --follow says. Each result is the caller's to free. */
#ifndef GW_ANALYSIS_FOLLOW_WORDS_H
#define GW_ANALYSIS_FOLLOW_WORDS_H

#include "analysis/follow/state.h"
#include "analysis/report/report.h"

/* The kind of a verdict, its first sentence, its line of code and the step. */
char *gw_verdict_line(const gw_judgement *judgement);

char *gw_pace_line(const gw_job_state *state, double slowed);
char *gw_late_line(const gw_live_process *late, double slowed);

/* Why there is no verdict. */
char *gw_doubt_line(const gw_judgement *doubt);

char *gw_job_line(const gw_live *live, bool is_another);
char *gw_silence_line(const gw_live *live, const gw_numbers *silent);
char *gw_ending_line(const gw_live *live);

/* The job, its verdict, its step and its slowest ranks. */
char *gw_panel(const gw_job_state *state, const gw_live *live, const gw_report *report,
               size_t width);

/* Whether every rank has exited with status 0. */
bool gw_ended_well(const gw_live *live);

#endif
