/* Five steps of a kernel and an MPI all-reduce. It has no NCCL, which debuggers are slow to load.
 */
#include <mpi.h>

#include "examples/kernels.h"

int main(int argc, char **argv)
{
    int failed = 0;
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 5 && !failed; step++) {
        int own = launch_kernel(STENCIL_STEP, 2, 1, NULL) != cudaSuccess ||
                  cudaDeviceSynchronize() != cudaSuccess;
        MPI_Allreduce(&own, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return failed;
}
