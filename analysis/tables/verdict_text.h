/* The verdict in plain words, from its row and the tables before it. */
#ifndef GW_ANALYSIS_TABLES_VERDICT_TEXT_H
#define GW_ANALYSIS_TABLES_VERDICT_TEXT_H

#include "analysis/tables/study.h"

/* `whole_hosts` says that the culprits are just the ranks of the verdict's hosts. To be freed. */
char *gw_verdict_text(const gw_study *study, bool whole_hosts);

#endif
