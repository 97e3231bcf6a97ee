#include "wrapper/mpi/identity.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "job/job.h"

enum {
    RANKS_AT_A_TIME = 256
};

static _Atomic gw_mpi_word world; /* a group, or 0 */
static uint64_t world_hash;
static gw_map times_assembled; /* under gw_mpi_lock */

static int64_t identity_from(uint64_t hash)
{
    return (int64_t)(hash >> 1);
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return gw_hash_mix(hash, text ? gw_hash_bytes(text, strlen(text)) : 0);
}

/* One run can hold several MPI jobs: each rank's child may be a job of its own, or start one. */
static uint64_t hash_job(int size)
{
    uint64_t hash = mix_text((uint64_t)size, "MPI_COMM_WORLD");
    if (size == 1) {
        char host[256] = "";
        gethostname(host, sizeof host - 1);
        hash = gw_hash_mix(mix_text(hash, host), (uint64_t)getpid());
        return gw_hash_mix(hash, (uint64_t)gw_now());
    }
    gw_job job;
    gw_job_find(&(gw_settings){0}, &job);
    return mix_text(mix_text(hash, job.size == size ? job.attempt : NULL), getenv("PMI_SPAWNED"));
}

gw_mpi_place gw_mpi_identity_begin(gw_mpi_word world_group)
{
    gw_mpi_identity_end();
    gw_mpi_place place = {0};
    gw_pmpi.Group_size(world_group, &place.size);
    gw_pmpi.Group_rank(world_group, &place.member);
    if (!world_hash)
        world_hash = hash_job(place.size);
    place.peers = place.size;
    place.identity = identity_from(world_hash);
    world = world_group;
    return place;
}

void gw_mpi_identity_end(void)
{
    gw_mpi_word group = atomic_exchange(&world, 0);
    if (group)
        gw_pmpi.Group_free(&group);
}

bool gw_mpi_identity_has_begun(void)
{
    return world;
}

int64_t gw_mpi_identity_of_self(const gw_mpi_place *in_job)
{
    return identity_from(
        gw_hash_mix(mix_text(world_hash, "MPI_COMM_SELF"), (uint64_t)in_job->member));
}

int64_t gw_mpi_identity_of_copy(const gw_mpi_place *parent, int64_t ordinal)
{
    return identity_from(gw_hash_mix((uint64_t)parent->identity, (uint64_t)ordinal));
}

typedef struct {
    int size, rank;
    int leader;    /* the job's rank of its first member */
    uint64_t hash; /* of the job's ranks of the members that were looked at */
} group_summary;

/* Frees the group. Translating every rank takes long in a large job, so it is done on demand. */
static bool summarise(gw_mpi_word group, bool whole, group_summary *summary)
{
    gw_pmpi.Group_size(group, &summary->size);
    gw_pmpi.Group_rank(group, &summary->rank);
    bool inside = summary->size > 0;
    for (int first = 0, end = whole ? summary->size : 1; inside && first < end;) {
        int ranks[RANKS_AT_A_TIME], in_job[RANKS_AT_A_TIME], count = 0;
        for (; count < RANKS_AT_A_TIME && first + count < end; count++)
            ranks[count] = first + count;
        inside =
            gw_pmpi.Group_translate_ranks(group, count, ranks, world, in_job) == GW_MPI_SUCCESS;
        for (int i = 0; inside && i < count; i++) {
            inside = in_job[i] != GW_MPI_UNDEFINED;
            summary->leader = first + i == 0 ? in_job[i] : summary->leader;
            summary->hash = gw_hash_mix(summary->hash, (uint64_t)in_job[i]);
        }
        first += count;
    }
    gw_pmpi.Group_free(&group);
    return inside;
}

/* Fills in all of `place` but its identity, and hashes the members into `hash`. */
static bool locate(gw_mpi_word comm, bool whole, gw_mpi_place *place, uint64_t *hash)
{
    gw_mpi_word group = 0;
    group_summary own = {0}, remote = {0};
    if (!world || gw_pmpi.Comm_group(comm, &group) != GW_MPI_SUCCESS ||
        !summarise(group, whole, &own))
        return false;
    /* MPICH 5.0 gives a topology that leaves ranks out the whole group of its parent. */
    gw_pmpi.Comm_size(comm, &own.size);
    int inter = 0;
    gw_pmpi.Comm_test_inter(comm, &inter);
    if (inter && (gw_pmpi.Comm_remote_group(comm, &group) != GW_MPI_SUCCESS ||
                  !summarise(group, whole, &remote)))
        return false;

    bool first = !inter || own.leader < remote.leader;
    *place = (gw_mpi_place){.size = own.size + remote.size,
                            .member = first ? own.rank : remote.size + own.rank,
                            .first_peer = inter && first ? own.size : 0,
                            .peers = inter ? remote.size : own.size};
    *hash = gw_hash_mix(gw_hash_mix(*hash, first ? own.hash : remote.hash),
                        first ? remote.hash : own.hash);
    return true;
}

bool gw_mpi_identify_child(gw_mpi_word comm, const gw_mpi_place *parent, int64_t ordinal,
                           gw_mpi_place *place)
{
    uint64_t hash = (uint64_t)gw_mpi_identity_of_copy(parent, ordinal);
    if (!locate(comm, false, place, &hash))
        return false;
    place->identity = identity_from(hash);
    return true;
}

bool gw_mpi_identify_assembled(gw_mpi_word comm, uint64_t label, gw_mpi_place *place)
{
    uint64_t hash = gw_hash_mix(~world_hash, label);
    if (!locate(comm, true, place, &hash))
        return false;
    gw_lock_take(&gw_mpi_lock);
    int64_t times = gw_known_or(gw_map_get(&times_assembled, hash), 0);
    bool counted = gw_map_put(&times_assembled, hash, times + 1);
    gw_lock_release(&gw_mpi_lock);
    place->identity = identity_from(gw_hash_mix(hash, (uint64_t)times));
    return counted;
}
