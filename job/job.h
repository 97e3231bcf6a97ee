/* This process's place in its job, from its environment and its ancestors; no message is sent.
 * Not safe in a signal handler. */
#ifndef GW_JOB_JOB_H
#define GW_JOB_JOB_H

#include "job/settings.h"

/* Holds "LAUNCHER/KEY/ATTEMPT" of the nearest gpuwrap among the ancestors. */
#define GW_JOB_VARIABLE "GPUWRAP_JOB"

enum {
    GW_JOB_NAME_SIZE = 96
};

/* `key` and `attempt` hold only letters, digits, '.', '_' and '-', so they fit in file names.
 *
 * Processes whose attempts differ belong to different starts of the job. Equal attempts, and the
 * empty one, prove nothing, and times must then decide. These starts cannot be told apart:
 *  - on several hosts, under hydra when its port repeats, or under torchrun;
 *  - programs that one set of ranks runs in turn, as in mpiexec sh -c './a; ./b';
 *  - ranks that come from --rank-from or from bare variables, with no launcher to name the run. */
typedef struct {
    const char *launcher; /* static: "hydra", "Open MPI", "srun"..., or "none" */
    bool alone;           /* no launcher gave a rank: rank 0 of 1 */
    int64_t rank;
    int64_t size, local_rank, local_size; /* GW_NULL where the launcher does not say */
    char key[GW_JOB_NAME_SIZE];           /* never empty; may repeat from run to run */
    char attempt[GW_JOB_NAME_SIZE];
} gw_job;

/* Where launchers are nested, the innermost gives the rank. `settings->rank_from` overrides it if
 * its first variable is set, and `settings->run_id` overrides the key. */
void gw_job_find(const gw_settings *settings, gw_job *job);

/* Leaves the key and attempt in the environment, for this process's descendants to share. */
gw_status gw_job_hand_down(const gw_job *job);

/* Takes MPI's word on rank and size. If a process that seemed alone is not, its key and attempt
 * become ones on which all its peers agree. */
void gw_job_correct(const gw_settings *settings, gw_job *job, int64_t rank, int64_t size);

#endif
