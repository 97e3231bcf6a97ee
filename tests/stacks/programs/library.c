/* MPI and some computing, for planted.py. */
#include <mpi.h>
#include <time.h>

static volatile double sum;

void begin(void)
{
    MPI_Init(0, 0);
}

void exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    sum = 0;
}

void compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;)
        /* clang-format off */
        for (int i = 0; i < 1000000; i++) sum = sum * 0.5 + i; /* native */
    /* clang-format on */
}

void end(void)
{
    MPI_Finalize();
}
