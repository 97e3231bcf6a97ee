/* What to record, and where. The launcher turns each option into its GPUWRAP_ variable, and every
 * recording process reads those alone. */
#ifndef GW_JOB_SETTINGS_H
#define GW_JOB_SETTINGS_H

#include "base/number.h"
#include "base/options.h"

/* The launcher saves here what NCCL_PROFILER_PLUGIN named, for the wrapper to chain. */
#define GW_NCCL_PLUGIN_VARIABLE "GPUWRAP_NCCL_PLUGIN"

/* The launcher's pid, which is then the program's. */
#define GW_PID_VARIABLE "GPUWRAP_PID"

/* The launcher's word on nvprof's tables: gpuwrap-report's options for them, with spaces between,
 * or GW_SUMMARY_IF_ALONE. */
#define GW_TABLES_VARIABLE "GPUWRAP_TABLES"
#define GW_SUMMARY_IF_ALONE "summary-if-alone"

/* The log file that the launcher has emptied for this run. */
#define GW_FRESH_LOG_VARIABLE "GPUWRAP_FRESH_LOG"

/* The output folder, if the launcher made it. */
#define GW_NEW_FOLDER_VARIABLE "GPUWRAP_NEW_FOLDER"

enum {
    GW_API_RUNTIME = 1 << 0,
    GW_API_DRIVER = 1 << 1,
};

enum {
    GW_TRACE_CUDA = 1 << 0, /* kernels, copies and memsets */
    GW_TRACE_API = 1 << 1,  /* the CUDA calls that launch or synchronise */
    GW_TRACE_NCCL = 1 << 2,
    GW_TRACE_MPI = 1 << 3,
    GW_TRACE_NVTX = 1 << 4,
    GW_TRACE_STACKS = 1 << 5,
    GW_TRACE_PORTS = 1 << 6,
    GW_TRACE_ALL = (1 << 7) - 1,
};

#define GW_LIBRARY_FILE "libgpuwrap.so"
#define GW_NCCL_HOOK_VARIABLE "NCCL_PROFILER_PLUGIN"

/* How gpuwrap-merge tells the library that a run has more than its --most-records. */
#define GW_TOO_LARGE_STATUS 3

/* Ordinals from 0, both included. `first` is GW_NULL if unset, `last` INT64_MAX if left open. */
typedef struct {
    int64_t first, last;
} gw_ordinals;

/* What is not set is NULL, GW_NULL or false. Times are nanoseconds. It owns its texts. */
typedef struct {
    char *output; /* a pattern: see job/pattern.h */
    char *run_id;
    bool force, no_merge, quiet, check;

    char *devices; /* for the launcher */
    char *trace_devices;
    char *ranks;
    unsigned trace; /* GW_TRACE_ bits; all by default */
    bool all_graph_nodes;

    /* Windows. `delay` and `duration` go with any of the other six, which exclude each other. */
    int64_t delay;           /* from the first use of CUDA, NCCL or MPI */
    int64_t duration;        /* from when recording first comes on */
    bool profile_from_start; /* true by default; if false, off until cudaProfilerStart() */
    char *nvtx_range;        /* on only while a range of this name is open */
    int64_t signal;          /* off at first; each such signal switches it */
    gw_ordinals collectives; /* on for these collectives of the job-wide communicator */
    double sample;           /* the share of the run to record; 0 if unset */
    bool watch;              /* a summary all along, and short windows */

    int64_t max_size; /* bytes of trace for each process */
    int64_t keep_last;
    int64_t hang_timeout;

    int64_t timeout;     /* from the start of CUDA */
    unsigned every_call; /* GW_API_ bits: not only the calls that launch or synchronise */
    char *log_file;      /* a pattern like `output`, or %1 or %2 for stdout and stderr */

    char *metrics; /* see gpu/metrics.h */
    char *kernels; /* see gpu/kernel_filter.h */
    char *chip;
    bool query_metrics, system_profiling, unified_memory_profiling;

    char *rank_from; /* see job/job.h */
    char *cupti;
    char *nccl_plugin; /* the user's own, as NCCL_PROFILER_PLUGIN would name it */
} gw_settings;

/* The options of gpuwrap: the one at `index`, or NULL after the last. Each has a variable. */
const gw_option *gw_settings_option(size_t index);

/* Reads the variables; an empty one is unset. A wrong value gives GW_USAGE and a message that names
 * it, but leaves `settings` usable, with the default in its place. */
gw_status gw_settings_read(gw_settings *settings);

void gw_settings_free(gw_settings *settings);

/* The word in --trace for a GW_TRACE_ bit. */
const char *gw_settings_trace_name(unsigned bit);

/* The output folder of this process: `output` filled in, or else gpuwrap-JOB_KEY. The launcher has
 * made it absolute. It may not exist yet. */
gw_status gw_settings_folder(const gw_settings *settings, const char *job_key, char *folder,
                             size_t size);

static inline bool gw_settings_measure_gpus(const gw_settings *settings)
{
    return settings->metrics || settings->system_profiling || settings->unified_memory_profiling;
}

/* Whether windows come and go by themselves, with most of the run between them. */
static inline bool gw_settings_have_rare_windows(const gw_settings *settings)
{
    return settings->sample > 0 || settings->watch;
}

bool gw_settings_record_rank(const gw_settings *settings, int64_t rank);

/* `device` is CUDA's number for a GPU in this process, and `uuid` its UUID as text, with or without
 * "GPU-" or "MIG-". The launcher turns numbers into UUIDs where it can. */
bool gw_settings_record_device(const gw_settings *settings, int64_t device, const char *uuid);

#endif
