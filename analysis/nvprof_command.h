/* gpuwrap-report under nvprof's flags: what they ask for, and where the tables go. */
#ifndef GW_ANALYSIS_NVPROF_COMMAND_H
#define GW_ANALYSIS_NVPROF_COMMAND_H

#include "analysis/analysis.h"
#include "base/options.h"

/* clang-format off */
#define GW_NVPROF_OPTIONS(X) \
    X(SUMMARY, "print-summary", 's', .heading = "nvprof's tables, for each rank in turn", \
      .help = "the GPU and API summaries; the default with any option below") \
    X(GPU_SUMMARY, "print-gpu-summary", .help = "only that of kernels, copies and memsets") \
    X(API_SUMMARY, "print-api-summary", .help = "only that of CUDA calls") \
    X(PER_GPU, "print-summary-per-gpu", .help = "a summary for each GPU") \
    X(GPU_TRACE, "print-gpu-trace", .help = "each kernel, copy and memset") \
    X(API_TRACE, "print-api-trace", .help = "each CUDA call that was recorded") \
    X(METRICS, "print-metrics", .help = "what --metrics measured; the default if it was given") \
    X(CSV, "csv", .help = "print them as CSV") \
    X(UNIT, "normalized-time-unit", 'u', "UNIT", .help = "s, ms, us, ns, col (one for each column) or auto") \
    X(DEMANGLING, "demangling", 0, "on|off", .help = "off: kernels' names as the compiler made them") \
    X(ANNOTATE_MPI, "annotate-mpi", 0, "MPI", .help = "unless off, summarise MPI calls as ranges") \
    X(LOG_FILE, "log-file", 0, "FILE", .help = "as -o, with gpuwrap's patterns; %1 is stdout and %2 stderr") \
    X(QUIET, "quiet", .help = "print no table, unless to a file") \
    X(IMPORT, "import-profile", 'i', "RUN", .help = "the same as an operand") \
    /* From the wrapper of a process that is ending: a file to add to, - for stdout or empty. */ \
    X(FOR_PARENT, "for-parent", 0, .value = "FILE")
/* clang-format on */

/* For the end of gpuwrap-report's table of options. */
#define GW_NVPROF_OPTION(constant, ...) {.name = __VA_ARGS__},

/* In both, `first` is the place of the first of those options in that table. */
bool gw_nvprof_is_asked(const gw_arguments *arguments, size_t first);

/* `output` and `attempt` are the values of -o and --attempt, or NULL. */
gw_status gw_nvprof_obey(const gw_arguments *arguments, size_t first, const gw_selection *selection,
                         const char *output, const char *attempt);

#endif
