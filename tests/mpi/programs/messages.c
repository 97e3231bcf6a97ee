/* Messages from ranks 1 and 2 to rank 0, in every way. Each has a size of its own, so that a send
 * and a receive with one key are the same message only if their sizes agree. */
#include "truth.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define ANYTHING(slot) in[slot], ROOM, MPI_CHAR

enum {
    ROOM = 1 << 17,
    MANY = 6
};

static char out[ROOM], in[2 * MANY][ROOM];
static int sent;

static int next_size(void)
{
    fputs("message\n", truth);
    return 3 * ++sent + rank;
}

static void send_some(int count, int tag)
{
    for (int i = 0; i < count; i++)
        CALL(Send, out, next_size(), MPI_CHAR, 0, tag, WORLD);
}

static void send_modes(void)
{
    MPI_Request requests[3];
    if (rank == 0) {
        for (int i = 0; i < 2 * 6; i++)
            CALL(Recv, ANYTHING(0), MPI_ANY_SOURCE, i % 2 ? 1 : MPI_ANY_TAG, WORLD, IGNORE);
        return;
    }
    static char buffer[4096];
    MPI_Buffer_attach(buffer, sizeof buffer);
    CALL(Send, out, ROOM / 2 + next_size(), MPI_CHAR, 0, 1, WORLD);
    CALL(Ssend, out, next_size(), MPI_CHAR, 0, 1, WORLD);
    CALL(Bsend, out, next_size(), MPI_CHAR, 0, 1, WORLD);
    CALL(Isend, out, next_size(), MPI_CHAR, 0, 1, WORLD, &requests[0]);
    CALL(Issend, out, next_size(), MPI_CHAR, 0, 1, WORLD, &requests[1]);
    CALL(Ibsend, out, next_size(), MPI_CHAR, 0, 1, WORLD, &requests[2]);
    CALL(Waitall, 3, requests, MPI_STATUSES_IGNORE);
    CALL(Send, out, 1, MPI_CHAR, MPI_PROC_NULL, 1, WORLD);
    CALL(Recv, ANYTHING(0), MPI_PROC_NULL, 1, WORLD, IGNORE);
}

/* Receives of all patterns take one sender's messages, and complete in the opposite order. */
static void posting_order(void)
{
    if (rank == 1)
        send_some(MANY, 2);
    if (rank != 0)
        return;
    MPI_Request requests[MANY];
    for (int i = 0; i < MANY - 1; i++)
        CALL(Irecv, ANYTHING(i), i % 2 ? MPI_ANY_SOURCE : 1, i % 3 == 2 ? MPI_ANY_TAG : 2, WORLD,
             &requests[i]);
    CALL(Recv, ANYTHING(MANY), 1, 2, WORLD, IGNORE);
    for (int i = MANY - 2; i >= 0; i--)
        CALL(Wait, &requests[i], IGNORE);
}

static void complete_all(int way, MPI_Request *requests, int count)
{
    int flag, index, done = 1, indices[2 * MANY];
    for (int left = count; left > 0; left -= done) {
        if (way == 0)
            CALL(Waitany, count, requests, &index, IGNORE);
        else if (way == 1)
            CALL(Waitsome, count, requests, &done, indices, MPI_STATUSES_IGNORE);
        else if (way == 2)
            POLL(flag, Testany, count, requests, &index, &flag, IGNORE);
        else if (way == 3)
            POLL(done, Testsome, count, requests, &done, indices, MPI_STATUSES_IGNORE);
        else if (way == 4)
            POLL(flag, Testall, count, requests, &flag, MPI_STATUSES_IGNORE);
        else
            POLL(flag, Test, &requests[left - 1], &flag, IGNORE);
    }
}

/* Small sends all get one handle. */
static void ways_to_complete(void)
{
    for (int way = 0; way < 6; way++) {
        MPI_Request requests[2 * MANY];
        int count = rank == 0 ? 2 * MANY : MANY;
        for (int i = 0; i < count; i++) {
            if (rank == 0)
                CALL(Irecv, ANYTHING(i), MPI_ANY_SOURCE, 10 + way, WORLD, &requests[i]);
            else
                CALL(Isend, out, next_size(), MPI_CHAR, 0, 10 + way, WORLD, &requests[i]);
        }
        complete_all(way, requests, count);
    }
}

static void persistent(void)
{
    MPI_Request requests[2];
    int count = rank == 0 ? 2 : 1;
    for (int i = 0; i < count; i++) {
        if (rank == 0)
            CALL(Recv_init, ANYTHING(i), i ? MPI_ANY_SOURCE : 1, 20 + i, WORLD, &requests[i]);
        else
            CALL(Send_init, out, 1000 + rank, MPI_CHAR, 0, 19 + rank, WORLD, &requests[i]);
    }
    for (int round = 0; round < 3; round++) {
        if (rank != 0)
            next_size();
        CALL(Startall, count, requests);
        CALL(Waitall, count, requests, MPI_STATUSES_IGNORE);
        CALL(Waitall, count, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < count; i++)
        CALL(Request_free, &requests[i]);
}

static void probes(void)
{
    if (rank == 1)
        send_some(5, 30);
    if (rank != 0)
        return;
    MPI_Message first, second;
    MPI_Request request;
    int flag;
    CALL(Mprobe, MPI_ANY_SOURCE, 30, WORLD, &first, IGNORE);
    POLL(flag, Improbe, 1, MPI_ANY_TAG, WORLD, &flag, &second, IGNORE);
    CALL(Probe, 1, 30, WORLD, IGNORE);
    CALL(Recv, ANYTHING(0), 1, 30, WORLD, IGNORE);
    CALL(Imrecv, ANYTHING(1), &second, &request);
    CALL(Mrecv, ANYTHING(0), &first, IGNORE);
    CALL(Wait, &request, IGNORE);
    POLL(flag, Iprobe, MPI_ANY_SOURCE, 30, WORLD, &flag, IGNORE);
    CALL(Recv, ANYTHING(0), 1, 30, WORLD, IGNORE);
    CALL(Irecv, ANYTHING(0), 1, 30, WORLD, &request);
    POLL(flag, Request_get_status, request, &flag, IGNORE);
    CALL(Wait, &request, IGNORE);
}

static void cancelled(void)
{
    MPI_Request requests[3];
    for (int i = 0; rank == 0 && i < 3; i++)
        CALL(Irecv, ANYTHING(i), i == 1 ? MPI_ANY_SOURCE : 1, 40, WORLD, &requests[i]);
    if (rank == 0) {
        CALL(Cancel, &requests[1]);
        CALL(Request_free, &requests[1]);
        CALL(Cancel, &requests[0]);
    }
    CALL(Barrier, WORLD);
    if (rank == 1)
        send_some(2, 40);
    if (rank == 0) {
        CALL(Recv, ANYTHING(3), 1, 40, WORLD, IGNORE);
        CALL(Waitall, 3, requests, MPI_STATUSES_IGNORE);
    }
}

/* The one operation without an end. */
static void freed(void)
{
    MPI_Request request;
    if (rank == 2) {
        CALL(Isend, out, next_size(), MPI_CHAR, 0, 50, WORLD, &request);
        CALL(Request_free, &request);
    } else if (rank == 0) {
        CALL(Recv, ANYTHING(0), 2, 50, WORLD, IGNORE);
    }
}

static void exchanges(void)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    CALL(Sendrecv, out, next_size(), MPI_CHAR, next, 60, ANYTHING(0), MPI_ANY_SOURCE, 60, WORLD,
         IGNORE);
    next_size();
    CALL(Sendrecv_replace, in[0], 77, MPI_CHAR, next, 61, previous, 61, WORLD, IGNORE);
#if MPI_VERSION >= 4
    MPI_Request request;
    CALL(Isendrecv, out, next_size(), MPI_CHAR, next, 62, ANYTHING(0), previous, 62, WORLD,
         &request);
    CALL(Wait, &request, IGNORE);
#endif
}

int main(void)
{
    void (*const parts[])(void) = {send_modes, posting_order, ways_to_complete, persistent, probes,
                                   cancelled,  freed,         exchanges};
    begin(MPI_THREAD_SINGLE);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        parts[i]();
        CALL(Barrier, WORLD);
    }
    return finish();
}
