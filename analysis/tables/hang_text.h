/* A hang, and how the ranks ended, in plain words. */
#ifndef GW_ANALYSIS_TABLES_HANG_TEXT_H
#define GW_ANALYSIS_TABLES_HANG_TEXT_H

#include "analysis/tables/study.h"

/* The verdict's sentences, from the `stuck` and `absent` tables. */
void gw_say_hang(FILE *out, const gw_study *study);

/* The same where ranks stand still for one whose trace is missing or short. */
void gw_say_possible_hang(FILE *out, const gw_study *study);

/* A line on ranks that stand in a call which waits for no known operation, such as MPI_Init; or
 * none. */
void gw_say_long_calls(FILE *out, const gw_study *study);

/* endings_text.c: a line on the ranks that did not end normally, or an empty text; to be freed.
 * Sets `crashed` if the first of them crashed or aborted. */
char *gw_describe_endings(const gw_study *study, bool *crashed);

#endif
