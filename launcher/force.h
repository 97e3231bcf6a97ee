/* --force. */
#ifndef GW_LAUNCHER_FORCE_H
#define GW_LAUNCHER_FORCE_H

#include "job/job.h"

/* Deletes this rank's share of what earlier runs left in the folder, and warns of what it cannot.
 * Files that are not gpuwrap's, a sibling's traces and traces that still grow are left alone. */
void gw_force_clear(const char *folder, const gw_job *job);

#endif
