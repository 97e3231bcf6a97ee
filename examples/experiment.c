#include "examples/experiment.h"

#include <errno.h>
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ALWAYS,
    OCCASIONAL,
    ROTATING
};
enum {
    OCCASIONAL_PERIOD = 5,
    MAX_ROUNDS = 99,
    MAX_MS = 10000,
    MAX_STEPS = 1000000
};

static const Choice schedules[] = {
    [ALWAYS] = {"always", "in every step", NULL},
    [OCCASIONAL] = {"occasional", "in one step of five", NULL},
    [ROTATING] = {"rotating", "on the next rank in each step", NULL},
    {0},
};

typedef struct {
    const Example *example;
    Step step; /* as it is on the rank at fault */
    int pattern, schedule, steps, warmup, rounds;
} Experiment;

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void sleep_ms(double ms)
{
    long long ns = llround(ms * 1e6);
    struct timespec left = {ns / 1000000000, ns % 1000000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void give_up(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s: %s\n", program_invocation_short_name, what, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void print_choices(const char *option, const Choice *choices)
{
    printf("  %s\n", option);
    for (const Choice *c = choices; c->name; c++)
        printf("      %-14s%s%s\n", c->name, c->help, c == choices ? " (default)" : "");
}

static void print_help(const Example *example)
{
    printf("usage: mpiexec -n N %s [OPTION VALUE]... [--then [OPTION VALUE]...]...\n%s\n\n",
           program_invocation_short_name, example->summary);
    print_choices("--pattern", example->patterns);
    print_choices("--fault", example->faults);
    print_choices("--when", schedules);
    printf(
        "  --rank R          the rank at fault (0)\n"
        "  --delay MS        what the fault adds to a step (%g)\n"
        "  --work MS         what every rank computes in a step (%g)\n"
        "  --bytes N         the size of a message (4096)\n"
        "  --steps N         timed steps (20)\n"
        "  --warmup N        steps before those (1)\n"
        "  --compare N       alternate N rounds with the fault and N without; print the medians\n"
        "  --then            start another experiment, from the defaults\n",
        example->delay_ms, example->work_ms);
}

static bool parse_choice(const char *text, const Choice *choices, int *index)
{
    for (int i = 0; choices[i].name; i++) {
        if (strcmp(text, choices[i].name) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool parse_ms(const char *text, double *ms)
{
    char *end;
    *ms = strtod(text, &end);
    return end != text && !*end && *ms >= 0 && *ms <= MAX_MS;
}

static bool parse_int(const char *text, int least, int most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return end != text && !*end && value >= least && value <= most;
}

static bool parse_option(Experiment *e, const char *name, const char *value)
{
    if (strcmp(name, "--pattern") == 0)
        return parse_choice(value, e->example->patterns, &e->pattern);
    if (strcmp(name, "--fault") == 0)
        return parse_choice(value, e->example->faults, &e->step.fault);
    if (strcmp(name, "--when") == 0)
        return parse_choice(value, schedules, &e->schedule);
    if (strcmp(name, "--rank") == 0)
        return parse_int(value, 0, e->step.ranks - 1, &e->step.chosen_rank);
    if (strcmp(name, "--delay") == 0)
        return parse_ms(value, &e->step.delay_ms);
    if (strcmp(name, "--work") == 0)
        return parse_ms(value, &e->step.work_ms);
    if (strcmp(name, "--steps") == 0)
        return parse_int(value, 1, MAX_STEPS, &e->steps);
    if (strcmp(name, "--warmup") == 0)
        return parse_int(value, 0, MAX_STEPS, &e->warmup);
    if (strcmp(name, "--compare") == 0)
        return parse_int(value, 1, MAX_ROUNDS, &e->rounds);
    int bytes;
    if (strcmp(name, "--bytes") != 0 || !parse_int(value, sizeof(float), MAX_BYTES, &bytes))
        return false;
    e->step.bytes = (size_t)bytes;
    return true;
}

/* Reads options up to "--then" or the end, and returns where it stopped; NULL after a mistake. */
static char **parse_experiment(Experiment *e, char **word)
{
    for (; *word && strcmp(*word, "--then") != 0; word += 2) {
        if (word[1] && parse_option(e, word[0], word[1]))
            continue;
        if (e->step.rank == 0)
            fprintf(stderr, "%s: cannot use '%s %s'; try --help\n", program_invocation_short_name,
                    word[0], word[1] ? word[1] : "");
        return NULL;
    }
    return word;
}

static void run_step(const Experiment *e, int number, bool with_fault)
{
    Step step = e->step;
    bool now = with_fault && (e->schedule != OCCASIONAL || number % OCCASIONAL_PERIOD == 2);
    int culprit = (step.chosen_rank + (e->schedule == ROTATING ? number : 0)) % step.ranks;
    step.job_fault = now ? step.fault : 0;
    step.fault = step.rank == culprit ? step.job_fault : 0;
    e->example->patterns[e->pattern].run(&step);
}

/* Returns the mean time of a step. */
static double run_round(const Experiment *e, bool with_fault)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double begin = now_ms();
    for (int i = 0; i < e->steps; i++)
        run_step(e, e->warmup + i, with_fault);
    MPI_Barrier(MPI_COMM_WORLD);
    return (now_ms() - begin) / e->steps;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void run_experiment(const Experiment *e)
{
    for (int i = 0; i < e->warmup; i++)
        run_step(e, i, true);
    if (e->rounds == 0) {
        double step_ms = run_round(e, true);
        if (e->step.rank == 0)
            printf("%d steps after %d of warm-up: %.3f ms each\n", e->steps, e->warmup, step_ms);
        return;
    }
    double with[MAX_ROUNDS], without[MAX_ROUNDS];
    for (int i = 0; i < e->rounds; i++) {
        with[i] = run_round(e, true);
        without[i] = run_round(e, false);
    }
    double slow = median(with, e->rounds), fast = median(without, e->rounds);
    if (e->step.rank == 0)
        printf("median step: %.3f ms with the fault, %.3f ms without, speedup %.4f\n", slow, fast,
               slow / fast);
}

/* With `run` false, only checks the command line. */
static bool each_experiment(const Experiment *defaults, char **word, bool run)
{
    do {
        Experiment experiment = *defaults;
        word = parse_experiment(&experiment, word);
        if (!word)
            return false;
        if (run)
            run_experiment(&experiment);
        fflush(stdout);
    } while (*word++);
    return true;
}

int run_example(const Example *example, int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--help") == 0) {
        print_help(example);
        return 0;
    }
    Experiment defaults = {
        .example = example,
        .step = {.work_ms = example->work_ms, .delay_ms = example->delay_ms, .bytes = 4096},
        .steps = 20,
        .warmup = 1,
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &defaults.step.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &defaults.step.ranks);
    bool valid = each_experiment(&defaults, argv + 1, false);
    if (valid) {
        if (example->start)
            example->start(defaults.step.rank, defaults.step.ranks);
        each_experiment(&defaults, argv + 1, true);
        if (example->finish)
            example->finish(defaults.step.rank);
    }
    MPI_Finalize();
    return valid ? 0 : 2;
}
