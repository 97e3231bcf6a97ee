/* Threads that share a communicator for messages, and have one each for collectives. */
#include <pthread.h>

#include "truth.h"

enum {
    THREADS = 3,
    ROUNDS = 2,
    BATCH = 100
};

static MPI_Comm comms[THREADS];

static void *work(void *own)
{
    int tag = (int)((MPI_Comm *)own - comms), sum;
    char out[BATCH * ROUNDS] = "", in[BATCH][BATCH * ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[BATCH][2];
        for (int i = 0; i < BATCH; i++) {
            fputs("message\n", truth);
            CALL(Irecv, in[i], sizeof in[i], MPI_CHAR, i % 2 ? MPI_ANY_SOURCE : !rank, tag,
                 MPI_COMM_WORLD, &requests[i][0]);
            CALL(Isend, out, round * BATCH + i, MPI_CHAR, !rank, tag, MPI_COMM_WORLD,
                 &requests[i][1]);
        }
        for (int i = BATCH - 1; i >= 0; i--)
            CALL(Waitall, 2, requests[i], MPI_STATUSES_IGNORE);
        CALL(Allreduce, &tag, &sum, 1, MPI_INT, MPI_SUM, *(MPI_Comm *)own);
    }
    return NULL;
}

int main(void)
{
    begin(MPI_THREAD_MULTIPLE);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        CALL(Comm_dup, MPI_COMM_WORLD, &comms[i]);
        REQUIRE(pthread_create(&threads[i], NULL, work, &comms[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return finish();
}
