/* Finds the line of code that explains some time, or says that none does. */
#ifndef GW_ANALYSIS_DIAGNOSE_LOCATE_H
#define GW_ANALYSIS_DIAGNOSE_LOCATE_H

#include "analysis/diagnose/path_search.h"

gw_location gw_locate(const gw_question *question);

#endif
