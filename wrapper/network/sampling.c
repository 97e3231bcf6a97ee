#include "wrapper/network/sampling.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/units.h"
#include "wrapper/core/identity.h"
#include "wrapper/core/lock_file.h"
#include "wrapper/core/recorder.h"
#include "wrapper/network/nvlink.h"
#include "wrapper/network/sysfs.h"

/* At every second heartbeat. */
#define PERIOD (400 * GW_MILLISECOND)
/* A longer reading is not made at the end, where the whole trace has under two seconds. */
#define QUICK_READING (200 * GW_MILLISECOND)

enum {
    MOST_HOST_PORTS = 64,
    MOST_GPUS = 32,
    /* Counters come from a card's firmware, or from the GPU's driver, and can be slow to read. The
     * pause is then this many times as long as the reading. */
    PAUSE_FACTOR = 200,
};

static struct {
    atomic_bool is_started;
    atomic_size_t gpu_count;
    char bus_ids[MOST_GPUS][32];

    /* The sampling thread's own. */
    gw_descriptor locks;
    uint64_t job;
    bool has_host, has_gpu[MOST_GPUS];
    gw_port ports[MOST_HOST_PORTS + MOST_GPUS];
    gw_port_reading last[MOST_HOST_PORTS + MOST_GPUS];
    size_t count, count_read; /* the first `count_read` have a last reading */
    int64_t next_time, cost, cost_before;
} sampling;

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return gw_hash_mix(hash, gw_hash_bytes(text, strlen(text)));
}

/* The lock passes to another process when this one ends. Where there is no file to lock, each
 * process reads for itself. */
static bool take_charge_of(const char *what)
{
    gw_identity identity;
    if (!sampling.job && gw_identity_find(&identity) == GW_OK) {
        sampling.job = hash_text(hash_text(hash_text(0, identity.host), identity.job.key),
                                 identity.job.attempt);
        (void)gw_lock_file_open(&sampling.locks, "ports");
    }
    return !gw_descriptor_is_ours(&sampling.locks) ||
           gw_lock_file_try(&sampling.locks, (off_t)(hash_text(sampling.job, what) >> 8));
}

static void find_ports(void)
{
    if (!sampling.has_host && (sampling.has_host = take_charge_of("host")))
        sampling.count +=
            gw_sysfs_find_ports("/sys/class", &sampling.ports[sampling.count], MOST_HOST_PORTS);
    for (size_t i = 0; i < sampling.gpu_count; i++)
        if (!sampling.has_gpu[i] && (sampling.has_gpu[i] = take_charge_of(sampling.bus_ids[i])))
            sampling.count +=
                gw_nvlink_find_port(sampling.bus_ids[i], &sampling.ports[sampling.count]);
}

static void write_row(const gw_port *port, const gw_port_reading *before,
                      const gw_port_reading *after)
{
    gw_port_row filled;
    gw_row_clear(GW_PORTS, &filled);
    filled.counter = gw_record_text(gw_port_compare(port, before, after, &filled));
    filled.name = gw_record_text(port->name);
    gw_port_row *row = gw_record_begin(GW_PORTS);
    if (!row)
        return;
    *row = filled;
    gw_record_commit();
}

static void sample(void)
{
    int64_t began = gw_now();
    for (size_t i = 0; i < sampling.count; i++) {
        gw_port_reading reading = gw_port_read(&sampling.ports[i], gw_now());
        if (i < sampling.count_read)
            write_row(&sampling.ports[i], &sampling.last[i], &reading);
        sampling.last[i] = reading;
    }
    sampling.count_read = sampling.count;
    /* The lesser of two, since one reading may only have lacked a core. */
    int64_t cost = gw_now() - began;
    sampling.cost = gw_min(cost, sampling.cost_before);
    sampling.cost_before = cost;
    sampling.next_time = began + gw_max(PERIOD, sampling.cost * PAUSE_FACTOR);
}

static void flush(bool last)
{
    bool is_on = gw_recorder_is_on(), is_due = gw_now() >= sampling.next_time;
    if (is_on && is_due && !last)
        find_ports();
    /* A window of recording, like the process, ends with one more reading. */
    if (last || !is_on ? sampling.count_read && sampling.cost < QUICK_READING : is_due)
        sample();
    if (!is_on)
        sampling.count_read = 0;
}

/* In the child of a fork, which has neither the thread nor the locks. */
static void forget(void)
{
    if (!sampling.is_started && !sampling.gpu_count)
        return;
    gw_descriptor_close(&sampling.locks);
    memset(&sampling, 0, sizeof sampling);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget);
}

void gw_network_start(void)
{
    static const gw_recorder_part part = {.flush = flush};
    if (gw_recorder_traces(GW_TRACE_PORTS) && !atomic_exchange(&sampling.is_started, true))
        gw_recorder_add_part(&part);
}

void gw_network_add_gpu(const char *bus_id)
{
    if (!*bus_id || sampling.gpu_count == MOST_GPUS)
        return;
    snprintf(sampling.bus_ids[sampling.gpu_count], sizeof *sampling.bus_ids, "%s", bus_id);
    sampling.gpu_count++;
}
