/* Spends 300 ms in each of three ways, and calls MPI along two paths that differ only in main().
 * The tests find the lines by their comments. It is also compiled as C++. */
#include <alloca.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

#ifdef __cplusplus
namespace solver
{
#endif

volatile double sum;

static inline void accumulate(void)
{
    /* clang-format off */
    for (int i = 0; i < 1000000; i++) sum = sum * 0.5 + i; /* accumulate */
    /* clang-format on */
}

APART void compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;)
        accumulate(); /* compute */
}

/* Leaves return addresses on the stack, where doze() will have variables that it does not set. */
APART void litter(int depth)
{
    if (depth > 0)
        litter(depth - 1);
    sum = depth;
}

APART void doze(size_t size)
{
    volatile char unset[600], *more = (char *)alloca(size);
    unset[0] = more[0] = 0;
    usleep(300000); /* doze */
    sum = unset[0];
}

/* A lock is the one way to wait for a file that needs no slow disk. */
APART void store(void)
{
    int file = open("locked", O_RDWR | O_CREAT, 0600), child_file = open("locked", O_RDWR);
    flock(child_file, LOCK_EX);
    if (fork() == 0)
        _exit(usleep(300000));
    close(child_file);
    flock(file, LOCK_EX); /* store */
    close(file);
}

APART void exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* exchange */
    sum = 0;
}

#ifdef __cplusplus
}
using namespace solver;
#endif

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    /* NOLINTNEXTLINE(cert-env33-c): the test's own command */
    if (count > 1 && system(arguments[1]) != 0)
        return 1;
    usleep(200000); /* for the sampler to start on a busy machine */
    for (int i = 0; i < 5; i++) {
        exchange(); /* first */
        exchange(); /* second */
    }
    compute(); /* computing */
    litter(100);
    doze(500 * (size_t)count); /* asleep */
    store();                   /* storing */
    MPI_Finalize();
    return 0;
}
