/* Rank 2 sleeps before each MPI_Allreduce. */
#include "truth.h"

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    for (int step = 0; step < 10; step++) {
        int sum;
        sleep_ms(rank == 2 ? 60 : 2);
        CALL(Allreduce, &rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        REQUIRE(sum == size * (size - 1) / 2);
    }
    return finish();
}
