#include "analysis/request.h"

#include <string.h>
#include <unistd.h>

#include "analysis/nvprof_command.h"
#include "analysis/policy.h"
#include "analysis/report/output.h"
#include "base/rank_list.h"
#include "base/units.h"

enum {
    FORMAT,
    OUTPUT,
    SECTION,
    TOP,
    SCHEMA,
    RANKS,
    FROM,
    TO,
    RANGE,
    ATTEMPT,
    STEP_AT,
    COLLECTIVE_KERNELS,
    BASELINE,
    COMPARE,
    SCALING,
    SAME_WORK,
    FAIL_IF,
    CULPRIT_HOSTS,
    FOLLOW,
    FOR,
    NVPROF /* the first of its options */
};

static const gw_option options[] = {
    [FORMAT] = {.name = "format",
                .value = "F",
                .help = "by default as the name after -o ends, else text; perfetto is chrome: "
                        "text, json, csv, html, chrome, perfetto, folded or prometheus"},
    [OUTPUT] = {.name = "output",
                .letter = 'o',
                .value = "FILE",
                .help = "write there, not to stdout"},
    [SECTION] =
        {.name = "section",
         .value = "NAME,...",
         .help =
             "the tables to show as text, or the one as CSV (all omits the last six): all, "
             "verdict, warnings, job, ledger, waiting, efficiency, ranks, culprits, stuck, absent, "
             "stacks, findings, kernels, operations, operation-kinds, mpi, mpi-sites, call-paths, "
             "communicators, pairs, links, ports, files, waits-for, steps, hiccups, "
             "critical-path, metrics, memory, sensors, migrations, clocks, settings, comparison, "
             "runs, changes, slowdowns, slowdown-changes, pace, "
             "bins, heat, moments, waits, where, rank-paths"},
    [TOP] = {.name = "top", .value = "N", .help = "show N rows of each table, in text and CSV"},
    [SCHEMA] = {.name = "schema", .help = "print the JSON Schema of --format json"},
    [RANKS] = {.heading = "A part of the run",
               .name = "ranks",
               .value = "LIST",
               .help = "only these ranks' rows, kernels and operations, as in 0-3,7"},
    [FROM] = {.name = "from",
              .value = "TIME",
              .help = "only from this long after the start, as in 1.5s"},
    [TO] = {.name = "to", .value = "TIME", .help = "only until then"},
    [RANGE] = {.name = "range",
               .value = "NAME",
               .help = "only work issued in NVTX or profiler ranges of this name"},
    [ATTEMPT] = {.name = "attempt",
                 .value = "N",
                 .help = "which start of the job in a folder: its number, from 1, or the name of "
                         "one of its traces"},
    [STEP_AT] = {.heading = "What the traces do not tell",
                 .name = "step-at",
                 .value = "NAME",
                 .help = "the range, kernel, MPI call or CUDA call that comes once in each step"},
    [COLLECTIVE_KERNELS] = {.name = "collective-kernels",
                            .value = "PATTERN",
                            .help = "more kernels in which ranks meet, as a regular expression"},
    [BASELINE] = {.heading = "Comparing",
                  .name = "baseline",
                  .value = "RUN",
                  .help = "also show what changed since that run file or folder"},
    [COMPARE] = {.name = "compare",
                 .help = "take each operand as a run, of a scaling study or a series of versions"},
    [SCALING] = {.name = "scaling",
                 .value = "KIND",
                 .help = "strong or weak, where --compare should not judge that by the compute"},
    [SAME_WORK] = {.name = "same-work",
                   .help = "the runs did the same work, also where their traces do not show it"},
    [FAIL_IF] = {.name = "fail-if",
                 .value = "CONDITION",
                 .help =
                     "exit with 3 if it holds, as in 'imbalance>10%' or 'verdict=straggler'; may "
                     "be repeated. The figures are " GW_CONDITION_FIGURES},
    [CULPRIT_HOSTS] = {.name = "culprit-hosts",
                       .value = "FILE",
                       .help =
                           "when a condition holds, write the hosts of the ranks at fault there"},
    [FOLLOW] = {.heading = "While the job runs",
                .name = "follow",
                .help = "keep reporting on a folder's last seconds, until the job ends"},
    [FOR] = {.name = "for",
             .value = "TIME",
             .help = "how long a condition must hold under --follow; 30s by default"},
    GW_NVPROF_OPTIONS(GW_NVPROF_OPTION)};

const gw_command gw_report_command = {
    .name = "gpuwrap-report",
    .usage = "[OPTION]... run.h5|DIR|FILE...",
    .about = "Says what holds a job back, on which rank, and what fixing it would gain.\n"
             "Traces of gpuwrap, PyTorch or Nsight Systems are merged first, into $TMPDIR.\n",
    .footer =
        "Exit status: 0, also with warnings; 1 on failure; 2 on wrong usage; 3 if a condition "
        "holds.\n",
    .options = options,
    .option_count = GW_COUNT_OF(options),
};

static const struct {
    const char *name;
    gw_renderer *render;
    const char *ending; /* of the files that get it by default; or NULL */
} formats[] = {
    {"text", gw_render_text, ".txt"},         {"json", gw_render_json, ".json"},
    {"csv", gw_render_csv, ".csv"},           {"html", gw_render_html, ".html"},
    {"chrome", gw_render_chrome, ".json.gz"}, {"perfetto", gw_render_chrome, NULL},
    {"folded", gw_render_folded, ".folded"},  {"prometheus", gw_render_prometheus, ".prom"}};

static const char *value_of(const gw_request *r, size_t option)
{
    return gw_options_value(r->arguments, option);
}

static gw_status name_option(gw_status status, size_t option)
{
    return status == GW_OK ? GW_OK
                           : gw_fail_usage("--%s: %s", options[option].name, gw_error_message());
}

static bool ends_with(const char *text, const char *ending)
{
    return text && ending && strlen(text) >= strlen(ending) &&
           strcasecmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static gw_status parse_format(gw_request *r)
{
    const char *name = value_of(r, FORMAT);
    for (size_t i = 0; i < GW_COUNT_OF(formats) && !r->render; i++)
        if (name ? strcmp(name, formats[i].name) == 0
                 : ends_with(value_of(r, OUTPUT), formats[i].ending))
            r->render = formats[i].render;
    if (name && !r->render)
        return gw_fail_usage("--format: '%s' is not one of %.*s", name,
                             (int)strcspn(options[FORMAT].help, ";"), options[FORMAT].help);
    r->render = r->render ? r->render : gw_render_text;
    return GW_OK;
}

static gw_status parse_study(gw_request *r)
{
    const char *scaling = value_of(r, SCALING);
    r->terms.study = !scaling                       ? GW_STUDY_ANY
                     : strcmp(scaling, "weak") == 0 ? GW_STUDY_WEAK
                                                    : GW_STUDY_STRONG;
    r->terms.same_work = gw_options_is_on(r->arguments, SAME_WORK);
    if (r->terms.same_work && !gw_request_compares(r))
        return gw_fail_usage("--same-work needs --baseline or --compare");
    if (!r->series)
        return scaling ? gw_fail_usage("--scaling needs --compare") : GW_OK;
    if (r->terms.study == GW_STUDY_STRONG && strcmp(scaling, "strong") != 0)
        return gw_fail_usage("--scaling: '%s' is neither strong nor weak", scaling);
    if (r->baseline || r->attempt || r->render == gw_render_chrome)
        return gw_fail_usage("--compare does not go with --baseline, --attempt or a Chrome trace");
    return r->arguments->operand_count > 1
               ? GW_OK
               : gw_fail_usage("--compare needs two runs or more, each a run.h5 or a folder");
}

/* The tables that only the HTML page can make readable are shown only by name. */
static bool is_among_all(const gw_request *r, gw_result_id id)
{
    if (id == GW_R_BINS || id == GW_R_HEAT || id == GW_R_MOMENTS || id == GW_R_WAITS ||
        id == GW_R_WHERE || id == GW_R_RANK_PATHS)
        return false;
    return (id != GW_R_CHANGES && id != GW_R_COMPARISON && id != GW_R_RUNS) ||
           gw_request_compares(r);
}

/* As text, these two sections bring their second tables. */
static bool goes_with(const gw_request *r, gw_result_id id, const char *name)
{
    return r->render == gw_render_text &&
           ((id == GW_R_MPI_SITES && strcmp(name, "mpi") == 0) ||
            (id == GW_R_OPERATION_KINDS && strcmp(name, "operations") == 0));
}

static gw_status add_section(gw_request *r, char *name)
{
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    size_t before = r->report.sections.count;
    for (gw_result_id id = 0; id < GW_RESULT_COUNT; id++)
        if (strcmp(name, gw_result_layouts[id].name) == 0 ||
            (id == GW_R_OPERATIONS && strcmp(name, "nccl") == 0) || goes_with(r, id, name) ||
            (strcmp(name, "all") == 0 && is_among_all(r, id)))
            gw_push(&r->report.sections, id);
    return r->report.sections.count > before
               ? GW_OK
               : gw_fail_usage("--section: '%s' is not among %s", name,
                               strchr(options[SECTION].help, ':') + 2);
}

static gw_status parse_lists(gw_request *r)
{
    gw_status status = GW_OK;
    gw_condition_subject subject = r->follows               ? GW_OF_A_FOLLOWED_JOB
                                   : gw_request_compares(r) ? GW_OF_A_COMPARISON
                                                            : GW_OF_A_RUN;
    const char *text;
    for (size_t n = 0; status == GW_OK && (text = gw_options_nth(r->arguments, SECTION, n)); n++) {
        char *names = gw_copy_text(text), *rest = names;
        for (char *name; status == GW_OK && (name = strsep(&rest, ","));)
            status = add_section(r, name);
        free(names);
    }
    for (size_t n = 0; status == GW_OK && (text = gw_options_nth(r->arguments, FAIL_IF, n)); n++) {
        gw_condition condition;
        status = gw_condition_parse(text, subject, &condition);
        gw_push(&r->conditions, condition);
    }
    return status;
}

static gw_status parse_selection(const gw_request *r, gw_selection *selection)
{
    *selection = (gw_selection){.from = GW_NULL,
                                .to = GW_NULL,
                                .range = value_of(r, RANGE),
                                .ranks = value_of(r, RANKS),
                                .step_at = value_of(r, STEP_AT),
                                .collective_kernels = value_of(r, COLLECTIVE_KERNELS)};
    gw_status status = GW_OK;
    if (selection->ranks)
        status = name_option(gw_rank_list_check(selection->ranks), RANKS);
    if (status == GW_OK && value_of(r, FROM))
        status = name_option(gw_parse_duration(value_of(r, FROM), &selection->from), FROM);
    if (status == GW_OK && value_of(r, TO))
        status = name_option(gw_parse_duration(value_of(r, TO), &selection->to), TO);
    if (status == GW_OK && selection->to != GW_NULL && selection->to <= gw_max(0, selection->from))
        return gw_fail_usage("--to must lie after --from and after the start");
    return status;
}

static gw_status parse_output(gw_request *r)
{
    const char *output = value_of(r, OUTPUT), *plain = getenv("NO_COLOR"),
               *terminal = getenv("TERM");
    r->report.output = output && strcmp(output, "-") != 0 ? output : NULL;
    r->report.colour = (!r->report.output || r->follows) && isatty(STDOUT_FILENO) &&
                       !(plain && *plain) && !(terminal && strcmp(terminal, "dumb") == 0);
    bool is_input = gw_is_same_file(output, r->baseline);
    for (size_t i = 0; i < r->arguments->operand_count; i++)
        is_input |= gw_is_same_file(output, r->arguments->operands[i]);
    if (is_input)
        return gw_fail_usage("-o %s would overwrite the input; choose another name", output);
    if (gw_report_check_output(r->report.output) != GW_OK)
        return GW_USAGE;
    return value_of(r, TOP)
               ? name_option(gw_parse_count(value_of(r, TOP), 1, INT64_MAX, &r->report.top), TOP)
               : GW_OK;
}

static gw_status refuse(const gw_request *r, const size_t *unwanted, size_t count, const char *with)
{
    for (size_t i = 0; i < count; i++)
        if (value_of(r, unwanted[i]))
            return gw_fail_usage("--%s does not go with %s", options[unwanted[i]].name, with);
    return GW_OK;
}

static gw_status parse_alarm(gw_request *r)
{
    r->hosts_file = value_of(r, CULPRIT_HOSTS);
    r->hold = gw_policy.alarm_after;
    if (r->hosts_file && !r->conditions.count)
        return gw_fail_usage("--culprit-hosts needs --fail-if");
    if (value_of(r, FOR) && !(r->follows && r->conditions.count))
        return gw_fail_usage("--for needs --follow and --fail-if");
    if (gw_report_check_output(r->hosts_file) != GW_OK)
        return gw_fail_usage("--culprit-hosts: %s holds a recording; name another file",
                             r->hosts_file);
    return value_of(r, FOR) ? name_option(gw_parse_duration(value_of(r, FOR), &r->hold), FOR)
                            : GW_OK;
}

static gw_status check_following(const gw_request *r)
{
    static const size_t unwanted[] = {SECTION, RANKS, FROM, TO, RANGE, ATTEMPT, BASELINE, COMPARE};
    if (!r->follows)
        return GW_OK;
    if (r->arguments->operand_count > 1 || !*r->arguments->operands[0])
        return gw_fail_usage("--follow takes one folder");
    if (r->render != gw_render_text && r->render != gw_render_prometheus)
        return gw_fail_usage("--follow gives only the formats text and prometheus");
    if (r->render == gw_render_prometheus && !r->report.output)
        return gw_fail_usage("--follow needs -o FILE for the format prometheus");
    return refuse(r, unwanted, GW_COUNT_OF(unwanted), "--follow");
}

static gw_status parse_nvprof(gw_request *r)
{
    static const size_t ours[] = {FORMAT,        SECTION,   TOP,     BASELINE, COMPARE,
                                  SCALING,       SAME_WORK, FAIL_IF, STEP_AT,  COLLECTIVE_KERNELS,
                                  CULPRIT_HOSTS, FOLLOW,    FOR};
    if (refuse(r, ours, GW_COUNT_OF(ours), "nvprof's tables and their options") != GW_OK)
        return GW_USAGE;
    r->nvprof = NVPROF;
    r->report.output = value_of(r, OUTPUT);
    return parse_selection(r, &r->report.selection) == GW_OK ? GW_OK : GW_USAGE;
}

gw_status gw_request_parse(const gw_arguments *arguments, gw_request *r)
{
    *r = (gw_request){.arguments = arguments,
                      .schema = gw_options_is_on(arguments, SCHEMA),
                      .report.top = GW_NULL,
                      .attempt = gw_options_value(arguments, ATTEMPT),
                      .baseline = gw_options_value(arguments, BASELINE),
                      .follows = gw_options_is_on(arguments, FOLLOW),
                      .series = gw_options_is_on(arguments, COMPARE)};
    if (r->schema)
        return GW_OK;
    if (gw_nvprof_is_asked(arguments, NVPROF))
        return parse_nvprof(r);
    if (arguments->operand_count == 0)
        return gw_fail_usage(
            "name a run.h5 or a folder of traces; gpuwrap-report --help says more");
    bool parsed = parse_format(r) == GW_OK && parse_study(r) == GW_OK && parse_lists(r) == GW_OK &&
                  parse_selection(r, &r->report.selection) == GW_OK && parse_output(r) == GW_OK &&
                  parse_alarm(r) == GW_OK && check_following(r) == GW_OK;
    return parsed ? GW_OK : GW_USAGE;
}

void gw_request_free(gw_request *r)
{
    free(r->report.sections.items);
    free(r->conditions.items);
}
