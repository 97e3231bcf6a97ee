/* One rank sends itself more messages than can be held up behind a receive from any source. Each
 * message's size is its ordinal, modulo 1,000. */
#include "truth.h"

static void send_and_receive(int ordinal, MPI_Request *receive)
{
    static char out[1000], in[2][1000];
    CALL(Irecv, in[ordinal > 0], 1000, MPI_CHAR, ordinal ? 0 : MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
         receive);
    CALL(Send, out, ordinal % 1000, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    MPI_Request first, later;
    send_and_receive(0, &first);
    for (int ordinal = 1; ordinal <= 16384 + 3; ordinal++) {
        send_and_receive(ordinal, &later);
        CALL(Wait, &later, MPI_STATUS_IGNORE);
    }
    CALL(Wait, &first, MPI_STATUS_IGNORE);
    return finish();
}
