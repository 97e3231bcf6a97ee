/* gpuwrap: sets up the environment, and then becomes the program. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/vector.h"
#include "job/job.h"
#include "launcher/check.h"
#include "launcher/devices.h"
#include "launcher/folder.h"
#include "launcher/force.h"
#include "launcher/hooks.h"
#include "launcher/log_file.h"
#include "launcher/metrics.h"
#include "launcher/nvprof.h"
#include "launcher/program.h"
#include "launcher/system.h"

/* As env(1) has them. */
enum {
    STATUS_OUR_FAILURE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

static const char about[] =
    "Run PROGRAM and record its CUDA, NCCL and MPI work. Put it after the launcher:\n"
    "  mpiexec -n 8 gpuwrap ./app\n"
    "A small run then prints which rank makes the others wait. For any run,\n"
    "gpuwrap-report DIR gives the full report.";

static const char footer[] =
    "Each variable in brackets does what its option does; the option wins.\n"
    "The exit status is PROGRAM's own, or 125 if gpuwrap fails, 126 if PROGRAM cannot\n"
    "be run, and 127 if it is not found.";

static gw_status export_options(const gw_arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        const gw_argument *given = &arguments->given[i];
        const gw_option *option = &arguments->command->options[given->option];
        if (!*given->value)
            return gw_fail_usage("--%s was given an empty value", option->name);
        if (gw_nvprof_is_timeout(arguments, given))
            gw_export("GPUWRAP_TIMEOUT", given->value);
        else if (option->variable)
            gw_export(option->variable, given->value);
    }
    return gw_metrics_join_options(arguments);
}

/* Turns the options into variables. Sets `program` to the rest, or to NULL if nothing is to be
 * done. */
static gw_status read_command_line(int argc, char **argv, char ***program, gw_nvprof *nvprof)
{
    GW_VEC(gw_option) options = {0};
    while (gw_settings_option(options.count))
        gw_push(&options, *gw_settings_option(options.count));
    for (size_t i = 0; gw_nvprof_option(i); i++)
        gw_push(&options, *gw_nvprof_option(i));
    gw_command command = {.name = "gpuwrap",
                          .usage = "[OPTION]... PROGRAM [ARGUMENT]...",
                          .about = about,
                          .footer = footer,
                          .options = options.items,
                          .option_count = options.count,
                          .runs_program = true};
    gw_arguments arguments;
    gw_status status = gw_options_parse(&command, argc, argv, &arguments);
    if (status == GW_OK) {
        *program = arguments.answered ? NULL : arguments.operands;
        status = export_options(&arguments);
        if (status == GW_OK && *program)
            status = gw_nvprof_read(&arguments, nvprof);
        gw_options_free(&arguments);
    }
    free(options.items);
    return status;
}

static gw_status choose_devices(const gw_settings *settings, const gw_job *job)
{
    if (!settings->devices && !settings->trace_devices)
        return GW_OK;
    gw_inventory inventory;
    gw_inventory_take(&inventory);
    gw_device_choice visible = {0};
    gw_status status = gw_devices_apply(settings, job, &inventory, &visible);
    free(visible.items);
    gw_inventory_free(&inventory);
    return status;
}

/* Touches the output folder last, so that a mistake elsewhere leaves it as it was. */
static gw_status set_up(const gw_settings *settings, const gw_job *job)
{
    char *library = gw_hooks_find_library();
    if (!library)
        return GW_FAILED;
    gw_hooks_install(settings, library);
    free(library);

    gw_folder folder;
    gw_log_file log;
    if (choose_devices(settings, job) != GW_OK || gw_job_hand_down(job) != GW_OK ||
        gw_folder_choose(settings, job, &folder) != GW_OK ||
        gw_log_file_choose(settings, job, &folder, &log) != GW_OK ||
        gw_folder_create(&folder) != GW_OK || gw_log_file_empty(&log) != GW_OK)
        return GW_FAILED;
    if (settings->force && folder.is_final)
        gw_force_clear(folder.path, job);
    else if (settings->force && job->rank == 0)
        gw_log("--force deletes nothing: the folders' names are not known until the ranks start");
    /* A gpuwrap further down must not delete what this run has recorded by then. */
    gw_export("GPUWRAP_FORCE", NULL);

    char pid[24];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    gw_export(GW_PID_VARIABLE, pid);
    return GW_OK;
}

static int report_own_failure(void)
{
    gw_log("%s", gw_error_message());
    return STATUS_OUR_FAILURE;
}

static int report_cannot_run(const char *name)
{
    int error = errno;
    if (error == ENOENT && !strchr(name, '/') && access(name, X_OK) == 0)
        gw_log("cannot run %s: it is not on the PATH; did you mean ./%s?", name, name);
    else
        gw_log("cannot run %s: %s", name, strerror(error));
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

/* Returns only on failure. */
static int run(const gw_settings *settings, const gw_job *job, char **program)
{
    if (!program[0]) {
        gw_log(
            "no program to run: gpuwrap [OPTION]... PROGRAM [ARGUMENT]...; see `gpuwrap --help`");
        return STATUS_OUR_FAILURE;
    }
    char *path = gw_program_find(program[0]);
    if (!path)
        return report_cannot_run(program[0]);
    char *obstacle = job->rank == 0 ? gw_program_obstacle(path, program) : NULL;
    if (obstacle)
        gw_log("%s", obstacle);
    free(obstacle);
    free(path);

    if (set_up(settings, job) != GW_OK)
        return report_own_failure();
    execvp(program[0], program);
    return report_cannot_run(program[0]);
}

int main(int argc, char **argv)
{
    char **program = NULL;
    gw_nvprof nvprof = {0};
    if (read_command_line(argc, argv, &program, &nvprof) != GW_OK)
        return report_own_failure();
    if (!program)
        return 0;

    gw_settings settings;
    int status;
    if (gw_settings_read(&settings) != GW_OK || gw_metrics_check(&settings) != GW_OK) {
        status = report_own_failure();
    } else if (settings.query_metrics) {
        status = gw_metrics_query(&settings) == GW_OK ? 0 : report_own_failure();
    } else {
        gw_job job;
        gw_job_find(&settings, &job);
        gw_nvprof_apply(&nvprof, &settings, &job);
        if (settings.check)
            status = gw_check(&settings, &job, program) ? 0 : STATUS_OUR_FAILURE;
        else
            status = run(&settings, &job, program);
    }
    gw_settings_free(&settings);
    gw_nvprof_free(&nvprof);
    return status;
}
