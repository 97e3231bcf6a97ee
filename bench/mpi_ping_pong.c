/* Prints, in nanoseconds: a clock read, and an MPI call in a ping-pong of one byte between two
 * ranks. Alone, it sends to itself, which hides none of a wrapper's work behind a partner's. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 300,
    ROUNDS = 100,
    PAUSE_EVERY = 20,
    PAUSE_NS = 5000000
};

static int rank, size;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void read_clock_twice(void)
{
    now();
    now();
}

static void ping_pong(void)
{
    char out = 0, in;
    if (size == 1) {
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&out, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        return;
    }
    if (rank == 0)
        MPI_Send(&out, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&in, 1, MPI_CHAR, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(&out, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
}

static int compare(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* The median of batches so short that few are interrupted: this leaves out the writer thread.
 * The pauses let the trace be written, so that no record is dropped. */
static double time_of(void (*round)(void))
{
    double times[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        if (batch % PAUSE_EVERY == 0)
            nanosleep(&(struct timespec){0, PAUSE_NS}, NULL);
        double start = now();
        for (int i = 0; i < ROUNDS; i++)
            round();
        times[batch] = (now() - start) / ROUNDS;
    }
    qsort(times, BATCHES, sizeof *times, compare);
    return times[BATCHES / 2];
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double clock = time_of(read_clock_twice) / 2;
    /* A round trip passes through four calls in turn; alone, a round makes three. */
    double call = time_of(ping_pong) / (size == 1 ? 3 : 4);
    if (rank == 0)
        printf("%.1f %.1f\n", clock, call);
    return MPI_Finalize();
}
