/* Every collective in every form, on three ranks. Arguments that MPI ignores are rubbish. */
#include <string.h>

#include <stdatomic.h>

#include "truth.h"

#define WORLD MPI_COMM_WORLD
#define ROOT 1
#define IF_ROOT(valid, rubbish) (rank == ROOT ? (valid) : (rubbish))
#define UNLESS_ROOT(valid, rubbish) (rank == ROOT ? (rubbish) : (valid))
#define BAD_TYPE ((MPI_Datatype)8)
#define BAD_ARRAY ((void *)8)

static int from[64], to[64];
static MPI_Request request;

static void expect(const char *kind, int bytes)
{
    fprintf(truth, "collective %s %d\n", kind, bytes);
}

#if MPI_VERSION >= 4
#define PERSISTENT(kind, bytes, name, ...) \
    (CALL(name##_init, __VA_ARGS__, MPI_INFO_NULL, &request), start(kind, bytes))

/* MPICH 4.0 fails when some kinds are started again. */
static void start(const char *kind, int bytes)
{
    for (int i = 0; i < (strcmp(kind, "AllReduce") == 0 ? 3 : 1); i++) {
        expect(kind, bytes);
        CALL(Start, &request);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
    }
    CALL(Request_free, &request);
}
#else
#define PERSISTENT(...) (void)0
#endif

/* A size of -1 is one that is not recorded. */
#define EACH_FORM(kind, bytes, name, immediate, ...)                                  \
    (expect(kind, bytes), CALL(name, __VA_ARGS__), expect(kind, bytes),               \
     CALL(immediate, __VA_ARGS__, &request), CALL(Wait, &request, MPI_STATUS_IGNORE), \
     PERSISTENT(kind, bytes, name, __VA_ARGS__))

static const int counts[] = {1, 2, 3}, offsets[] = {0, 8, 16}, byte_offsets[] = {0, 32, 64};

static void uniform(void)
{
    EACH_FORM("Barrier", 0, Barrier, Ibarrier, WORLD);
    EACH_FORM("Broadcast", 20, Bcast, Ibcast, to, 5, MPI_INT, ROOT, WORLD);
    EACH_FORM("Reduce", 24, Reduce, Ireduce, from, to, 6, MPI_INT, MPI_SUM, ROOT, WORLD);
    EACH_FORM("AllReduce", 56, Allreduce, Iallreduce, MPI_IN_PLACE, to, 7, MPI_DOUBLE, MPI_MAX,
              WORLD);
    EACH_FORM("Scan", 8, Scan, Iscan, from, to, 2, MPI_INT, MPI_SUM, WORLD);
    EACH_FORM("Scan", 12, Exscan, Iexscan, from, to, 3, MPI_INT, MPI_SUM, WORLD);
    EACH_FORM("ReduceScatter", 16, Reduce_scatter_block, Ireduce_scatter_block, from, to, 4,
              MPI_INT, MPI_SUM, WORLD);
    EACH_FORM("AllGather", 8, Allgather, Iallgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, to, 2,
              MPI_INT, WORLD);
    EACH_FORM("AllToAll", 12, Alltoall, Ialltoall, from, 3, MPI_INT, to, 3, MPI_INT, WORLD);
}

static void rooted(void)
{
    void *in_place = IF_ROOT(MPI_IN_PLACE, from);
    MPI_Datatype at_root = IF_ROOT(MPI_INT, MPI_DATATYPE_NULL);
    MPI_Datatype elsewhere = UNLESS_ROOT(MPI_INT, MPI_DATATYPE_NULL);
    const int *root_counts = IF_ROOT(counts, NULL), *root_offsets = IF_ROOT(offsets, NULL);
    int own = UNLESS_ROOT(counts[rank], 0), bytes = 4 * counts[rank];
    EACH_FORM("Gather", 8, Gather, Igather, in_place, UNLESS_ROOT(2, 0), elsewhere, to,
              IF_ROOT(2, 0), at_root, ROOT, WORLD);
    EACH_FORM("Scatter", 12, Scatter, Iscatter, to, IF_ROOT(3, 0), at_root, in_place,
              UNLESS_ROOT(3, 0), elsewhere, ROOT, WORLD);
    EACH_FORM("GatherV", bytes, Gatherv, Igatherv, in_place, own, elsewhere, to, root_counts,
              root_offsets, at_root, ROOT, WORLD);
    EACH_FORM("ScatterV", bytes, Scatterv, Iscatterv, to, root_counts, root_offsets, at_root,
              in_place, own, elsewhere, ROOT, WORLD);
    expect("GatherV", bytes);
    CALL(Gatherv, from, counts[rank], MPI_INT, to, IF_ROOT(counts, BAD_ARRAY),
         IF_ROOT(offsets, BAD_ARRAY), IF_ROOT(MPI_INT, BAD_TYPE), ROOT, WORLD);
}

static void varying(void)
{
    const int own[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_INT, MPI_SHORT, MPI_DOUBLE};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    EACH_FORM("ReduceScatterV", 24, Reduce_scatter, Ireduce_scatter, from, to, counts, MPI_INT,
              MPI_SUM, WORLD);
    EACH_FORM("AllGatherV", 24, Allgatherv, Iallgatherv, from, counts[rank], MPI_INT, to, counts,
              offsets, MPI_INT, WORLD);
    EACH_FORM("AllToAllV", 24, Alltoallv, Ialltoallv, from, own, offsets, MPI_INT, to, counts,
              offsets, MPI_INT, WORLD);
    EACH_FORM("AllToAllV", 32, Alltoallw, Ialltoallw, from, own, byte_offsets, own_types, to,
              counts, byte_offsets, types, WORLD);
}

static void neighbours(void)
{
    MPI_Comm ring;
    expect("Setup", -1);
    CALL(Cart_create, WORLD, 1, &size, (int[]){1}, 0, &ring);
    const int ones[] = {1, 1};
    const MPI_Aint places[] = {0, 4};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT};
    EACH_FORM("Neighbor", -1, Neighbor_allgather, Ineighbor_allgather, from, 1, MPI_INT, to, 1,
              MPI_INT, ring);
    EACH_FORM("Neighbor", -1, Neighbor_allgatherv, Ineighbor_allgatherv, from, 1, MPI_INT, to, ones,
              offsets, MPI_INT, ring);
    EACH_FORM("Neighbor", -1, Neighbor_alltoall, Ineighbor_alltoall, from, 1, MPI_INT, to, 1,
              MPI_INT, ring);
    EACH_FORM("Neighbor", -1, Neighbor_alltoallv, Ineighbor_alltoallv, from, ones, offsets, MPI_INT,
              to, ones, offsets, MPI_INT, ring);
    EACH_FORM("Neighbor", -1, Neighbor_alltoallw, Ineighbor_alltoallw, from, ones, places, types,
              to, ones, places, types, ring);
}

/* The root's type differs from the others', and is freed so that its handle comes up again. */
static void derived_types(void)
{
    for (int length = 2; length <= 4; length++) {
        MPI_Datatype block;
        MPI_Type_contiguous(length, MPI_INT, &block);
        MPI_Type_commit(&block);
        expect("Broadcast", 4 * length);
        CALL(Bcast, to, IF_ROOT(1, length), IF_ROOT(block, MPI_INT), ROOT, WORLD);
        MPI_Type_free(&block);
    }
}

static void large_counts(void)
{
#if MPI_VERSION >= 4
    expect("AllGatherV", 24);
    COUNTED(Allgatherv, 1);
    MPI_Allgatherv_c(from, counts[rank], MPI_INT, to, (MPI_Count[]){1, 2, 3},
                     (MPI_Aint[]){0, 8, 16}, MPI_INT, WORLD);
#endif
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    expect("Setup", -1);
    uniform();
    rooted();
    varying();
    neighbours();
    derived_types();
    large_counts();
    expect("Finalize", -1);
    return finish();
}
