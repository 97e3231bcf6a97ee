/* An MPI job that also plays the kernel's part: it keeps the counters of a made-up /sys/class.
 * In the middle of the run node02's port counts errors, and the all-reduces are slow. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define COUNTERS "/sys/class/infiniband/mlx5_0/ports/1/counters/"

enum {
    WORDS = 64,
    STEPS = 80,
    FIRST_BAD = 50,
    BAD_STEPS = 8,
};

static int is_bad;

/* Whole or not at all, as the kernel's are. */
static void count(const char *path, int value)
{
    FILE *out = fopen(COUNTERS "next", "w");
    fprintf(out, "%d\n", value);
    fclose(out);
    rename(COUNTERS "next", path);
}

/* Time inside the collective, after all ranks have arrived, is its transfer. */
/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets its type */
static void slowly(void *in, void *out, int *length, MPI_Datatype *type)
{
    (void)in, (void)out, (void)length, (void)type;
    usleep(is_bad ? 250000 : 5000);
}

int main(void)
{
    static int in[WORDS], out[WORDS];
    char host[64] = "";
    MPI_Op op;
    gethostname(host, sizeof host - 1);
    MPI_Init(NULL, NULL);
    MPI_Op_create(slowly, 1, &op);
    for (int step = 0; step < STEPS; step++) {
        usleep(20000);
        is_bad = step >= FIRST_BAD && step < FIRST_BAD + BAD_STEPS;
        if (is_bad && strcmp(host, "node02") == 0)
            count(COUNTERS "symbol_error", 10 * (step - FIRST_BAD + 1));
        MPI_Allreduce(in, out, WORDS, MPI_INT, op, MPI_COMM_WORLD);
        count(COUNTERS "port_xmit_data", (step + 1) * WORDS);
        count(COUNTERS "port_rcv_data", (step + 1) * WORDS);
    }
    MPI_Op_free(&op);
    return MPI_Finalize();
}
