#include "wrapper/core/identity.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/rank_list.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"

enum {
    MAX_CORES = 4096,
    MAX_NUMA_NODES = 64,
};

/* Whole names only: a pattern such as NCCL_* would take in whatever a site keeps under it. */
static const char *const recorded_variables[] = {
    "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_DEVICE_ORDER",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_MODULE_LOADING",
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
    "CUDA_VISIBLE_DEVICES",
    "MPICH_GPU_SUPPORT_ENABLED",
    "NCCL_ALGO",
    "NCCL_BUFFSIZE",
    "NCCL_COLLNET_ENABLE",
    "NCCL_CROSS_NIC",
    "NCCL_CTA_POLICY",
    "NCCL_CUMEM_ENABLE",
    "NCCL_DEBUG",
    "NCCL_IB_ADAPTIVE_ROUTING",
    "NCCL_IB_DISABLE",
    "NCCL_IB_GID_INDEX",
    "NCCL_IB_HCA",
    "NCCL_IB_PCI_RELAXED_ORDERING",
    "NCCL_IB_QPS_PER_CONNECTION",
    "NCCL_IB_SL",
    "NCCL_IB_SPLIT_DATA_ON_QPS",
    "NCCL_IB_TC",
    "NCCL_IB_TIMEOUT",
    "NCCL_LAUNCH_MODE",
    "NCCL_MAX_CTAS",
    "NCCL_MAX_NCHANNELS",
    "NCCL_MIN_CTAS",
    "NCCL_MIN_NCHANNELS",
    "NCCL_MNNVL_ENABLE",
    "NCCL_NET",
    "NCCL_NET_GDR_LEVEL",
    "NCCL_NET_GDR_READ",
    "NCCL_NET_PLUGIN",
    "NCCL_NSOCKS_PERTHREAD",
    "NCCL_NTHREADS",
    "NCCL_NVLS_ENABLE",
    "NCCL_P2P_DISABLE",
    "NCCL_P2P_LEVEL",
    "NCCL_P2P_NET_CHUNKSIZE",
    "NCCL_PROTO",
    "NCCL_PXN_DISABLE",
    "NCCL_SHM_DISABLE",
    "NCCL_SOCKET_IFNAME",
    "NCCL_SOCKET_NTHREADS",
    "NCCL_TUNER_PLUGIN",
    "OMP_NUM_THREADS",
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "UCX_NET_DEVICES",
    "UCX_TLS",
};

int64_t gw_wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * GW_SECOND + now.tv_nsec;
}

static gw_status find_folder(gw_identity *identity)
{
    const gw_settings *settings = gw_recorder_settings();
    identity->selected = gw_settings_record_rank(settings, identity->job.rank);
    char folder[PATH_MAX], here[PATH_MAX] = "";
    gw_status status = gw_settings_folder(settings, identity->job.key, folder, sizeof folder);
    if (status != GW_OK)
        return status;
    /* The program may change its working folder later. */
    bool is_relative = folder[0] != '/' && getcwd(here, sizeof here);
    if (snprintf(identity->folder, sizeof identity->folder, "%s%s%s", is_relative ? here : "",
                 is_relative ? "/" : "", folder) >= (int)sizeof identity->folder)
        return gw_fail("the output folder's name is too long; choose another with -o");
    return GW_OK;
}

gw_status gw_identity_find(gw_identity *identity)
{
    *identity = (gw_identity){.pid = getpid(), .started = gw_now(), .wall = gw_wall_clock()};
    gethostname(identity->host, sizeof identity->host - 1);
    gw_job_find(gw_recorder_settings(), &identity->job);
    return find_folder(identity);
}

gw_status gw_identity_correct(gw_identity *identity, int64_t rank, int64_t size)
{
    gw_job_correct(gw_recorder_settings(), &identity->job, rank, size);
    return find_folder(identity);
}

int64_t gw_identity_first_rank(void)
{
    const char *list = gw_recorder_settings()->ranks;
    int64_t lowest = list ? INT64_MAX : 0;
    for (int64_t first, last; list && gw_rank_list_next(&list, &first, &last);)
        lowest = gw_min(lowest, first);
    return lowest;
}

int64_t gw_identity_rank_count(const gw_identity *identity)
{
    const gw_settings *settings = gw_recorder_settings();
    if (!settings->ranks || identity->job.size == GW_NULL)
        return identity->job.size;
    int64_t count = 0;
    for (int64_t rank = 0; rank < identity->job.size; rank++)
        count += gw_settings_record_rank(settings, rank);
    return count;
}

static int64_t kernel_now(void)
{
    struct timespec now;
    if (syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now) != 0)
        return gw_now();
    return now.tv_sec * GW_SECOND + now.tv_nsec;
}

/* A preloaded library, such as libfaketime, may give this process a clock of its own. */
static bool clock_is_replaced(void)
{
    const int64_t slack = 1000;
    int64_t before = kernel_now(), now = gw_now(), after = kernel_now();
    return now < before - slack || now > after + slack;
}

/* A kernel's boot id, and what tells its time namespaces apart. Their numbers would not do: the
 * kernel reuses them, and namespaces with equal offsets have the same clock. */
static int64_t clock_name(const gw_identity *identity)
{
    char boot[64], offsets[128], name[256];
    gw_file_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    gw_file_text("/proc/self/timens_offsets", offsets, sizeof offsets);
    char *rest = offsets + strcspn(offsets, " ");
    long long seconds = strtoll(rest, &rest, 10), nanoseconds = strtoll(rest, NULL, 10);
    int length = snprintf(name, sizeof name, "%s", *boot ? boot : identity->host);
    if (clock_is_replaced())
        snprintf(name + length, sizeof name - (size_t)length, " pid %d", (int)getpid());
    else if (seconds || nanoseconds)
        snprintf(name + length, sizeof name - (size_t)length, "%+lld.%09lld", seconds, nanoseconds);
    return gw_record_text(name);
}

static int64_t list_text(const int64_t *numbers, size_t count)
{
    char *list = count ? gw_rank_list_fold(numbers, count) : NULL;
    int64_t number = gw_record_text(list);
    free(list);
    return number;
}

static bool node_has_one_of(int64_t node, const int64_t *cores, size_t count)
{
    char path[64], list[1024];
    snprintf(path, sizeof path, "/sys/devices/system/node/node%" PRId64 "/cpulist", node);
    gw_file_text(path, list, sizeof list);
    for (size_t i = 0; *list && i < count; i++)
        if (gw_rank_list_has(list, cores[i]))
            return true;
    return false;
}

static void describe_binding(gw_process_row *row)
{
    cpu_set_t allowed[MAX_CORES / CPU_SETSIZE];
    int64_t *cores = malloc(MAX_CORES * sizeof *cores), nodes[MAX_NUMA_NODES];
    size_t core_count = 0, node_count = 0;
    if (cores && sched_getaffinity(0, sizeof allowed, allowed) == 0)
        for (size_t core = 0; core < MAX_CORES; core++)
            if (CPU_ISSET_S(core, sizeof allowed, allowed))
                cores[core_count++] = (int64_t)core;
    for (int64_t node = 0; node < MAX_NUMA_NODES; node++)
        if (node_has_one_of(node, cores, core_count))
            nodes[node_count++] = node;
    row->cores = list_text(cores, core_count);
    row->numa_nodes = list_text(nodes, node_count);
    free(cores);
}

void gw_identity_record(const gw_identity *identity)
{
    const gw_job *job = &identity->job;
    gw_process_row *row = gw_record_begin(GW_PROCESSES);
    if (!row)
        return;
    row->rank = job->rank;
    row->started = identity->started;
    row->wall = identity->wall;
    row->origin = GW_ORIGIN_GPUWRAP;
    row->size = job->size;
    row->local_rank = job->local_rank;
    row->pid = identity->pid;
    row->host = gw_record_text(identity->host);
    row->clock_name = clock_name(identity);
    row->job = gw_record_text(job->key);
    row->attempt = gw_record_text(*job->attempt ? job->attempt : NULL);
    row->launcher = gw_record_text(job->launcher);
    row->program = gw_record_text(program_invocation_short_name);
    describe_binding(row);
    gw_record_commit();
}

void gw_identity_record_settings(void)
{
    for (size_t i = 0; i < GW_COUNT_OF(recorded_variables); i++) {
        const char *value = getenv(recorded_variables[i]);
        if (value)
            gw_record_setting(recorded_variables[i], value);
    }
}
