/* Rank 0 waits for 100 messages from rank 1, which come, and then for one from rank 2, which does
 * not. */
#include "truth.h"

enum {
    MANY = 100
};

int main(void)
{
    int data[MANY + 1] = {0};
    MPI_Request requests[MANY + 1];
    begin(MPI_THREAD_SINGLE);
    for (int i = 0; rank == 0 && i <= MANY; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, i < MANY ? 1 : 2, i, MPI_COMM_WORLD, &requests[i]);
    if (rank == 0)
        MPI_Waitall(MANY + 1, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; rank == 1 && i < MANY; i++)
        MPI_Send(data, 1, MPI_INT, 0, i, MPI_COMM_WORLD);
    sleep_ms(rank == 2 ? 1000 : 10000);
    return MPI_Abort(MPI_COMM_WORLD, 42);
}
