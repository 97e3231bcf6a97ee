/* Finds the settings on which the ranks' busiest processes differ. */
#ifndef GW_ANALYSIS_LOAD_SETTINGS_H
#define GW_ANALYSIS_LOAD_SETTINGS_H

#include "analysis/load/input.h"
#include "analysis/model/settings.h"

/* Free them also after a failure. */
gw_status gw_load_differences(const gw_input *input, gw_differences *all);
void gw_differences_free(gw_differences *all);

#endif
