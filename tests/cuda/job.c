#include "tests/cuda/job.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int job_rank, job_size;

static nvtxDomainHandle_t domain;
static nvtxRangeId_t started_range;
static pthread_t threads[16];
static int thread_count;

static _Noreturn void job_fail(const char *what, int result)
{
    fprintf(stderr, "cuda-job: %s gave %d\n", what, result);
    _exit(70);
}

void job_check(int result, const char *call)
{
    if (result != 0)
        job_fail(call, result);
}

static long number_of(const char *word)
{
    if (strcmp(word, "next") == 0)
        return (job_rank + 1) % job_size;
    if (strcmp(word, "previous") == 0)
        return (job_rank + job_size - 1) % job_size;
    return strtol(word, NULL, 10);
}

static void write_file(arguments given)
{
    FILE *file = fopen(given.words[0], "w");
    CHECK(!file || fprintf(file, "%s\n", given.words[1]) < 0 || fclose(file));
}

static void await_file(arguments given)
{
    while (access(given.words[0], F_OK) != 0)
        usleep(1000);
}

static void push_registered(arguments given)
{
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    domain = nvtxDomainCreateA(given.words[0]);
    event.message.registered = nvtxDomainRegisterStringA(domain, given.words[1]);
    nvtxDomainRangePushEx(domain, &event);
}

static void join_threads(void)
{
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
}

static void fork_and_exit(void)
{
    pid_t child = fork();
    if (child == 0)
        exit(0);
    CHECK(waitpid(child, NULL, 0) != child);
}

JOB_STEP(sleep_ms, usleep((useconds_t)given.numbers[0] * 1000))
JOB_STEP(send_signal, kill(getpid(), (int)given.numbers[0]))
JOB_STEP(leave, _exit((int)given.numbers[0]))
JOB_STEP(join, join_threads())
JOB_STEP(spawn, fork_and_exit())
JOB_STEP(fail_to_load, CHECK(dlopen("/no/such/library.so", RTLD_NOW) != NULL))
JOB_STEP(expect_load_error, CHECK(dlerror() == NULL))
JOB_STEP(push, nvtxRangePushA(given.words[0]))
JOB_STEP(push_wide, nvtxRangePushW(L"w\u00efde \u2603 \U0001f600"))
JOB_STEP(pop, nvtxRangePop())
JOB_STEP(pop_registered, nvtxDomainRangePop(domain))
JOB_STEP(start_range, started_range = nvtxRangeStartA(given.words[0]))
JOB_STEP(end_range, nvtxRangeEnd(started_range))

/* Also: `[ STEP... ]`, `repeat N STEP`, `on RANK STEP`, `unless RANK STEP` and `thread STEP`. */
static const step host_steps[] = {
    {"sleep", 1, sleep_ms, NULL},
    {"signal", 1, send_signal, NULL},
    {"_exit", 1, leave, NULL},
    {"join", 0, join, NULL},
    {"fork", 0, spawn, NULL},
    {"write", 2, write_file, NULL},
    {"await", 1, await_file, NULL},
    {"fail-to-load", 0, fail_to_load, NULL},
    {"expect-load-error", 0, expect_load_error, NULL},
    {"push", 1, push, NULL},
    {"push-wide", 0, push_wide, NULL},
    {"pop", 0, pop, NULL},
    {"push-in", 2, push_registered, NULL},
    {"pop-in", 0, pop_registered, NULL},
    {"range-start", 1, start_range, NULL},
    {"range-end", 0, end_range, NULL},
    {0},
};

static const step *step_named(const char *name)
{
    const step *const lists[] = {host_steps, cuda_steps, nccl_steps};
    for (int i = 0; i < 3; i++)
        for (const step *each = lists[i]; each->name; each++)
            if (strcmp(each->name, name) == 0)
                return each;
    job_fail(name, 1);
}

static char **run_step(char **words, bool really);

static void *run_in_thread(void *words)
{
    return run_step(words, true);
}

static char **run_listed_step(char **words, bool really)
{
    const step *found = step_named(*words++);
    arguments given = {.words = words};
    for (int i = 0; i < found->argument_count; i++) {
        CHECK(!*words);
        given.numbers[i] = number_of(*words++);
    }
    if (really)
        found->run(given);
    if (found->after)
        words = run_step(words, really);
    if (found->after && really)
        found->after();
    return words;
}

/* Runs or skips one step, and returns the words after it. */
static char **run_step(char **words, bool really)
{
    if (!*words)
        job_fail("the end of the steps", 1);
    if (strcmp(*words, "[") == 0) {
        for (words++; !*words || strcmp(*words, "]") != 0;)
            words = run_step(words, really);
        return words + 1;
    }
    if (strcmp(*words, "thread") == 0) {
        if (really)
            CHECK(pthread_create(&threads[thread_count++], NULL, run_in_thread, words + 1));
        return run_step(words + 1, false);
    }
    long times;
    if (words[1] && strcmp(*words, "repeat") == 0)
        times = number_of(words[1]);
    else if (words[1] && (strcmp(*words, "on") == 0 || strcmp(*words, "unless") == 0))
        times = (number_of(words[1]) == job_rank) == (**words == 'o');
    else
        return run_listed_step(words, really);
    for (long i = 0; really && i < times; i++)
        run_step(words + 2, true);
    return run_step(words + 2, false);
}

static int variable(const char *own, const char *hydra, const char *open_mpi, int otherwise)
{
    const char *text = getenv(own) ? getenv(own) : getenv(getenv(hydra) ? hydra : open_mpi);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

/* An argument may hold many words. */
int main(int count, char **argument)
{
    static char *words[1024];
    size_t word_count = 0;
    for (int i = 1; i < count; i++)
        for (char *word = strtok(argument[i], " \n"); word; word = strtok(NULL, " \n")) {
            CHECK(word_count == 1022);
            words[word_count++] = word;
        }
    job_rank = variable("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", 0);
    job_size = variable("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", 1);
    for (char **next = words; *next;)
        next = run_step(next, true);
    join_threads();
    job_leave_peers();
    return 0;
}
