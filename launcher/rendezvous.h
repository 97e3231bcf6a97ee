/* A small file in which the ranks of one job on one host each note a number, such as the GPU that
 * they took. Each sees those who came before it; the last deletes the file.
 */
#ifndef GW_LAUNCHER_RENDEZVOUS_H
#define GW_LAUNCHER_RENDEZVOUS_H

#include "job/job.h"

typedef struct {
    int64_t *entries; /* by local rank; GW_NULL for this rank and for those yet to come */
    size_t count, own;
    int file; /* locked; -1 if there is none, and no other rank is then seen */
    char *path;
} gw_rendezvous;

/* Ranks share a rendezvous if their `topic` and `group` are the same. */
gw_rendezvous gw_rendezvous_open(const gw_job *job, const char *topic, uint64_t group);

/* Whether every other rank of the host has been here. */
bool gw_rendezvous_is_last(const gw_rendezvous *rendezvous);

/* Notes this rank's entry and then waits for those of all the others, for that long at most. */
void gw_rendezvous_exchange(gw_rendezvous *rendezvous, int64_t entry, int64_t patience);

/* Releases a rendezvous after an exchange. */
void gw_rendezvous_free(gw_rendezvous *rendezvous);

/* Notes this rank's entry, and releases the rendezvous. */
void gw_rendezvous_close(gw_rendezvous *rendezvous, int64_t entry);

#endif
