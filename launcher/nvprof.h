/* nvprof's flags: which tables a command line means, and what they need. */
#ifndef GW_LAUNCHER_NVPROF_H
#define GW_LAUNCHER_NVPROF_H

#include "job/job.h"

/* Start one as {0}. */
typedef struct {
    char *options;  /* gpuwrap-report's, with spaces between; or NULL */
    char *remarks;  /* on needless flags; or NULL */
    bool has_table; /* a --print flag */
    bool has_nvprofs_own, has_gpuwraps_own, has_metrics; /* kinds of flags that were given */
    const char *annotate_mpi;
} gw_nvprof;

/* The options that gpuwrap has beside its settings: the one at `index`, or NULL after the last. */
const gw_option *gw_nvprof_option(size_t index);

/* -t is --trace here and --timeout in nvprof; only the latter's value is a number. */
bool gw_nvprof_is_timeout(const gw_arguments *arguments, const gw_argument *given);

/* Fails for a flag that is refused. With -i it becomes gpuwrap-report, or fails. */
gw_status gw_nvprof_read(const gw_arguments *arguments, gw_nvprof *nvprof);

/* Sets the variables for the tables and for the records that they need, and mends `settings`. */
void gw_nvprof_apply(const gw_nvprof *nvprof, gw_settings *settings, const gw_job *job);

void gw_nvprof_free(gw_nvprof *nvprof);

#endif
