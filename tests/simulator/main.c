#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/parallel.h"
#include "tests/simulator/simulator.h"

#define FAULT_WORDS(constant, name, cause, reason) {name, cause, reason},
static const struct {
    const char *name, *cause, *reason;
} faults[] = {SIM_FAULTS(FAULT_WORDS)};

static int64_t time_of(const sim_options *options, sim_variant variant)
{
    sim_job job = sim_job_build(options, variant);
    int64_t time = sim_run(&job);
    sim_job_free(&job);
    return time;
}

static gw_status write_rank(void *job, size_t rank)
{
    return sim_write_rank(job, (int64_t)rank);
}

static gw_status write_traces(sim_job *job)
{
    const char *folder = job->options->folder;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return gw_fail("cannot create %s: %s", folder, strerror(errno));
    return gw_parallel_try((size_t)job->options->ranks, write_rank, job);
}

static void print_word(const char *key, const char *word)
{
    if (word)
        printf("  \"%s\": \"%s\",\n", key, word);
    else
        printf("  \"%s\": null,\n", key);
}

static void print_culprits(const sim_job *job)
{
    const sim_options *options = job->options;
    const char *separator = "";
    printf("  \"culprits\": [");
    for (int64_t rank = 0; rank < options->ranks && faults[options->fault].cause; rank++) {
        int64_t step = 1;
        while (step < options->steps && !sim_is_struck(job, rank, step))
            step++;
        if (step < options->steps) {
            printf("%s%lld", separator, (long long)job->numbers[rank]);
            separator = ", ";
        }
    }
    printf("],\n");
}

static void print_hosts(const sim_job *job)
{
    const sim_options *options = job->options;
    int64_t lowest = 0, middle = job->end / 2;
    while (job->numbers[lowest] != 0)
        lowest++;
    int64_t reference = sim_clock_reading(options, sim_host_of(options, lowest), middle);
    printf("  \"hosts\": [");
    for (int64_t rank = 0; rank < options->ranks;) {
        int64_t host = sim_host_of(options, rank), first = rank;
        printf("%s\n    {\"name\": \"node%03lld\", \"offset_ns\": %lld, \"ranks\": [",
               host ? "," : "", (long long)host,
               (long long)(reference - sim_clock_reading(options, host, middle)));
        for (; rank < options->ranks && sim_host_of(options, rank) == host; rank++)
            printf("%s%lld", rank > first ? ", " : "", (long long)job->numbers[rank]);
        printf("]}");
    }
    printf("\n  ]\n");
}

static void print_truth(const sim_job *job, int64_t steady)
{
    const sim_options *options = job->options;
    int64_t sound = options->fault == FAULT_NONE ? steady : time_of(options, (sim_variant){0});
    int64_t unhindered =
        time_of(options, (sim_variant){.faulty = true, .free_communication = true});
    printf("{\n");
    print_word("pattern", options->pattern->name);
    print_word("fault", faults[options->fault].name);
    print_word("cause", faults[options->fault].cause);
    print_word("reason", faults[options->fault].reason);
    print_culprits(job);
    printf("  \"steady_ns\": %lld,\n  \"without_fault_ns\": %lld,\n  \"free_communication_ns\": "
           "%lld,\n",
           (long long)steady, (long long)sound, (long long)unhindered);
    printf("  \"speedup\": %.6f,\n  \"communication_speedup\": %.6f,\n",
           (double)steady / (double)sound, (double)steady / (double)unhindered);
    printf("  \"shared_speedup\": %.6f,\n",
           (double)steady / (double)time_of(options, (sim_variant){.shared = true}));
    print_hosts(job);
    printf("}\n");
}

static gw_status simulate(const sim_options *options)
{
    sim_job job = sim_job_build(options, (sim_variant){.faulty = true});
    int64_t steady = sim_run(&job);
    gw_status status = options->folder ? write_traces(&job) : GW_OK;
    if (status == GW_OK)
        print_truth(&job, steady);
    sim_job_free(&job);
    if (status == GW_OK && fflush(stdout) != 0)
        return gw_fail("cannot print the truth: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv)
{
    sim_options options = {0};
    bool answered = false;
    gw_status status = sim_options_parse(argc, argv, &options, &answered);
    if (status == GW_OK && !answered)
        status = simulate(&options);
    if (status != GW_OK)
        gw_log("%s", gw_error_message());
    return (int)status;
}
