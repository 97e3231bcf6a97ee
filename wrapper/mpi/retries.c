#include "wrapper/mpi/retries.h"

#include <sys/resource.h>

#include "wrapper/core/recorder.h"
#include "wrapper/mpi/abi.h"

enum {
    LITTLE_WORK_NS = 2000000,
    FEWEST_POLLS = 4, /* that make a loop */
    DISTRUST = 4,
    SAMPLE_EVERY_NS = 1000000,
};

gw_mpi_usage gw_mpi_sample_usage(void)
{
    struct rusage usage = {0};
    struct timespec cpu = {0};
    getrusage(RUSAGE_THREAD, &usage);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return (gw_mpi_usage){gw_now(), cpu.tv_sec * INT64_C(1000000000) + cpu.tv_nsec, usage.ru_nvcsw,
                          usage.ru_nivcsw};
}

bool gw_mpi_was_idle(const gw_mpi_usage *before, int64_t left, int64_t gap, int64_t work)
{
    if (before->time == 0)
        return false;
    gw_mpi_usage now = gw_mpi_sample_usage();
    bool away = now.sleeps == before->sleeps ? now.preemptions > before->preemptions
                                             : gap <= GW_LONGEST_NAP_NS;
    return away && now.cpu - before->cpu < left - before->time + work;
}

static uint8_t *distrust_of(gw_mpi_retries *retries)
{
    return &retries->distrust[gw_mpi_handle_hash(retries->caller, GW_RETRY_SLOT_BITS)];
}

static bool is_little(gw_mpi_retries *retries, int64_t left, int64_t now)
{
    int64_t gap = now - left;
    if (gap <= LITTLE_WORK_NS || (left - retries->usage.time <= LITTLE_WORK_NS + SAMPLE_EVERY_NS &&
                                  gw_mpi_was_idle(&retries->usage, left, gap, LITTLE_WORK_NS)))
        return true;
    retries->interrupted += gap;
    return retries->interrupted * GW_INTERRUPT_SHARE <= now - retries->since;
}

void gw_mpi_retries_resume(gw_mpi_retries *retries, bool poll, const gw_mpi_usage *usage,
                           int64_t left, int64_t now)
{
    if (!poll && retries->polls - retries->found >= FEWEST_POLLS)
        *distrust_of(retries) = DISTRUST;
    if (usage->time > retries->usage.time)
        retries->usage = *usage;
    /* What makes rows, as the launch of a kernel does, is real work. */
    if (!poll || gw_record_count() != retries->rows || !is_little(retries, left, now))
        retries->polls = 0;
    else if (now - retries->usage.time >= SAMPLE_EVERY_NS)
        retries->usage = gw_mpi_sample_usage();
}

int64_t gw_mpi_retries_end(gw_mpi_retries *retries, int64_t start)
{
    uint8_t *distrust = distrust_of(retries);
    bool trusted = retries->polls >= FEWEST_POLLS && *distrust == 0;
    *distrust -= *distrust > 0;
    retries->found = retries->polls;
    retries->polls = 0;
    return trusted ? gw_max(0, start - retries->since) : 0;
}
