/* blocked single|multiple: rank 1 sends rank 0 four messages, of 1 to 4 ints. Then ranks 0 to 2
 * each stay in a blocking call, until rank 3 aborts. */
#include <string.h>

#include "truth.h"

#define WORLD MPI_COMM_WORLD

static int data[4];

/* The second receive is held up by the first, and MPI refuses the fourth. */
static void receive(void)
{
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, 5, WORLD, &request);
    MPI_Recv(data + 1, 2, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(data, 4, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);
    REQUIRE(MPI_Recv(data, -1, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Recv(data, 4, MPI_INT, 1, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    begin(argc > 1 && strcmp(argv[1], "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0)
        receive();
    for (int count = 1; rank == 1 && count <= 4; count++)
        MPI_Send(data, count, MPI_INT, 0, 5, WORLD);
    MPI_Barrier(WORLD);

    if (rank == 0)
        MPI_Recv(data, 4, MPI_INT, 1, 5, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Ssend(data, 3, MPI_INT, 0, 6, WORLD);
    if (rank == 2)
        MPI_Allreduce(MPI_IN_PLACE, (double[2]){0}, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    sleep_ms(1500);
    return MPI_Abort(WORLD, 42);
}
