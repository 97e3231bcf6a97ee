/* Rank 1 is late in each step: in one phase after another it computes, sleeps and writes a file.
 * With an argument it stops in the third step instead. The tests find the lines by their comments.
 * It is also compiled as C++. */
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

enum {
    STEPS = 10,
    DELAY_MS = 40
};

#ifdef __cplusplus
namespace solver
{
#endif

static volatile double sum;
static char block[1 << 20];

/* clang-format off */
static inline void relax(void)
{
    for (int i = 0; i < 500000; i++) sum = sum * 0.5 + i;
}

static inline void refine(void)
{
    for (double end = MPI_Wtime() + DELAY_MS / 1e3; MPI_Wtime() < end;)
        for (int i = 0; i < 100000; i++) sum = sum * 0.25 + i; /* computing */
}

static inline void doze(void)
{
    usleep(DELAY_MS * 1000); /* asleep */
    sum = 0;
}

static inline void dump(int file)
{
    for (double end = MPI_Wtime() + DELAY_MS / 1e3; MPI_Wtime() < end;)
        sum = (double)pwrite(file, block, sizeof block, 0); /* io */
}
/* clang-format on */

static inline void await_input(const char *mark)
{
    close(creat(mark, 0600));
    pause(); /* hang */
    sum = 0;
}

#ifdef __cplusplus
}
using namespace solver;
#endif

int main(int count, char **arguments)
{
    int rank, token = 0, file = creat("dump", 0600);
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int phase = 0; phase < 3; phase++) {
        MPI_Barrier(MPI_COMM_WORLD);
        for (int step = 0; step < STEPS; step++) {
            relax();
            if (rank == 1 && count > 1 && step == 2)
                await_input(arguments[1]);
            else if (rank == 1 && phase == 0)
                refine();
            else if (rank == 1 && phase == 1)
                doze();
            else if (rank == 1)
                dump(file);
            MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* reduce */
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
