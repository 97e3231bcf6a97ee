/* Rank 0 waits, in four ways, for messages that rank 1 sends late; the tag tells which. */
#include "truth.h"

#define WORLD MPI_COMM_WORLD

static void wait_for(int tag)
{
    MPI_Request request;
    int data, flag;
    if (tag == 0) {
        CALL(Irecv, &data, 1, MPI_INT, 1, tag, WORLD, &request);
        POLL(flag, Test, &request, &flag, MPI_STATUS_IGNORE);
        return;
    }
    if (tag == 1)
        CALL(Probe, 1, tag, WORLD, MPI_STATUS_IGNORE);
    if (tag == 2)
        POLL(flag, Iprobe, 1, tag, WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; tag == 3 && i < 20; i++) {
        MPI_Message message;
        CALL(Improbe, 1, 99, WORLD, &flag, &message, MPI_STATUS_IGNORE);
        for (double until = cpu_seconds() + 300e-6; cpu_seconds() < until;)
            continue;
    }
    CALL(Recv, &data, 1, MPI_INT, 1, tag, WORLD, MPI_STATUS_IGNORE);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    for (int tag = 0; tag < 4; tag++) {
        CALL(Barrier, WORLD);
        if (rank == 0) {
            wait_for(tag);
        } else {
            sleep_ms(tag < 2 ? 300 : 100); /* for the first two, rank 0 must get there first */
            fputs("message\n", truth);
            CALL(Send, &tag, 1, MPI_INT, 0, tag, WORLD);
        }
    }
    return finish();
}
