/* gpuwrap-merge's command line. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "base/log.h"
#include "base/options.h"
#include "base/units.h"
#include "job/settings.h"
#include "job/turn.h"
#include "merge/merge.h"
#include "merge/progress.h"
#include "team/team.h"

enum {
    OUTPUT,
    ATTEMPT,
    MPI,
    VERDICT,
    QUIET,
    MOST_RECORDS,
};

static const gw_option options[] = {
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "FILE",
                .help = "where to write; by default run.h5 beside the first trace"},
    [ATTEMPT] = {.name = "attempt",
                 .value = "N",
                 .help =
                     "which start of the job to merge: its number, from 1, or the name of one of "
                     "its traces; by default the newest"},
    [MPI] = {.name = "mpi", .help = "share the work among the processes that mpiexec starts"},
    [VERDICT] = {.name = "verdict", .help = "print the verdict, on stderr"},
    [QUIET] = {.name = "quiet",
               .letter = 'q',
               .help = "print no progress and no warnings; the file keeps the warnings"},
    /* From the wrapper, which says itself what to do about a larger run. */
    [MOST_RECORDS] = {.name = "most-records", .value = "N"},
};

static const gw_command command = {
    .name = "gpuwrap-merge",
    .usage = "[OPTION]... DIR|FILE...",
    .about =
        "Merge a job's traces, gpuwrap's own, PyTorch profiler JSON or SQLite exports of\n"
        "Nsight Systems, into one HDF5 file with aligned clocks and the analysis inside. They\n"
        "may be compressed or in archives, and are never changed.\n",
    .footer = "Exit status: 0, also with warnings; 1 on failure; 2 on wrong usage.\n",
    .options = options,
    .option_count = GW_COUNT_OF(options),
};

static char *default_output(const char *operand)
{
    struct stat about;
    if (stat(operand, &about) == 0 && S_ISDIR(about.st_mode))
        return gw_format("%s%srun.h5", operand, operand[strlen(operand) - 1] == '/' ? "" : "/");
    const char *slash = strrchr(operand, '/');
    return gw_format("%.*srun.h5", slash ? (int)(slash + 1 - operand) : 0, operand);
}

static void carry_path(void *path, gw_parcel *parcel, int member)
{
    (void)member;
    gw_carry_text(parcel, path);
}

/* Gives the other members the run to read. Unless all can, the leader goes on alone. */
static gw_status share_run(gw_run **run)
{
    if (gw_team_size() == 1)
        return GW_OK;
    char *path = NULL;
    gw_status status = gw_team_leads() ? gw_run_suspend(*run, &path) : GW_OK;
    gw_team_announce(carry_path, (void *)&path);
    if (!gw_team_leads())
        status = path ? gw_run_open(path, run) : GW_FAILED;
    free(path);
    if (gw_team_agree(status) != GW_OK) {
        gw_team_leave();
        return !gw_team_leads() ? GW_FAILED : status == GW_OK ? gw_run_resume(*run) : status;
    }
    return gw_team_agree(gw_team_leads() ? gw_run_resume(*run) : GW_OK);
}

static gw_status merge_and_analyse(const gw_merge_request *request, bool show_verdict)
{
    gw_run *run = NULL;
    char *verdict = NULL;
    gw_status status = gw_team_agree(gw_merge_traces(request, &run));
    if (status == GW_OK)
        status = share_run(&run);
    if (status == GW_OK)
        gw_progress_step("analysing", 0);
    if (status == GW_OK)
        status = gw_analysis_store(run, &verdict);
    if (status != GW_OK || !gw_team_leads()) {
        gw_progress_clear();
        gw_run_close(run);
        free(verdict);
        return status;
    }
    status = gw_run_commit(run);
    gw_progress_clear();
    if (status == GW_OK && !request->quiet)
        gw_log("wrote %s", request->output);
    if (status == GW_OK && show_verdict && verdict) {
        for (size_t length = strlen(verdict); length && verdict[length - 1] == '\n';)
            verdict[--length] = '\0';
        gw_turn turn = gw_turn_take();
        fprintf(stderr, "gpuwrap: %s\n", verdict); /* with metrics, too long for gw_log() */
        gw_turn_end(&turn, STDERR_FILENO);
    }
    free(verdict);
    return status;
}

static gw_status read_request(const gw_arguments *arguments, gw_merge_request *request)
{
    *request = (gw_merge_request){.operands = arguments->operands,
                                  .operand_count = arguments->operand_count,
                                  .output = gw_options_value(arguments, OUTPUT),
                                  .quiet = gw_options_is_on(arguments, QUIET)};
    if (!request->operand_count)
        return gw_fail_usage("name a folder of traces, or the traces; see gpuwrap-merge --help");
    if (gw_merge_parse_attempt(gw_options_value(arguments, ATTEMPT), request) != GW_OK)
        return GW_USAGE;
    const char *most = gw_options_value(arguments, MOST_RECORDS);
    if (most && gw_parse_count(most, 1, INT64_MAX, &request->most_records) != GW_OK)
        return gw_fail_usage("--most-records: %s", gw_error_message());
    return request->output && !*request->output ? gw_fail_usage("-o needs a file name") : GW_OK;
}

static gw_status run_command(const gw_arguments *arguments)
{
    if (gw_options_is_on(arguments, MPI) && gw_team_join() != GW_OK)
        return GW_FAILED;
    /* Command lines can differ, as when each node's shell expands a pattern. */
    gw_merge_request request;
    if (gw_team_agree(read_request(arguments, &request)) != GW_OK)
        return GW_USAGE;

    char *output =
        request.output ? gw_copy_text(request.output) : default_output(arguments->operands[0]);
    request.output = output;
    if (!request.quiet && gw_team_leads())
        gw_progress_enable();
    gw_status status = merge_and_analyse(&request, gw_options_is_on(arguments, VERDICT));
    free(output);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then an error like a full disk */
    gw_arguments arguments;
    gw_status status = gw_options_parse(&command, argc, argv, &arguments);
    if (status == GW_OK) {
        if (!arguments.answered)
            status = run_command(&arguments);
        gw_options_free(&arguments);
    }
    /* The leader's status is the job's. Another's would have it killed before it has cleaned up. */
    if (!gw_team_leads())
        status = GW_OK;
    bool is_too_large = status != GW_OK && !*gw_error_message();
    if (status != GW_OK && !is_too_large)
        gw_log("%s", gw_error_message());
    gw_team_leave();
    return is_too_large ? GW_TOO_LARGE_STATUS : (int)status;
}
