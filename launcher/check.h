/* --check. */
#ifndef GW_LAUNCHER_CHECK_H
#define GW_LAUNCHER_CHECK_H

#include "job/job.h"

/* Prints on stdout what a run would find, and how to mend what is missing. `command` is the
 * program with its arguments, or empty. False if a run would not start. */
bool gw_check(const gw_settings *settings, const gw_job *job, char *const *command);

#endif
