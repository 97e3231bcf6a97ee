#include "job/settings.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/rank_list.h"
#include "base/units.h"
#include "gpu/metrics.h"
#include "gpu/uuid.h"
#include "job/pattern.h"

/* Each reader sets a member of gw_settings, or leaves it alone and fails. */
typedef gw_status reader(const char *text, void *member);

static gw_status read_text(const char *text, void *member)
{
    *(char **)member = strdup(text);
    return *(char **)member ? GW_OK : gw_fail("out of memory");
}

static gw_status read_switch(const char *text, void *member)
{
    return gw_parse_switch(text, member);
}

static gw_status read_duration(const char *text, void *member)
{
    return gw_parse_duration(text, member);
}

static gw_status set_positive(int64_t value, void *member)
{
    if (value == 0)
        return gw_fail_usage("it must be more than 0");
    *(int64_t *)member = value;
    return GW_OK;
}

static gw_status read_period(const char *text, void *member)
{
    int64_t value;
    return gw_parse_duration(text, &value) == GW_OK ? set_positive(value, member) : GW_USAGE;
}

static gw_status read_size(const char *text, void *member)
{
    int64_t value;
    return gw_parse_size(text, &value) == GW_OK ? set_positive(value, member) : GW_USAGE;
}

static gw_status read_share(const char *text, void *member)
{
    double share;
    if (gw_parse_percentage(text, &share) != GW_OK)
        return GW_USAGE;
    if (share <= 0 || share > 1)
        return gw_fail_usage("it must be more than 0%% and at most 100%%");
    *(double *)member = share;
    return GW_OK;
}

static gw_status read_ranks(const char *text, void *member)
{
    return gw_rank_list_check(text) == GW_OK ? read_text(text, member) : GW_USAGE;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

static const struct {
    const char *name;
    unsigned bits;
} parts[] = {{"cuda", GW_TRACE_CUDA},     {"gpu", GW_TRACE_CUDA},    {"api", GW_TRACE_API},
             {"nccl", GW_TRACE_NCCL},     {"mpi", GW_TRACE_MPI},     {"nvtx", GW_TRACE_NVTX},
             {"stacks", GW_TRACE_STACKS}, {"ports", GW_TRACE_PORTS}, {"all", GW_TRACE_ALL}};

const char *gw_settings_trace_name(unsigned bit)
{
    for (size_t i = 0; i < GW_COUNT_OF(parts); i++)
        if (parts[i].bits == bit)
            return parts[i].name;
    return NULL;
}

static gw_status read_trace(const char *text, void *member)
{
    unsigned bits = 0;
    do {
        size_t length = strcspn(text, ","), i = 0;
        while (i < GW_COUNT_OF(parts) && !is_word(text, length, parts[i].name))
            i++;
        if (i == GW_COUNT_OF(parts))
            return gw_fail_usage("'%.*s' is none of cuda, api, nccl, mpi, nvtx, stacks and ports",
                                 (int)length, text);
        bits |= parts[i].bits;
        text += length;
    } while (*text++);
    *(unsigned *)member = bits;
    return GW_OK;
}

static gw_status read_apis(const char *text, void *member)
{
    static const char *const names[] = {
        "none", [GW_API_RUNTIME] = "runtime", [GW_API_DRIVER] = "driver",
        [GW_API_RUNTIME | GW_API_DRIVER] = "all"};
    for (unsigned bits = 0; bits < GW_COUNT_OF(names); bits++) {
        if (strcasecmp(text, names[bits]) == 0) {
            *(unsigned *)member = bits;
            return GW_OK;
        }
    }
    return gw_fail_usage("'%s' is not none, runtime, driver or all", text);
}

static gw_status read_graph_nodes(const char *text, void *member)
{
    bool all = strcasecmp(text, "all") == 0;
    if (!all && strcasecmp(text, "sample") != 0)
        return gw_fail_usage("'%s' is not sample or all", text);
    *(bool *)member = all;
    return GW_OK;
}

/* Only signals that have no other job to do. */
static gw_status read_signal(const char *text, void *member)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    int64_t number = GW_NULL;
    if (strcasecmp(name, "USR1") == 0)
        number = SIGUSR1;
    else if (strcasecmp(name, "USR2") == 0)
        number = SIGUSR2;
    else
        gw_parse_count(text, 1, SIGRTMAX, &number);
    if (number != SIGUSR1 && number != SIGUSR2 && number < SIGRTMIN)
        return gw_fail_usage("'%s' is not USR1, USR2 or a real-time signal (%d to %d)", text,
                             SIGRTMIN, SIGRTMAX);
    *(int64_t *)member = number;
    return GW_OK;
}

static gw_status read_ordinals(const char *text, void *member)
{
    const char *at = text;
    gw_ordinals ordinals = {gw_scan_count(&at), GW_NULL};
    if (*at == '-')
        ordinals.last = *++at ? gw_scan_count(&at) : INT64_MAX;
    if (*at || ordinals.first < 0 || ordinals.last < ordinals.first)
        return gw_fail_usage("'%s' is not a range such as 100-199, or 100- for no end", text);
    *(gw_ordinals *)member = ordinals;
    return GW_OK;
}

static gw_status read_migrations(const char *text, void *member)
{
    return read_switch(strcmp(text, "per-process-device") == 0 ? "on" : text, member);
}

typedef struct {
    reader *read;
    size_t offset;
    gw_option option;
} setting;

#define SETTING(member, read, ...)           \
    {                                        \
        read, offsetof(gw_settings, member), \
        {                                    \
            __VA_ARGS__                      \
        }                                    \
    }

/* clang-format off */
static const setting table[] = {
    SETTING(output, read_text, "output", 'o', "DIR", "GPUWRAP_OUTPUT", .heading = "Output",
            .alias = "export-profile",
            .help = "folder for the traces, with %p (pid), %h (host), %q{VAR} and %% filled in; by "
                    "default gpuwrap-<job key>"),
    SETTING(run_id, read_text, "run-id", 0, "NAME", "GPUWRAP_RUN_ID",
            .help = "the job key, in place of the launcher's"),
    SETTING(force, read_switch, "force", 'f', NULL, "GPUWRAP_FORCE", .alias = "force-overwrite",
            .help = "delete what earlier runs recorded in the folder"),
    SETTING(no_merge, read_switch, "no-merge", 0, NULL, "GPUWRAP_NO_MERGE",
            .help = "do not merge and report when a small run ends"),
    SETTING(quiet, read_switch, "quiet", 'q', NULL, "GPUWRAP_QUIET",
            .help = "print only warnings and errors"),

    SETTING(devices, read_text, "devices", 0, "GPUS", "GPUWRAP_DEVICES", .heading = "GPUs",
            .help = "the GPUs that the rank sees: auto (its share), nearest (to its cores), a list "
                    "such as 0,2, or a list for each local rank such as 0:1:2,3"),
    SETTING(trace_devices, read_text, "trace-devices", 0, "LIST", "GPUWRAP_TRACE_DEVICES",
            .help = "record only these GPUs, and hide none"),

    SETTING(ranks, read_ranks, "ranks", 0, "LIST", "GPUWRAP_RANKS", .heading = "What to record",
            .help = "only these ranks, as in 0-3,8"),
    SETTING(trace, read_trace, "trace", 't', "LIST", "GPUWRAP_TRACE",
            .help = "only these of cuda, api, nccl, mpi, nvtx, stacks and ports"),
    SETTING(all_graph_nodes, read_graph_nodes, "graph-nodes", 0, "sample|all", "GPUWRAP_GRAPH_NODES",
            .help = "all: trace each node of each CUDA graph replay, even where that is slow"),

    SETTING(delay, read_duration, "delay", 0, "TIME", "GPUWRAP_DELAY", .heading = "When to record",
            .help = "start this long after the first use of CUDA, NCCL or MPI, as in 30s"),
    SETTING(duration, read_period, "duration", 0, "TIME", "GPUWRAP_DURATION",
            .help = "stop after this long; the program runs on"),
    SETTING(profile_from_start, read_switch, "profile-from-start", 0, "on|off",
            "GPUWRAP_PROFILE_FROM_START",
            .help = "off: only between cudaProfilerStart and cudaProfilerStop"),
    SETTING(nvtx_range, read_text, "nvtx-range", 0, "NAME", "GPUWRAP_NVTX_RANGE",
            .help = "only while an NVTX range of this name is open"),
    SETTING(signal, read_signal, "signal", 0, "SIGNAL", "GPUWRAP_SIGNAL",
            .help = "start at this signal (USR1, USR2 or a real-time one), stop at the next, and so on"),
    SETTING(collectives, read_ordinals, "collectives", 0, "FROM-TO", "GPUWRAP_COLLECTIVES",
            .help = "only during these collectives of the job-wide communicator, counted from 0"),
    SETTING(sample, read_share, "sample", 0, "SHARE", "GPUWRAP_SAMPLE",
            .help = "only this share of the run, as in 5%, in windows that all ranks agree on"),
    SETTING(watch, read_switch, "watch", 0, NULL, "GPUWRAP_WATCH",
            .help = "follow the job's pace, and record only when it changes, or now and then"),

    SETTING(max_size, read_size, "max-size", 0, "SIZE", "GPUWRAP_MAX_SIZE", .heading = "Long runs",
            .help = "stop recording a process when its trace has this size, as in 500M"),
    SETTING(keep_last, read_period, "keep-last", 0, "TIME", "GPUWRAP_KEEP_LAST",
            .help = "keep only the newest part of the trace, as in 10m"),
    SETTING(hang_timeout, read_period, "hang-timeout", 0, "TIME", "GPUWRAP_HANG_TIMEOUT",
            .help = "a rank that is stuck this long says where; the job is never killed"),

    SETTING(metrics, gw_metric_names_set, "metrics", 'm', "LIST", "GPUWRAP_METRICS",
            .heading = "Measuring the GPU",
            .help = "replay kernels to measure these metrics, or the groups memory, occupancy or all"),
    SETTING(metrics, gw_metric_names_add_analysis, "analysis-metrics", 0, NULL,
            "GPUWRAP_ANALYSIS_METRICS", .help = "and the group analysis: memory, occupancy and branches"),
    SETTING(metrics, gw_metric_names_refuse_events, "events", 'e', "LIST", "GPUWRAP_EVENTS",
            .help = NULL),
    SETTING(kernels, read_text, "kernels", 0, "NAME[:LAUNCHES]", "GPUWRAP_KERNELS",
            .help = "measure only kernels that fit this regular expression, and these launches of "
                    "each, as in 1,10-12 or all; by default the first three"),
    SETTING(query_metrics, read_switch, "query-metrics", 0, NULL, "GPUWRAP_QUERY_METRICS",
            .help = "run nothing; list the metrics, or check those of --metrics"),
    SETTING(chip, read_text, "chip", 0, "NAME", "GPUWRAP_CHIP",
            .help = "for --query-metrics without a GPU, as in GH100"),
    SETTING(system_profiling, read_switch, "system-profiling", 0, "on|off", "GPUWRAP_SYSTEM_PROFILING",
            .help = "record the GPUs' power, clocks, temperature and throttling"),
    SETTING(unified_memory_profiling, read_migrations, "unified-memory-profiling", 0, "on|off",
            "GPUWRAP_UNIFIED_MEMORY_PROFILING", .help = "record migrations and faults of managed memory"),

    SETTING(check, read_switch, "check", 0, NULL, "GPUWRAP_CHECK", .heading = "Set-up",
            .help = "run nothing; print what was found, and how to mend what is missing"),
    SETTING(rank_from, read_text, "rank-from", 0, "VAR", "GPUWRAP_RANK_FROM",
            .help = "take the rank from this variable; up to three more, after commas, give the "
                    "size, the local rank and the local size"),
    SETTING(cupti, read_text, "cupti", 0, "FILE", "GPUWRAP_CUPTI",
            .help = "the libcupti.so to use, or its folder"),
    SETTING(nccl_plugin, read_text, "nccl-plugin", 0, "FILE", GW_NCCL_PLUGIN_VARIABLE,
            .help = "an NCCL profiler plugin to run beside ours; by default NCCL_PROFILER_PLUGIN"),

    SETTING(timeout, read_period, "timeout", 0, "TIME", "GPUWRAP_TIMEOUT", .heading = "As in nvprof",
            .help = "end the program this long after CUDA starts; the trace is kept"),
    SETTING(every_call, read_apis, "profile-api-trace", 0, "APIS", "GPUWRAP_PROFILE_API_TRACE",
            .help = "record every CUDA call of the runtime, the driver or all; or none"),
    SETTING(log_file, read_text, "log-file", 0, "FILE", "GPUWRAP_LOG_FILE",
            .help = "print the tables there, not on stderr; with patterns as for -o, or %1 for stdout"),
};

static const gw_settings defaults = {
    .trace = GW_TRACE_ALL, .delay = GW_NULL, .duration = GW_NULL, .profile_from_start = true,
    .signal = GW_NULL, .collectives = {GW_NULL, GW_NULL},
    .max_size = GW_NULL, .keep_last = GW_NULL, .hang_timeout = GW_NULL, .timeout = GW_NULL,
};
/* clang-format on */

const gw_option *gw_settings_option(size_t index)
{
    return index < GW_COUNT_OF(table) ? &table[index].option : NULL;
}

gw_status gw_settings_read(gw_settings *settings)
{
    gw_status status = GW_OK;
    *settings = defaults;
    for (const setting *each = table; each < table + GW_COUNT_OF(table); each++) {
        const char *text = getenv(each->option.variable);
        if (text && *text && each->read(text, (char *)settings + each->offset) != GW_OK)
            status = gw_fail_usage("--%s (%s): %s", each->option.name, each->option.variable,
                                   gw_error_message());
    }
    int triggers = !settings->profile_from_start + (settings->nvtx_range != NULL) +
                   (settings->signal != GW_NULL) + (settings->collectives.first != GW_NULL) +
                   (settings->sample > 0) + settings->watch;
    if (status == GW_OK && triggers > 1)
        return gw_fail_usage("choose one of --profile-from-start off, --nvtx-range, --signal, "
                             "--collectives, --sample and --watch");
    return status;
}

void gw_settings_free(gw_settings *settings)
{
    for (const setting *each = table; each < table + GW_COUNT_OF(table); each++)
        if (each->read == read_text || each->read == read_ranks)
            free(*(char **)((char *)settings + each->offset));
    free(settings->metrics);
    *settings = defaults;
}

gw_status gw_settings_folder(const gw_settings *settings, const char *job_key, char *folder,
                             size_t size)
{
    if (settings->output)
        return gw_pattern_fill(settings->output, folder, size);
    if ((size_t)snprintf(folder, size, "gpuwrap-%s", job_key) >= size)
        return gw_fail_usage("the output folder's name is too long");
    return GW_OK;
}

bool gw_settings_record_rank(const gw_settings *settings, int64_t rank)
{
    return !settings->ranks || gw_rank_list_has(settings->ranks, rank);
}

bool gw_settings_record_device(const gw_settings *settings, int64_t device, const char *uuid)
{
    const char *at = settings->trace_devices;
    while (at && *at) {
        size_t length = strcspn(at, ",");
        const char *run = at;
        int64_t first, last;
        if (gw_uuid_prefix(at)
                ? uuid && gw_uuid_begins_with(uuid, at, length)
                : gw_rank_list_next(&run, &first, &last) && first <= device && device <= last)
            return true;
        at += length + (at[length] == ',');
    }
    return !at;
}
