/* cuda-job STEP...: a CUDA and NCCL program that is written on its command line. It runs on a real
 * GPU or on the stand-ins, as the library path decides. The steps are listed at the ends of job.c,
 * job_cuda.c and job_nccl.c. For example, rank 2 skips the last of these collectives:
 *
 *     connect repeat 10 [ kernel 1000 allreduce 256 ] unless 2 allreduce 256 sync
 *
 * RANK and WORLD_SIZE, or mpiexec's variables, give the rank. Ranks meet in $JOB_FOLDER. */
#ifndef TESTS_CUDA_JOB_H
#define TESTS_CUDA_JOB_H

#include <cuda.h>

/* `words` are the arguments, and `numbers` their values; `next` and `previous` are ranks. */
typedef struct {
    char **words;
    long numbers[2];
} arguments;

/* A step that has `after` is followed by another, which runs between `run` and `after`. */
typedef struct {
    const char *name;
    int argument_count;
    void (*run)(arguments given);
    void (*after)(void);
} step;

/* Defines the `run` of a step that is one statement. */
#define JOB_STEP(name, statement)     \
    static void name(arguments given) \
    {                                 \
        (void)given;                  \
        statement;                    \
    }

/* Each list ends with a step without a name. */
extern const step cuda_steps[], nccl_steps[];

extern int job_rank, job_size;

enum {
    JOB_MEMORY = 32 << 20
};

/* These start CUDA on first use. */
CUstream job_stream(void);
char *job_memory(void);

/* Before the job's end. */
void job_leave_peers(void);

#define CHECK(call) job_check((int)(call), #call)
void job_check(int result, const char *call);

#endif
