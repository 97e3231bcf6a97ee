/* nvprof's tables, for one process after another. Each is computed from the run file in memory that
 * grows with the number of names, and not with that of events. */
#ifndef GW_ANALYSIS_REPORT_NVPROF_TABLES_H
#define GW_ANALYSIS_REPORT_NVPROF_TABLES_H

#include "analysis/load/input.h"
#include "analysis/report/nvprof/sheet.h"

typedef struct {
    bool gpu_summary, api_summary, per_gpu, gpu_trace, api_trace, metrics;
    bool mpi_as_ranges;
    bool is_mangled;
    gw_sheet_style style;
    const char *command; /* of the process that is ending; NULL for a run of the past */
} gw_nvprof_request;

gw_status gw_nvprof_print(FILE *out, gw_run *run, const gw_selection *selection,
                          const gw_nvprof_request *request);

/* What the parts of this folder are given. */
typedef struct {
    FILE *out;
    const gw_nvprof_request *request;
    const gw_input *input;
    gw_map symbols;  /* from a kernel's name to its mangled one; empty unless those are wanted */
    gw_map families; /* from a numbered name that is one of many to a text for them all */
    size_t rank;
    int64_t process;
    char mark[32]; /* as in ==1234==, before each line that is no table's */
} gw_nvprof_page;

gw_status gw_nvprof_print_summary(const gw_nvprof_page *page);
gw_status gw_nvprof_print_ranges(const gw_nvprof_page *page);
gw_status gw_nvprof_print_trace(const gw_nvprof_page *page);
gw_status gw_nvprof_print_metrics(const gw_nvprof_page *page);

/* Prints a line: the mark, `before`, users' text and `after`. */
void gw_nvprof_say(const gw_nvprof_page *page, const char *before, const char *text,
                   const char *after);

const char *gw_nvprof_text(const gw_nvprof_page *page, int64_t number, const char *otherwise);

/* Mangled, if that is asked for. */
const char *gw_nvprof_kernel_name(const gw_nvprof_page *page, int64_t name);

/* A GPU as in "NVIDIA H100 (0)", to be freed. */
char *gw_nvprof_device_name(const gw_nvprof_page *page, int64_t device);

#endif
