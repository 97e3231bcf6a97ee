/* gpuwrap-report: opens the runs, writes the report and checks the conditions. */
#include <signal.h>

#include "analysis/follow/follow.h"
#include "analysis/nvprof_command.h"
#include "analysis/report/json.h"
#include "analysis/report/output.h"
#include "analysis/request.h"
#include "analysis/series.h"
#include "base/log.h"

enum {
    CONDITION_HOLDS = 3
};

static gw_status open_source(const gw_request *r, gw_source *source)
{
    char *const *paths = r->arguments->operands;
    const gw_selection *selection = &r->report.selection;
    if (r->series)
        return gw_series_open(source, paths, r->arguments->operand_count, selection, r->terms);
    /* A Chrome trace holds no results, and those of a cut would take a new analysis. */
    bool only_events =
        r->render == gw_render_chrome && !r->conditions.count && !gw_request_compares(r);
    gw_status status = gw_source_open(source, paths, r->arguments->operand_count,
                                      &(gw_source_request){r->attempt, selection, only_events});
    bool only_sections = r->report.sections.count && !r->conditions.count && !r->baseline &&
                         (r->render == gw_render_text || r->render == gw_render_csv);
    if (status == GW_OK && only_sections)
        status = gw_source_read_tables(source, selection, r->report.sections.items,
                                       r->report.sections.count);
    else if (status == GW_OK && !only_events)
        status = gw_source_read_results(source, selection);
    if (source->outdated) {
        gw_warning_result *warning = gw_result_add(&source->results, GW_R_WARNINGS);
        warning->text = gw_result_text(source->outdated);
    }
    return status == GW_OK && r->baseline
               ? gw_series_add_baseline(source, *paths, (char *)r->baseline, selection,
                                        r->terms.same_work)
               : status;
}

static gw_status report(gw_request *r, bool *fails)
{
    gw_source source;
    gw_status status = open_source(r, &source);
    r->report.run = source.run;
    r->report.results = &source.results;
    if (status == GW_OK)
        status = gw_report_write(&r->report, r->render);
    for (size_t i = 0; i < r->conditions.count && status == GW_OK; i++) {
        bool holds = false;
        status = gw_condition_check(&r->conditions.items[i], &source.results, &holds);
        *fails |= holds;
    }
    if (status == GW_OK && *fails && r->hosts_file)
        status = gw_report_write(&(gw_report){.results = &source.results, .output = r->hosts_file},
                                 gw_render_hosts);
    r->report.results = NULL;
    gw_source_close(&source);
    return status;
}

static gw_status obey(const gw_arguments *arguments, bool *fails)
{
    gw_request r;
    gw_status status = gw_request_parse(arguments, &r);
    if (status == GW_OK && r.schema)
        gw_json_print_schema(stdout);
    else if (status == GW_OK && r.nvprof)
        status =
            gw_nvprof_obey(arguments, r.nvprof, &r.report.selection, r.report.output, r.attempt);
    else if (status == GW_OK && r.follows)
        status = gw_follow(&(gw_follow_request){*arguments->operands, r.report, r.render,
                                                r.conditions, r.hold, r.hosts_file},
                           fails);
    else if (status == GW_OK)
        status = report(&r, fails);
    gw_request_free(&r);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then an error like a full disk */
    gw_arguments arguments;
    bool fails = false;
    gw_status status = gw_options_parse(&gw_report_command, argc, argv, &arguments);
    if (status == GW_OK) {
        if (!arguments.answered)
            status = obey(&arguments, &fails);
        gw_options_free(&arguments);
    }
    if (status != GW_OK && *gw_error_message())
        gw_log("%s", gw_error_message());
    return fails ? CONDITION_HOLDS : (int)status;
}
