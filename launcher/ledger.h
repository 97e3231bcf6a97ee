/* A small file in which the ranks of one job on one host each note a number, such as the GPU that
 * they took. Each sees those who came before it; the last deletes the file.
 */
#ifndef GW_LAUNCHER_LEDGER_H
#define GW_LAUNCHER_LEDGER_H

#include "base/job.h"

typedef struct {
    int64_t *entries; /* by local rank; GW_NULL for this rank and for those yet to come */
    size_t count, own;
    int file; /* locked; -1 if there is none, and no other rank is then seen */
    char *path;
} gw_ledger;

/* Ranks share a ledger if their `topic` and `group` are the same. */
gw_ledger gw_ledger_open(const gw_job *job, const char *topic, uint64_t group);

/* Whether every other rank of the host has been here. */
bool gw_ledger_is_last(const gw_ledger *ledger);

/* Notes this rank's entry and then waits for those of all the others, for that long at most. */
void gw_ledger_exchange(gw_ledger *ledger, int64_t entry, int64_t patience);

/* Releases a ledger after an exchange. */
void gw_ledger_free(gw_ledger *ledger);

/* Notes this rank's entry, and releases the ledger. */
void gw_ledger_close(gw_ledger *ledger, int64_t entry);

#endif
