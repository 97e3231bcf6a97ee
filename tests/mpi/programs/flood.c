/* Three million calls that take next to no time. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 3000000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
