/* After ten steps the last rank stays away from the all-reduce, and later ends the job. */
#include "truth.h"

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    for (int step = 0, sum; step <= 10; step++) {
        sleep_ms(step == 10 && rank == size - 1 ? 3500 : 5);
        if (step == 10 && rank == size - 1)
            MPI_Abort(MPI_COMM_WORLD, 42);
        MPI_Allreduce(&step, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return finish();
}
