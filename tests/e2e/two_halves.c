/* two_halves fault|phase: every rank's steps become three times as long half-way. A fault adds a
 * function to them, and a phase replaces theirs. The work is a sleep. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

static void solve(void)
{
    usleep(20000);
}

static void read_input(void)
{
    usleep(40000);
}

static void analyse(void)
{
    usleep(60000);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int step = 0, sum; step < 85; step++) {
        if (step >= 60 && strcmp(argv[1], "fault") == 0)
            read_input();
        if (step >= 60 && strcmp(argv[1], "phase") == 0)
            analyse();
        else
            solve();
        MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
