/* What this process was asked to record. Part of recorder.h. */
#ifndef GW_WRAPPER_CORE_SETTINGS_H
#define GW_WRAPPER_CORE_SETTINGS_H

#include "job/settings.h"

/* The GPUWRAP_ variables, read once. Does not wake the library. */
const gw_settings *gw_recorder_settings(void);

/* Whether `--trace` has any of these GW_TRACE_ bits. */
static inline bool gw_recorder_traces(unsigned parts)
{
    return (gw_recorder_settings()->trace & parts) != 0;
}

#endif
