/* Lets a test program write down what it did, in the file truth.RANK, for summarise.py to hold
 * against its trace. */
#ifndef GW_TESTS_MPI_TRUTH_H
#define GW_TESTS_MPI_TRUTH_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int rank, size;
static FILE *truth;

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

#define COUNTED(name, calls) fprintf(truth, "calls MPI_" #name " %ld\n", (long)(calls))
#define CALL(name, ...) (COUNTED(name, 1), MPI_##name(__VA_ARGS__))

/* Polls, with nothing between the calls, until `done`. */
#define POLL(done, name, ...)        \
    do {                             \
        long calls_ = 0;             \
        do {                         \
            MPI_##name(__VA_ARGS__); \
            calls_++;                \
        } while (!(done));           \
        COUNTED(name, calls_);       \
    } while (0)

static inline void open_truth(MPI_Comm comm)
{
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    char name[32];
    snprintf(name, sizeof name, "truth.%d", rank);
    REQUIRE((truth = fopen(name, "w")));
}

static inline void begin(int threads)
{
    int provided;
    MPI_Init_thread(NULL, NULL, threads, &provided);
    REQUIRE(provided >= threads);
    open_truth(MPI_COMM_WORLD);
    COUNTED(Init_thread, 1);
}

static inline int finish(void)
{
    COUNTED(Finalize, 1);
    return MPI_Finalize();
}

static inline void sleep_ms(long milliseconds)
{
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&time, NULL);
}

static inline double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
