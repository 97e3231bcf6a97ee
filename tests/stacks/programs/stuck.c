/* Rank 0 waits in MPI for rank 1, which waits for a lock. Of the threads that never call MPI, one
 * on each rank sleeps, and one on rank 1 spins. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static volatile int forever = 1;

static void *spin(void *unused)
{
    /* clang-format off */
    while (forever) continue; /* spin */
    /* clang-format on */
    return unused;
}

static void *idle(void *unused)
{
    while (forever)
        pause(); /* idle */
    return unused;
}

static void next_batch(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock); /* deadlock */
}

int main(void)
{
    int rank;
    pthread_t thread;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pthread_create(&thread, 0, idle, 0);
    if (rank == 1) {
        pthread_create(&thread, 0, spin, 0);
        next_batch();
    }
    MPI_Barrier(MPI_COMM_WORLD); /* waiting */
    return 0;
}
