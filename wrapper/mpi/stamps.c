#include "wrapper/mpi/stamps.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    REACH_TICKS = 1 << 17,    /* 30 to 130 us */
    LONGEST_READING = 1 << 9, /* ticks; a longer one was interrupted */
    SHORTEST_BASE_NS = 10000000,
};

static atomic_bool counter_is_clock;

void gw_mpi_stamps_start(void)
{
    int saved = errno;
    char source[8] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (file) {
        counter_is_clock = fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0;
        fclose(file);
    }
    errno = saved;
}

/* A rate that differs from the one before is not used yet: the machine may have been suspended. */
static void measure_rate(gw_mpi_stamps *stamps)
{
    int64_t time = stamps->time - stamps->base_time;
    if (time < SHORTEST_BASE_NS)
        return;
    uint64_t ticks = stamps->ticks - stamps->base_ticks, before = stamps->measured;
    stamps->measured =
        ticks > (uint64_t)time / 16 ? (uint64_t)(0x1p32 * (double)time / (double)ticks) : 0;
    stamps->rate = stamps->measured - before + before / 1024 <= before / 512 ? stamps->measured : 0;
    stamps->base_ticks = stamps->ticks;
    stamps->base_time = stamps->time;
}

int64_t gw_mpi_stamps_read(gw_mpi_stamps *stamps)
{
    if (!counter_is_clock)
        return gw_now();
    uint64_t before = gw_ticks();
    int64_t now = gw_now();
    uint64_t length = gw_ticks() - before;
    stamps->reach = 0;
    if (length <= LONGEST_READING) {
        stamps->ticks = before + length / 2;
        stamps->time = now;
        measure_rate(stamps);
        stamps->reach = stamps->rate ? REACH_TICKS : 0;
    }
    return now;
}
