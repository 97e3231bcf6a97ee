/* --watch: follows the process's pace, and plans the windows. For the writer's thread.
 *
 * Every rank plans the windows of the schedule by itself. The others are the first rank's
 * decision, which reaches the rest through a file; see window_file.h. */
#ifndef GW_WRAPPER_CORE_WATCHING_H
#define GW_WRAPPER_CORE_WATCHING_H

#include "wrapper/core/identity.h"

void gw_watching_start(void);

/* At each heartbeat. */
void gw_watching_see(const gw_identity *identity, const gw_progress_row *progress);

/* When the trace is closed. */
void gw_watching_end(const gw_identity *identity);

#endif
