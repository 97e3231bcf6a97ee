/* Rank 0 polls for ever, rank 1 is stuck in MPI_Waitall, and rank 2 posts a barrier and sleeps.
 * Rank 2 then aborts, and the launcher kills the others. */
#include "truth.h"

#define WORLD MPI_COMM_WORLD

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    MPI_Request requests[3];
    int data[3] = {0}, flag = 0;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Irecv(data, 1, MPI_INT, 2, 5, WORLD, requests);
        while (!flag)
            MPI_Test(requests, &flag, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Isend(&data[0], 1, MPI_INT, 0, 6, WORLD, &requests[0]);
        MPI_Irecv(&data[1], 1, MPI_INT, 2, 7, WORLD, &requests[1]);
        MPI_Ibarrier(WORLD, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Ibarrier(WORLD, requests);
    sleep_ms(2000);
    return MPI_Abort(WORLD, 42);
}
