#include "wrapper/core/tables.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "job/pattern.h"
#include "wrapper/core/commands.h"
#include "wrapper/core/recorder.h"

#define REPORT "gpuwrap-report"
#define OTHERWISE "for the tables, run gpuwrap -i on the traces"

enum {
    MAX_SIZE_UNASKED = 64 << 20,
    MAX_OPTIONS = 32,
};

static _Atomic pid_t cuda_pid, prepared_pid;

static struct {
    gw_command_path program;
    char options[512];
    char log_file[PATH_MAX];
    gw_part_path traces[GW_MAX_PARTS];
    char *arguments[MAX_OPTIONS + GW_MAX_PARTS + 8];
    size_t count;
    bool is_unasked;
} report;

void gw_tables_see_cuda(void)
{
    cuda_pid = getpid();
}

static void add(char *argument)
{
    report.arguments[report.count++] = argument;
    report.arguments[report.count] = NULL;
}

/* An empty name is stderr. */
static void name_log_file(void)
{
    const char *log = gw_recorder_settings()->log_file;
    report.log_file[0] = '\0';
    if (!log || strcmp(log, "%2") == 0)
        return;
    if (strcmp(log, "%1") == 0) {
        strcpy(report.log_file, "-");
    } else if (gw_pattern_fill(log, report.log_file, sizeof report.log_file) != GW_OK) {
        gw_log("--log-file: %s; the tables follow here", gw_error_message());
        report.log_file[0] = '\0';
    }
}

void gw_tables_prepare(const gw_identity *identity, const gw_output *output)
{
    const char *options = getenv(GW_TABLES_VARIABLE);
    if (!options || !identity->selected || output->part_count == 0)
        return;
    bool is_unasked = strcmp(options, GW_SUMMARY_IF_ALONE) == 0;
    if (is_unasked && (identity->job.size != 1 || cuda_pid != getpid() ||
                       gw_output_size(output) >= MAX_SIZE_UNASKED))
        return;
    if (!gw_command_find(REPORT, report.program)) {
        if (!is_unasked)
            gw_log(REPORT " is not installed here; " OTHERWISE " where it is");
        return;
    }
    report.count = 0;
    report.is_unasked = is_unasked;
    add(report.program);
    snprintf(report.options, sizeof report.options, "%s", is_unasked ? "--print-summary" : options);
    for (char *rest = report.options; rest && report.count < MAX_OPTIONS;)
        add(strsep(&rest, " "));
    name_log_file();
    add("--for-parent");
    add(report.log_file);
    for (size_t part = 0; part < output->part_count; part++) {
        gw_output_path(output, part, report.traces[part]);
        add(report.traces[part]);
    }
    prepared_pid = getpid();
}

void gw_tables_print(void)
{
    if (atomic_exchange(&prepared_pid, 0) != getpid())
        return;
    bool shares_stdout = report.log_file[0] != '\0';
    if (!report.is_unasked)
        gw_command_run(report.arguments, shares_stdout, OTHERWISE);
    else if (!gw_command_try(report.arguments, shares_stdout, OTHERWISE))
        gw_log("the run is too large to sum up here; " OTHERWISE);
}
