/* Makes communicators in every way, on four ranks. Each is named so that its members, and no
 * others, give the same name. */
#include "truth.h"

#define WORLD MPI_COMM_WORLD

static void use(MPI_Comm comm, const char *how, int which)
{
    if (comm == MPI_COMM_NULL)
        return;
    char name[64];
    snprintf(name, sizeof name, "%s %d", how, which);
    CALL(Comm_set_name, comm, name);
    CALL(Barrier, comm);
}

static void use_once(MPI_Comm *comm, const char *how, int which)
{
    use(*comm, how, which);
    if (*comm != MPI_COMM_NULL)
        CALL(Comm_free, comm);
}

static void copies_and_parts(void)
{
    MPI_Comm comm;
    MPI_Request request;
    for (int i = 0; i < 2; i++) {
        CALL(Comm_dup, WORLD, &comm);
        use_once(&comm, "dup", i);
    }
    CALL(Comm_idup, WORLD, &comm, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    use_once(&comm, "idup", 0);
    CALL(Comm_dup, MPI_COMM_SELF, &comm);
    use_once(&comm, "self", rank);
    CALL(Comm_split, WORLD, rank == 1 ? MPI_UNDEFINED : 0, -rank, &comm);
    use_once(&comm, "most", 0);
    CALL(Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    use_once(&comm, "node", 0);
}

static void from_groups(void)
{
    MPI_Comm comm;
    MPI_Group all, half;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){rank / 2 * 2 + 1, rank / 2 * 2}, &half);
    CALL(Comm_create, WORLD, half, &comm);
    use_once(&comm, "create", rank / 2);
    for (int i = 0; rank < 2 && i < 2; i++) {
        CALL(Comm_create_group, WORLD, half, 7, &comm);
        use_once(&comm, "group", i);
    }
}

static void topologies(void)
{
    MPI_Comm grid, comm;
    CALL(Cart_create, WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &grid);
    CALL(Cart_sub, grid, (int[]){0, 1}, &comm);
    use_once(&comm, "row", rank / 2);
    use_once(&grid, "grid", 0);
    CALL(Graph_create, WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    use_once(&comm, "graph", 0);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, one = 1;
    CALL(Dist_graph_create_adjacent, WORLD, 1, &previous, &one, 1, &next, &one, MPI_INFO_NULL, 0,
         &comm);
    use_once(&comm, "adjacent", 0);
    CALL(Dist_graph_create, WORLD, 1, &rank, &one, &next, &one, MPI_INFO_NULL, 0, &comm);
    use_once(&comm, "distributed", 0);
}

/* Rank 2 alone faces the other three. */
static void between_groups(void)
{
    MPI_Comm side, bridge, comm;
    int alone = rank == 2, data[8] = {0};
    CALL(Comm_split, WORLD, alone, rank, &side);
    CALL(Intercomm_create, side, 0, WORLD, alone ? 0 : 2, 9, &bridge);
    for (int i = 0; alone && i < 3; i++)
        CALL(Recv, data, 8, MPI_INT, MPI_ANY_SOURCE, 0, bridge, MPI_STATUS_IGNORE);
    if (!alone) {
        fputs("message\n", truth);
        CALL(Send, data, rank + 1, MPI_INT, 0, 0, bridge);
    }
    CALL(Bcast, data, 1, MPI_INT, alone ? MPI_ROOT : 0, bridge);
    CALL(Comm_dup, bridge, &comm);
    use_once(&comm, "second bridge", 0);
    CALL(Intercomm_merge, bridge, !alone, &comm);
    use_once(&comm, "merged", 0);
    use_once(&bridge, "bridge", 0);
    use_once(&side, "side", alone);
}

static void freed_while_in_use(void)
{
    MPI_Comm comm;
    MPI_Request request;
    CALL(Comm_dup, WORLD, &comm);
    use(comm, "short-lived", 0);
    int data = 0;
    if (rank % 2) {
        CALL(Irecv, &data, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    } else {
        fputs("message\n", truth);
        CALL(Isend, &data, 1, MPI_INT, rank + 1, 0, comm, &request);
    }
    CALL(Comm_free, &comm);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    copies_and_parts();
    from_groups();
    topologies();
    between_groups();
    freed_while_in_use();
    return finish();
}
