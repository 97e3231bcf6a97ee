#include "launcher/nvprof_flags.h"

#include "base/number.h"

/* clang-format off */
#define TABLE(name, letter, about) {{name, letter, .help = (about)}, GW_FLAG_TABLE, NULL, NULL}
#define ONLY(name, values, advice) {{name, .value = "VALUE"}, GW_FLAG_ACCEPTED, values, advice}
#define NEEDLESS(name, advice) {{name, .value = "VALUE"}, GW_FLAG_NEEDLESS, NULL, advice}
#define REFUSED(name, takes, advice) {{name, .value = (takes)}, GW_FLAG_REFUSED, NULL, advice}
#define OURS(flag, treatment) {{.name = (flag)}, treatment, NULL, NULL}

#define BUFFERS "gpuwrap sizes its buffers itself, and counts what it loses"
#define NAMES "gpuwrap names processes by rank and host, GPUs by model and streams by number"
#define CPU "gpuwrap samples no call stacks; use perf record or nsys profile --sample=cpu"
#define DEPENDENCIES "run gpuwrap-report --section critical-path on the traces"
#define DIRECTIVES "the kernels and copies of directives are in --print-gpu-summary and " \
                   "--print-gpu-trace; for the constructs, use nsys profile --trace=openacc,openmp"
#define SOURCE "gpuwrap measures whole kernels, with --metrics; for source lines use ncu --set full"
#define SAMPLING "counters are read for each kernel, with --metrics; to sample them over time " \
                 "use nsys profile --gpu-metrics-devices=all"

const gw_nvprof_flag gw_nvprof_flags[] = {
    TABLE("print-summary", 's', "print the GPU and API summaries when the process ends"),
    TABLE("print-gpu-summary", 0, "only that of kernels, copies and memsets"),
    TABLE("print-api-summary", 0, "only that of CUDA calls"),
    TABLE("print-summary-per-gpu", 0, "a summary for each GPU"),
    TABLE("print-gpu-trace", 0, "each kernel, copy and memset"),
    TABLE("print-api-trace", 0, "each CUDA call"),
    {{"csv", .help = "print the tables as CSV"}, GW_FLAG_LAYOUT, NULL, NULL},
    {{"normalized-time-unit", 'u', "UNIT", .help = "s, ms, us, ns, col (one for each column) or auto"},
     GW_FLAG_LAYOUT, "s|ms|us|ns|col|auto", NULL},
    {{"demangling", 0, "on|off", .help = "off: kernels' names as the compiler made them"},
     GW_FLAG_LAYOUT, "on|off", NULL},
    {{"import-profile", 'i', "DIR", .help = "run nothing; print the tables of these folders or run file"},
     GW_FLAG_IMPORT, NULL, NULL},
    {{"profile-child-processes", .help = "accepted: children are always recorded"},
     GW_FLAG_ACCEPTED, NULL, NULL},
    {{"annotate-mpi", 0, "MPI", .help = "openmpi or mpich: add MPI calls to the summary; off: do not record them"},
     GW_FLAG_ACCEPTED, "off|openmpi|mpich", NULL},

    ONLY("aggregate-mode", "on", "for each unit's share, give --metrics a name that ends in .min or "
         ".max, or use ncu --print-metric-instances values"),
    ONLY("concurrent-kernels", "on", "to run kernels one at a time, set CUDA_LAUNCH_BLOCKING=1"),
    ONLY("cpu-profiling", "off", CPU),
    ONLY("cpu-thread-tracing", "off", "for locks and threads, use nsys profile --trace=osrt"),
    ONLY("event-collection-mode", "kernel", SAMPLING),
    ONLY("kernel-latency-timestamps", "off", "the run file has each kernel's launch time in "
         "/kernels/launch; --print-gpu-trace with --print-api-trace shows both"),
    ONLY("openacc-profiling", "off", DIRECTIVES),
    ONLY("openmp-profiling", "off", DIRECTIVES),
    ONLY("replay-mode", "kernel", "--metrics replays kernels; to replay the whole program, use "
         "ncu --replay-mode application"),
    ONLY("skip-kernel-replay-save-restore", "off", "memory is always restored; to spend less time, "
         "measure fewer launches with --kernels"),
    ONLY("track-memory-allocations", "off", "--print-api-trace times each allocation; for their "
         "sizes, use nsys profile --cuda-memory-usage=true"),

    NEEDLESS("context-name", NAMES),
    NEEDLESS("process-name", NAMES),
    NEEDLESS("stream-name", NAMES),
    NEEDLESS("device-buffer-size", BUFFERS),
    NEEDLESS("device-cdp-buffer-size", BUFFERS),
    NEEDLESS("profiling-semaphore-pool-size", BUFFERS),

    REFUSED("continuous-sampling-interval", "MS", SAMPLING),
    REFUSED("cpu-profiling-explain-ccff", "FILE", CPU),
    REFUSED("cpu-profiling-frequency", "HZ", CPU),
    REFUSED("cpu-profiling-max-depth", "N", CPU),
    REFUSED("cpu-profiling-mode", "MODE", CPU),
    REFUSED("cpu-profiling-percentage-threshold", "N", CPU),
    REFUSED("cpu-profiling-scope", "SCOPE", CPU),
    REFUSED("cpu-profiling-show-ccff", "on|off", CPU),
    REFUSED("cpu-profiling-show-library", "on|off", CPU),
    REFUSED("cpu-profiling-thread-mode", "MODE", CPU),
    REFUSED("cpu-profiling-unwind-stack", "on|off", CPU),
    REFUSED("dependency-analysis", NULL, DEPENDENCIES),
    REFUSED("print-dependency-analysis-trace", NULL, DEPENDENCIES),
    REFUSED("openacc-summary-mode", "MODE", DIRECTIVES),
    REFUSED("print-openacc-constructs", NULL, DIRECTIVES),
    REFUSED("print-openacc-summary", NULL, DIRECTIVES),
    REFUSED("print-openacc-trace", NULL, DIRECTIVES),
    REFUSED("print-openmp-summary", NULL, DIRECTIVES),
    REFUSED("pc-sampling-period", "N", SOURCE),
    {{"source-level-analysis", 'a', .value = "NAMES"}, GW_FLAG_REFUSED, NULL, SOURCE},
    REFUSED("print-nvlink-topology", NULL, "use nvidia-smi topo -m and nvidia-smi nvlink -s"),
    REFUSED("print-pci-topology", NULL, "use nvidia-smi topo -mp"),
    REFUSED("profile-all-processes", NULL, "put gpuwrap before each program, or before the script "
            "that starts them"),
    REFUSED("query-events", NULL, "today's GPUs have no events; use --query-metrics"),

    OURS("devices", GW_FLAG_SHARED),
    OURS("force", GW_FLAG_SHARED),  /* --force-overwrite */
    OURS("output", GW_FLAG_SHARED), /* --export-profile */
    OURS("profile-from-start", GW_FLAG_SHARED),
    OURS("quiet", GW_FLAG_SHARED),
    OURS("trace", GW_FLAG_SHARED),
    OURS("log-file", GW_FLAG_SETTING),
    OURS("profile-api-trace", GW_FLAG_SETTING),
    OURS("timeout", GW_FLAG_SETTING),
    OURS("system-profiling", GW_FLAG_SHARED),
    OURS("unified-memory-profiling", GW_FLAG_SHARED),
    OURS("analysis-metrics", GW_FLAG_METRICS),
    OURS("events", GW_FLAG_METRICS),
    OURS("kernels", GW_FLAG_METRICS),
    OURS("metrics", GW_FLAG_METRICS),
    OURS("query-metrics", GW_FLAG_METRICS),
};
/* clang-format on */

const size_t gw_nvprof_flag_count = GW_COUNT_OF(gw_nvprof_flags);
