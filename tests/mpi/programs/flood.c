/* flood [COUNT]: three million calls, or so many, that take next to no time. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 3000000; left > 0; left--)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
