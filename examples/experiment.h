/* What the two examples share: the command line, who is at fault in which step, and the timing.
 * An example supplies its communication patterns and its faults; nothing here knows of gpuwrap. */
#ifndef EXAMPLES_EXPERIMENT_H
#define EXAMPLES_EXPERIMENT_H

#include <stddef.h>

/* One step of the job, as this rank is to run it. */
typedef struct {
    int rank, ranks;
    int chosen_rank; /* --rank, whether or not it is at fault in this step */
    int fault;       /* an index into the example's faults; 0, "none", on a healthy rank */
    int job_fault;   /* the same, for a fault that every rank must know of */
    double work_ms;  /* what a healthy rank computes */
    double delay_ms; /* what the fault adds */
    size_t bytes;    /* of each message */
} Step;

/* A value of --pattern or --fault. A list of them starts with the default and ends with {0}. */
typedef struct {
    const char *name;
    const char *help;
    void (*run)(const Step *); /* patterns only */
} Choice;

typedef struct {
    const char *summary;
    const Choice *patterns;
    const Choice *faults;
    double work_ms, delay_ms;                                /* the defaults */
    void (*start)(int rank, int ranks), (*finish)(int rank); /* either may be NULL */
} Example;

enum {
    MAX_BYTES = 64 << 20
};

/* The whole program, from MPI_Init to MPI_Finalize. Returns the exit status. */
int run_example(const Example *example, int argc, char **argv);

double now_ms(void);
void sleep_ms(double ms);

/* Says what failed and ends every rank. */
_Noreturn void give_up(const char *what, const char *why);

#endif
