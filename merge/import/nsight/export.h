/* What the readers of an export's tables share. Rows are in no order, and those of all processes
 * are mixed, so each table is read once and its rows are dealt out. Failures are kept by the
 * database.
 */
#ifndef GW_MERGE_IMPORT_NSIGHT_EXPORT_H
#define GW_MERGE_IMPORT_NSIGHT_EXPORT_H

#include "merge/import/builder.h"
#include "merge/import/nsight/database.h"

enum {
    GW_NSIGHT_MAX_GPUS = 32 /* that run NCCL in one process */
};

/* What becomes one rank. */
typedef struct {
    gw_builder *builder;
    gw_map texts; /* from the export's ids to the builder's numbers */
} gw_nsight_rank;

/* NCCL's own NVTX range around one of its functions. Numbers that its payload lacks are GW_NULL. */
typedef struct {
    gw_extent time;
    int64_t thread;
    enum {
        GW_NCCL_OPERATION,
        GW_NCCL_GROUP_START,
        GW_NCCL_GROUP_END,
        GW_NCCL_CREATION,
        GW_NCCL_OTHER,
    } role;
    int64_t kind;
    int64_t communicator, bytes, peer;
    int64_t size, member, device;
} gw_nccl_call;

typedef struct {
    int64_t id; /* its threads' global ids, less their last 24 bits */
    int64_t mpi_rank;
    int64_t first_device, first_gpu; /* the latter as the host counts them */
    bool has_kernels;
    int64_t nccl_devices[GW_NSIGHT_MAX_GPUS]; /* ascending */
    size_t nccl_device_count;

    gw_nsight_rank ranks[GW_NSIGHT_MAX_GPUS]; /* one for each of those, or just one; or none */
    size_t rank_count;
    /* If there are several: */
    gw_map correlations; /* to the rank that the call launched work for */
    gw_map threads;      /* to a bit for each rank that it launched work for */

    GW_VEC(gw_nccl_call) nccl_calls;
} gw_nsight_process;

typedef struct {
    gw_database *database;
    int64_t base; /* when the session began */
    gw_strings strings;
    gw_map string_numbers; /* by id */
    GW_VEC(gw_nsight_process) processes;
    gw_map process_numbers;     /* by id */
    GW_VEC(gw_device_row) gpus; /* by the host's ids, with texts in `strings` */
    gw_map gpu_ids;             /* by pid and device */
} gw_nsight_export;

/* The text of an id in StringIds, or NULL. */
const char *gw_nsight_string(const gw_nsight_export *in, int64_t id);

/* By the global id of a process or thread. NULL if it is no rank. */
gw_nsight_process *gw_nsight_process_of(const gw_nsight_export *in, int64_t global_id);

static inline int64_t gw_nsight_pid(const gw_nsight_process *process)
{
    return process->id & 0xffffff;
}

static inline int64_t gw_nsight_thread(int64_t global_id)
{
    return global_id & 0xffffff;
}

/* The rank that a GPU's work belongs to. */
size_t gw_nsight_rank_of_device(const gw_nsight_process *process, int64_t device);

/* Whether a thread's waits and ranges belong to that rank. */
bool gw_nsight_thread_serves(const gw_nsight_process *process, int64_t thread, size_t rank);

/* gw_builder_time() of a row's stamps, as wall-clock time. */
gw_extent gw_nsight_time(const gw_nsight_export *in, gw_builder *builder, int64_t start,
                         int64_t end);

/* gw_builder_text(), which keeps a failure. */
int64_t gw_nsight_text(const gw_nsight_export *in, gw_builder *builder, const char *text);

/* From host.c. CUDA_VISIBLE_DEVICES makes each process count the host's GPUs in its own way, and
 * gw_nsight_gpu_of() gives the host's id for a process's device. */
void gw_nsight_read_gpus(gw_nsight_export *in);
int64_t gw_nsight_gpu_of(const gw_nsight_export *in, const gw_nsight_process *process,
                         int64_t device);
void gw_nsight_add_devices(const gw_nsight_export *in, const gw_nsight_process *process,
                           gw_builder *builder);

/* Gives the captures their host, and a lone process the rank that its launcher gave it. */
void gw_nsight_read_host(gw_nsight_export *in, const gw_import_source *source);

/* The readers of events, in the order in which they run. */
void gw_nsight_read_gpu_work(gw_nsight_export *in);   /* gpu.c: kernels, copies and CUDA calls */
void gw_nsight_read_ranges(gw_nsight_export *in);     /* nvtx.c: ranges, and `nccl_calls` */
void gw_nsight_read_mpi(gw_nsight_export *in);        /* mpi.c */
void gw_nsight_link_nccl(gw_nsight_process *process); /* nccl.c, after gw_builder_end_events() */

#endif
