/* The communicators that we know, by handle. */
#ifndef GW_WRAPPER_MPI_COMMUNICATORS_H
#define GW_WRAPPER_MPI_COMMUNICATORS_H

#include <sys/queue.h>

#include "wrapper/mpi/abi.h"
#include "wrapper/mpi/lock.h"
#include "wrapper/mpi/tag_counts.h"

/* An inter-communicator counts as one list of members: first the group whose rank 0 comes first in
 * the job, then the other. */
typedef struct {
    int64_t identity;
    int size, member;
    int first_peer, peers; /* the members that ranks in arguments refer to */
} gw_mpi_place;

typedef struct {
    gw_mpi_place place;
    atomic_bool recorded; /* it has a row in /members */

    /* The rest is under gw_mpi_lock. */
    size_t references;
    int64_t collectives;
    gw_tag_counts messages;
    TAILQ_HEAD(, gw_mpi_operation) unnumbered; /* receives in posting order; see matching.h */
    size_t held;                               /* those of them whose source and tag are known */
    bool doubtful;                             /* a receive took a message that we cannot name */
} gw_mpi_comm;

/* One thread's last look-up. Start it as {0}. */
typedef struct {
    gw_mpi_word handle;
    gw_mpi_comm *comm;
    uint64_t version;
} gw_mpi_comm_cache;

/* Rises whenever a handle gains or loses its communicator. */
extern _Atomic uint64_t gw_mpi_comms_version;

void gw_mpi_comm_cache_fill(gw_mpi_comm_cache *cache, gw_mpi_word handle);

/* NULL if we do not know it. The result is valid for as long as the handle is. */
static inline gw_mpi_comm *gw_mpi_comm_find(gw_mpi_comm_cache *cache, gw_mpi_word handle)
{
    if (cache->handle != handle || cache->version != gw_mpi_comms_version)
        gw_mpi_comm_cache_fill(cache, handle);
    return cache->comm;
}

/* Also records the membership, if it has a name. NULL when memory runs out. */
gw_mpi_comm *gw_mpi_comm_add(gw_mpi_word handle, const gw_mpi_place *place, const char *name);

void gw_mpi_comm_record(gw_mpi_comm *comm, const char *name);

/* Frees the handle for another use. Operations under way keep the communicator alive. */
void gw_mpi_comm_remove(gw_mpi_word handle);

/* At each heartbeat, under gw_mpi_lock: tells --watch how far each has come. */
void gw_mpi_comms_flush(bool last);

/* For gw_mpi_comm_release() alone. */
void gw_mpi_comm_destroy(gw_mpi_comm *comm);

/* Drops a reference, under gw_mpi_lock. */
static inline void gw_mpi_comm_release(gw_mpi_comm *comm)
{
    if (--comm->references == 0)
        gw_mpi_comm_destroy(comm);
}

/* Says that MPI's records are incomplete from here on. */
void gw_mpi_out_of_memory(void);

#endif
