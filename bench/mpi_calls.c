/* mpi-calls PATTERN: prints the CPU time of the whole process for each MPI call, in nanoseconds. So
 * a wrapper's writer thread counts, as it does when the ranks use every core. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    CALLS = 6000000,
    SETTLE_NS = 300000000 /* for a writer to finish */
};

static int rank, size;
static double out, in;

static double cpu_time(void)
{
    struct timespec time;
    nanosleep(&(struct timespec){0, SETTLE_NS}, NULL);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Each of these returns the number of calls that it made. */
static int all_reduce(void)
{
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return 1;
}

static int halo(void)
{
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&out, 1, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return 3;
}

static int send_and_receive(void)
{
    MPI_Sendrecv(&out, 1, MPI_DOUBLE, (rank + 1) % size, 0, &in, 1, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return 1;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    int (*pattern)(void) = strcmp(name, "allreduce") == 0  ? all_reduce
                           : strcmp(name, "sendrecv") == 0 ? send_and_receive
                                                           : halo;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pattern();
    double start = cpu_time();
    for (int calls = 0; calls < CALLS;)
        calls += pattern();
    double time = cpu_time() - start;
    if (rank == 0)
        printf("%.1f\n", time / CALLS);
    return MPI_Finalize();
}
