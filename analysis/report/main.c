/* gpuwrap-report: its command line. */
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/phrase.h"
#include "analysis/report/json.h"
#include "base/log.h"
#include "base/options.h"
#include "base/temporary.h"

enum {
    FORMAT
};

static const gw_option options[] = {
    [FORMAT] = {.name = "format", .value = "F", .help = "text or json"},
};

static const gw_command command = {
    .name = "gpuwrap-report",
    .usage = "[OPTION]... run.h5|DIR",
    .about = "Says which rank makes the others wait, why, and what fixing it would gain.\n",
    .options = options,
    .option_count = GW_COUNT_OF(options),
};

static gw_status merge(const char *traces, const char *output)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return gw_fail("cannot find gpuwrap-merge; run it yourself, and report on its run.h5");
    char *program = gw_format("%.*s/gpuwrap-merge", (int)(strrchr(self, '/') - self), self);
    const char *argv[] = {program, "--quiet", "-o", output, "--", traces, NULL};
    pid_t child;
    int status = 1;
    if (posix_spawn(&child, program, NULL, NULL, (char **)argv, environ) == 0)
        waitpid(child, &status, 0);
    free(program);
    free(self);
    return status == 0 ? GW_OK : gw_fail("%s: the traces could not be merged", traces);
}

static gw_status report(const char *path, const char *format)
{
    size_t length = strlen(path);
    bool merged = length > 3 && strcmp(path + length - 3, ".h5") == 0;
    const char *temporary = merged ? NULL : gw_temporary_beside("/tmp/run.h5");
    gw_run *run = NULL;
    gw_results results;
    gw_results_init(&results);
    gw_status status = merged ? GW_OK : merge(path, temporary);
    if (status == GW_OK)
        status = gw_run_open(merged ? path : temporary, &run);
    if (status == GW_OK)
        status = gw_results_load(&results, run);
    const gw_verdict_result *verdict = gw_result_row(&results, GW_R_VERDICT, 0);
    if (status == GW_OK && format && strcmp(format, "json") == 0)
        gw_json_print(stdout, &results);
    else if (status == GW_OK && verdict->text)
        gw_print_wrapped(stdout, verdict->text, "", "  ", GW_PAGE_WIDTH);
    gw_results_free(&results);
    gw_run_close(run);
    gw_temporary_release(temporary);
    return status;
}

int main(int argc, char **argv)
{
    gw_arguments arguments;
    gw_status status = gw_options_parse(&command, argc, argv, &arguments);
    if (status == GW_OK) {
        if (!arguments.answered)
            status = arguments.operand_count == 1
                         ? report(arguments.operands[0], gw_options_value(&arguments, FORMAT))
                         : gw_fail_usage("name one run file or folder of traces");
        gw_options_free(&arguments);
    }
    if (status != GW_OK)
        gw_log("%s", gw_error_message());
    return status;
}
