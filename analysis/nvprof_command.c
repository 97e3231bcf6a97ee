#include "analysis/nvprof_command.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "analysis/report/compare/likeness.h"
#include "analysis/report/nvprof/tables.h"
#include "analysis/report/output.h"
#include "analysis/source.h"
#include "base/log.h"
#include "base/units.h"
#include "job/pattern.h"
#include "job/settings.h"
#include "job/turn.h"

#define OPTION_CONSTANT(constant, ...) constant,
enum {
    GW_NVPROF_OPTIONS(OPTION_CONSTANT)
};

typedef struct {
    gw_report report; /* first, as the renderer is given only this */
    gw_nvprof_request tables;
    bool is_default; /* no table was named */
    const gw_arguments *arguments;
    size_t first;
    GW_VEC(char *) inputs;
    int descriptor; /* of the output, if that is no file's name */
    char path[PATH_MAX];
} request;

bool gw_nvprof_is_asked(const gw_arguments *arguments, size_t first)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].option >= first)
            return true;
    return false;
}

static const char *value_of(const request *r, size_t option)
{
    return gw_options_value(r->arguments, r->first + option);
}

static gw_status parse_unit(const char *name, gw_time_unit *unit)
{
    static const char *const names[] = {"ns", "us", "ms", "s", "col", "auto"};
    for (*unit = GW_UNIT_NS; *unit <= GW_UNIT_BY_VALUE; ++*unit)
        if (strcmp(name ? name : "auto", names[*unit]) == 0)
            return GW_OK;
    return gw_fail_usage("-u: '%s' is not s, ms, us, ns, col or auto", name);
}

static gw_status parse_tables(request *r)
{
    bool is_chosen = value_of(r, SUMMARY), demangles = true;
    for (size_t option = GPU_SUMMARY; option <= METRICS; option++)
        is_chosen |= value_of(r, option) != NULL;
    bool summary = value_of(r, SUMMARY) || !is_chosen;
    r->is_default = !is_chosen;
    const char *mpi = value_of(r, ANNOTATE_MPI);
    if (value_of(r, DEMANGLING) && gw_parse_switch(value_of(r, DEMANGLING), &demangles) != GW_OK)
        return gw_fail_usage("--demangling: %s", gw_error_message());
    r->tables = (gw_nvprof_request){.gpu_summary = summary || value_of(r, GPU_SUMMARY),
                                    .api_summary = summary || value_of(r, API_SUMMARY),
                                    .per_gpu = value_of(r, PER_GPU),
                                    .gpu_trace = value_of(r, GPU_TRACE),
                                    .api_trace = value_of(r, API_TRACE),
                                    .metrics = value_of(r, METRICS),
                                    .mpi_as_ranges = mpi && strcmp(mpi, "off") != 0,
                                    .is_mangled = !demangles,
                                    .style.csv = value_of(r, CSV)};
    return parse_unit(value_of(r, UNIT), &r->tables.style.unit);
}

static gw_status parse_inputs(request *r)
{
    for (const char *path;
         (path = gw_options_nth(r->arguments, r->first + IMPORT, r->inputs.count));)
        gw_push(&r->inputs, (char *)path);
    for (size_t i = 0; i < r->arguments->operand_count; i++)
        gw_push(&r->inputs, r->arguments->operands[i]);
    return r->inputs.count ? GW_OK : gw_fail_usage("name a run.h5 or a folder of traces");
}

static gw_status parse_output(request *r, const char *output)
{
    const char *log = output ? NULL : value_of(r, LOG_FILE);
    r->descriptor = log && strcmp(log, "%2") == 0 ? STDERR_FILENO : STDOUT_FILENO;
    if (log && r->descriptor == STDOUT_FILENO && strcmp(log, "%1") != 0) {
        if (gw_pattern_fill(log, r->path, sizeof r->path) != GW_OK)
            return gw_fail_usage("--log-file: %s", gw_error_message());
        output = r->path;
    }
    r->report.output = output && strcmp(output, "-") != 0 ? output : NULL;
    GW_EACH (input, &r->inputs)
        if (gw_is_same_file(r->report.output, *input))
            return gw_fail_usage("%s would overwrite the input; choose another name", output);
    return GW_OK;
}

static gw_status render(FILE *out, const gw_report *report)
{
    return gw_nvprof_print(out, report->run, &report->selection,
                           &((const request *)report)->tables);
}

/* A table of ordinary size goes out in one write, so that no other line gets into it. */
static gw_status write_to(const request *r, int descriptor, const char *name)
{
    static char buffer[1 << 20];
    FILE *out = descriptor < 0 ? NULL : fdopen(dup(descriptor), "w");
    if (out)
        setvbuf(out, buffer, _IOFBF, sizeof buffer);
    gw_status status = out ? render(out, &r->report) : GW_OK;
    bool has_failed = !out || ferror(out);
    if ((out && fclose(out) != 0) || has_failed)
        return gw_fail("cannot write the tables to %s: %s; gpuwrap -i prints them from the traces",
                       name, strerror(errno));
    return status;
}

/* The trace has the program's name alone. */
static char *command_of_parent(void)
{
    char *path = gw_format("/proc/%d/cmdline", (int)getppid()), text[4096];
    FILE *file = fopen(path, "r");
    size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    if (file)
        fclose(file);
    free(path);
    text[size] = '\0';
    for (size_t i = 0; i + 1 < size; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    return gw_copy_text(size ? text : "unknown");
}

/* The launcher empties the log file, unless its name was not known by then. */
static int open_log(const char *path)
{
    const char *fresh = getenv(GW_FRESH_LOG_VARIABLE);
    int how = fresh && strcmp(fresh, path) == 0 ? O_APPEND : O_TRUNC;
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | how, 0666);
}

static gw_status write_for_parent(request *r)
{
    const char *path = value_of(r, FOR_PARENT);
    bool is_file = *path && strcmp(path, "-") != 0;
    int descriptor = *path ? STDOUT_FILENO : STDERR_FILENO;
    char *command = command_of_parent();
    r->tables.command = command;
    gw_turn turn = gw_turn_take();
    if (is_file)
        descriptor = open_log(path);
    gw_status status = write_to(r, descriptor, is_file ? path : "the program's output");
    if (is_file && descriptor >= 0)
        close(descriptor);
    gw_turn_end(&turn, is_file ? -1 : descriptor);
    free(command);
    return status;
}

static gw_status write_for_user(const request *r, const gw_results *results)
{
    gw_status status = GW_OK;
    if (r->report.output)
        status = gw_report_write(&r->report, render);
    else if (!value_of(r, QUIET))
        status = write_to(r, r->descriptor, r->descriptor == STDOUT_FILENO ? "stdout" : "stderr");
    for (size_t i = 0; status == GW_OK && i < gw_result_count(results, GW_R_WARNINGS); i++) {
        const gw_warning_result *warning = gw_result_row(results, GW_R_WARNINGS, i);
        if (warning->text)
            gw_log("%s", warning->text);
    }
    if (status == GW_OK && gw_result_count(results, GW_R_JOB) &&
        gw_job_of(results)->estimated_share > 0)
        gw_log("the times of most kernels in CUDA graphs are estimates; --graph-nodes all "
               "measures each");
    return status;
}

static gw_status report(request *r, const char *attempt)
{
    gw_source source;
    gw_status status =
        gw_source_open(&source, r->inputs.items, r->inputs.count,
                       &(gw_source_request){attempt, &r->report.selection, .only_events = true});
    if (status == GW_OK && !source.is_part)
        status = gw_source_read_results(&source, &GW_WHOLE_RUN); /* for the warnings */
    r->report.run = source.run;
    if (status == GW_OK && r->is_default && gw_run_rows(source.run, GW_METRICS).count) {
        r->tables.metrics = true;
        r->tables.gpu_summary = r->tables.api_summary = false;
    }
    if (status == GW_OK)
        status = value_of(r, FOR_PARENT) ? write_for_parent(r) : write_for_user(r, &source.results);
    gw_source_close(&source);
    return status;
}

gw_status gw_nvprof_obey(const gw_arguments *arguments, size_t first, const gw_selection *selection,
                         const char *output, const char *attempt)
{
    request r = {.arguments = arguments, .first = first, .report.selection = *selection};
    bool parsed =
        parse_tables(&r) == GW_OK && parse_inputs(&r) == GW_OK && parse_output(&r, output) == GW_OK;
    gw_status status = parsed ? report(&r, attempt) : GW_USAGE;
    free(r.inputs.items);
    return status;
}
