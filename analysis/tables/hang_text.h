/* A hang in plain words. */
#ifndef GW_ANALYSIS_TABLES_HANG_TEXT_H
#define GW_ANALYSIS_TABLES_HANG_TEXT_H

#include "analysis/tables/study.h"

/* The verdict's sentences, from the `stuck` and `absent` tables. */
void gw_say_hang(FILE *out, const gw_study *study);

#endif
