/* hang_job FAULT MARK: four MPI ranks take a few healthy steps, write the file MARK, and then go
 * wrong in the named way. Only a signal ends them. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    COUNT = 1 << 16
};

static int rank;
static double in[COUNT], out[COUNT];

static void all_reduce(MPI_Comm communicator)
{
    MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_SUM, communicator);
}

static void step(void)
{
    usleep(rank == 1 ? 60000 : 20000);
    all_reduce(MPI_COMM_WORLD);
}

static void go_wrong(const char *fault, MPI_Comm copy)
{
    if (strcmp(fault, "none") == 0)
        for (;;)
            step();
    if (strcmp(fault, "absent") == 0 && rank == 2)
        pause();
    if (strcmp(fault, "skipped") == 0 && rank == 2)
        MPI_Finalize();
    /* With any other wrong size, MPI notices and aborts. */
    if (strcmp(fault, "size") == 0)
        MPI_Allreduce(in, out, rank == 2 ? 0 : COUNT, MPI_DOUBLE, MPI_SUM, copy);
    if (strcmp(fault, "root") == 0)
        MPI_Bcast(in, COUNT, MPI_DOUBLE, rank == 2 ? 3 : 2, MPI_COMM_WORLD);
    if (strcmp(fault, "order") == 0 && rank == 2)
        all_reduce(copy);
    if (strcmp(fault, "chain") == 0 && rank == 2)
        pause();
    if (strcmp(fault, "chain") == 0 && rank == 3)
        MPI_Recv(in, 1, MPI_DOUBLE, 2, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(fault, "chain") == 0 && rank < 2)
        MPI_Recv(in, 1, MPI_DOUBLE, rank ? 3 : 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(fault, "crash") == 0 && rank == 2)
        raise(SIGSEGV);
    all_reduce(MPI_COMM_WORLD);
    pause();
}

int main(int argc, char **argv)
{
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int i = 0; i < 6; i++)
        step();
    FILE *mark = fopen(argv[2], "w");
    if (mark)
        fclose(mark);
    go_wrong(argv[1], copy);
    return 1;
}
