/* An MPI job with no GPU, in which one rank can be made late:
 *
 *     mpiexec -n 4 gpuwrap mpi-job --fault sleep --rank 2
 *
 * The healthy work is a sleep, so that the job keeps its shape with more ranks than cores. */
#include "examples/experiment.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NONE,
    SLEEP,
    COMPUTE,
    WRITE
};

static const Choice faults[] = {
    [NONE] = {"none", "every rank is on time", NULL},
    [SLEEP] = {"sleep", "it sleeps, as if waiting for input", NULL},
    [COMPUTE] = {"compute", "it keeps a core busy", NULL},
    [WRITE] = {"write", "it writes a checkpoint in the current folder", NULL},
    {0},
};

static float input[MAX_BYTES / sizeof(float)], output[MAX_BYTES / sizeof(float)];

static void compute_until(double end_ms)
{
    volatile double sum = 0;
    while (now_ms() < end_ms)
        for (int i = 0; i < 10000; i++)
            sum = sum + i;
}

static void write_until(double end_ms)
{
    char name[] = "checkpoint-XXXXXX";
    int file = mkstemp(name);
    if (file < 0 || unlink(name) != 0)
        give_up(name, strerror(errno));
    while (now_ms() < end_ms)
        if (pwrite(file, input, 1 << 20, 0) < 0 || fsync(file) != 0)
            give_up(name, strerror(errno));
    close(file);
}

static void work(const Step *step)
{
    sleep_ms(step->work_ms);
    if (step->fault == SLEEP)
        sleep_ms(step->delay_ms);
    else if (step->fault == COMPUTE)
        compute_until(now_ms() + step->delay_ms);
    else if (step->fault == WRITE)
        write_until(now_ms() + step->delay_ms);
}

static int floats(const Step *step)
{
    return (int)(step->bytes / sizeof(float));
}

static void allreduce_step(const Step *step)
{
    work(step);
    MPI_Allreduce(input, output, floats(step), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

/* Nothing obliges the senders to wait for the root, but with large messages they do. */
static void reduce_step(const Step *step)
{
    work(step);
    MPI_Reduce(input, output, floats(step), MPI_FLOAT, MPI_SUM, step->chosen_rank, MPI_COMM_WORLD);
}

/* Likewise, a large broadcast waits for a rank that only receives. */
static void broadcast_step(const Step *step)
{
    work(step);
    MPI_Bcast(input, floats(step), MPI_FLOAT, step->chosen_rank == 0 ? step->ranks - 1 : 0,
              MPI_COMM_WORLD);
}

/* Whoever is late, it is the last rank that reaches the all-reduce last. */
static void chain_step(const Step *step)
{
    work(step);
    if (step->rank > 0)
        MPI_Recv(output, floats(step), MPI_FLOAT, step->rank - 1, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (step->rank < step->ranks - 1)
        MPI_Send(input, floats(step), MPI_FLOAT, step->rank + 1, 0, MPI_COMM_WORLD);
    MPI_Allreduce(input, output, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static const Choice patterns[] = {
    {"allreduce", "work, then MPI_Allreduce", allreduce_step},
    {"reduce", "work, then MPI_Reduce to --rank", reduce_step},
    {"broadcast", "work, then MPI_Bcast from a rank other than --rank", broadcast_step},
    {"chain", "work, a message from each rank to the next, then MPI_Allreduce", chain_step},
    {0},
};

int main(int argc, char **argv)
{
    const Example example = {
        .summary = "An MPI job in which one rank can be made late.",
        .patterns = patterns,
        .faults = faults,
        .work_ms = 50,
        .delay_ms = 50,
    };
    return run_example(&example, argc, argv);
}
