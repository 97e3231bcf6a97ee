/* The main figures in Prometheus's text format, as gauges in base units. An unknown figure has no
 * sample. The number of series does not grow with the job. */
#include <inttypes.h>

#include "analysis/report/report.h"
#include "base/rank_list.h"
#include "base/text.h"
#include "base/units.h"

enum {
    USUAL_RANKS = 10,
    LONGEST_LABEL = 256, /* bytes */
};

typedef struct {
    FILE *out;
    const gw_report *report;
    const char *key;         /* of the job; it keeps two jobs' files on one host apart */
    const char *name, *help; /* of the metric in hand; no help once that is printed */
} page;

/* A list of them ends with a NULL name. One without a value is left out. */
typedef struct {
    const char *name, *value;
} label;

static void print_label(FILE *out, const char *before, label l)
{
    char *text = gw_format("%.*s", LONGEST_LABEL, l.value);
    gw_text_make_printable(text, true);
    fprintf(out, "%s%s=\"", before, l.name);
    for (const char *at = text; *at; at++)
        fprintf(out, "%s%c", strchr("\\\"\n", *at) ? "\\" : "", *at == '\n' ? 'n' : *at);
    fputc('"', out);
    free(text);
}

static void begin(page *p, const char *name, const char *help)
{
    p->name = name;
    p->help = help;
}

static void sample(page *p, const label *labels, double value)
{
    if (!isfinite(value))
        return;
    if (p->help)
        fprintf(p->out, "# HELP gpuwrap_%s %s\n# TYPE gpuwrap_%s gauge\n", p->name, p->help,
                p->name);
    p->help = NULL;
    fprintf(p->out, "gpuwrap_%s", p->name);
    print_label(p->out, "{", (label){"run", p->key});
    for (; labels && labels->name; labels++)
        if (labels->value)
            print_label(p->out, ",", *labels);
    fputs("} ", p->out);
    gw_print_real(p->out, value);
    fputc('\n', p->out);
}

static void gauge(page *p, const char *name, double value, const char *help)
{
    begin(p, name, help);
    sample(p, NULL, value);
}

static double seconds(int64_t time)
{
    return gw_ratio(time, GW_SECOND);
}

static const void *object(const page *p, gw_result_id id)
{
    return gw_result_row(p->report->results, id, 0);
}

static void print_verdict(page *p)
{
    const gw_verdict_result *verdict = object(p, GW_R_VERDICT);
    const char *kind = verdict->kind ? verdict->kind : gw_verdict_names[GW_VERDICT_UNKNOWN];
    begin(p, "verdict", "1 for the kind of thing that holds the job back.");
    for (size_t i = 0; i < GW_VERDICT_COUNT; i++)
        sample(p, (label[]){{"kind", gw_verdict_names[i]}, {0}},
               strcmp(kind, gw_verdict_names[i]) == 0);
    begin(p, "verdict_info", "The verdict's cause, and the line of code that explains most of it.");
    sample(p,
           (label[]){{"cause", verdict->cause},
                     {"pattern", verdict->pattern},
                     {"where", verdict->where},
                     {0}},
           1);
    gauge(p, "speedup_ratio", verdict->speedup, "The gain of the advised fix.");
}

static void print_job(page *p)
{
    const gw_job_result *job = object(p, GW_R_JOB);
    begin(p, "job_info", "What the job runs.");
    sample(p, (label[]){{"program", job->program}, {0}}, 1);
    gauge(p, "ranks", gw_ratio(job->size, 1), "Ranks in the job.");
    gauge(p, "step_duration_seconds", seconds(job->step_ns), "The mean time of a step.");
    gauge(p, "slowdown_ratio", ((const gw_comparison_result *)object(p, GW_R_COMPARISON))->slowdown,
          "How much slower the job is than its own past, or the baseline; 0.2 is 20%.");
    gauge(p, "imbalance_ratio", job->imbalance, "Max / mean - 1 of the ranks' compute.");
    gauge(p, "wait_ratio", ((const gw_waiting_result *)object(p, GW_R_WAITING))->steady_share,
          "The mean rank's share of time spent waiting for others.");
    gauge(p, "efficiency_ratio",
          ((const gw_efficiency_result *)object(p, GW_R_EFFICIENCY))->parallel,
          "Parallel efficiency.");
    gauge(p, "estimated_ratio", job->estimated_share,
          "The share of kernels and copies whose times are estimates.");
    begin(p, "time_ratio", "The share of the steady time in each account of the ledger.");
    for (size_t i = 0; i < gw_result_count(p->report->results, GW_R_LEDGER); i++) {
        const gw_ledger_result *row = gw_result_row(p->report->results, GW_R_LEDGER, i);
        sample(p, (label[]){{"account", row->account}, {0}}, row->steady_share);
    }
}

static void sample_rank(page *p, const gw_rank_result *rank, int64_t gpu, double value)
{
    char *number = gw_format("%" PRId64, rank->rank), *own = gw_format("%" PRId64, gpu);
    sample(p,
           (label[]){
               {"rank", number}, {"host", rank->host}, {"gpu", gpu == GW_NULL ? NULL : own}, {0}},
           value);
    free(own);
    free(number);
}

static void print_culprits(page *p, size_t most)
{
    const gw_results *results = p->report->results;
    const char *list = ((const gw_verdict_result *)object(p, GW_R_VERDICT))->ranks;
    gw_map rows = {0};
    for (size_t i = 0; i < gw_result_count(results, GW_R_RANKS); i++)
        gw_map_set(&rows, (uint64_t)((gw_rank_result *)gw_result_row(results, GW_R_RANKS, i))->rank,
                   (int64_t)i);
    begin(p, "culprit", "1 for each of the worst ranks that the verdict names.");
    size_t count = 0;
    for (int64_t rank, last; list && gw_rank_list_next(&list, &rank, &last);)
        for (int64_t row; rank <= last && (row = gw_map_get(&rows, (uint64_t)rank)) != GW_NULL;
             rank++) {
            gw_map_remove(&rows, (uint64_t)rank);
            if (count++ < most)
                sample_rank(p, gw_result_row(results, GW_R_RANKS, (size_t)row), GW_NULL, 1);
        }
    gauge(p, "culprits", (double)count, "How many ranks the verdict names.");
    gw_map_free(&rows);
}

static void print_slowest(page *p, size_t most)
{
    int64_t steady = ((const gw_job_result *)object(p, GW_R_JOB))->steady_ns;
    gw_numbers rows = gw_slowest_ranks(p->report->results, most);
    begin(p, "rank_excess_ratio",
          "For the slowest ranks, their time beyond their peers', over the steady time.");
    GW_EACH (row, &rows) {
        const gw_rank_result *rank = gw_result_row(p->report->results, GW_R_RANKS, (size_t)*row);
        sample_rank(p, rank, rank->gpu, gw_ratio(rank->excess_ns, steady));
    }
    free(rows.items);
}

static void print_following(page *p, const gw_following *f)
{
    gauge(p, "running", f->is_running, "1 while the job runs.");
    gauge(p, "verdict_age_seconds", seconds(f->age), "The time since what was last judged.");
    gauge(p, "standstill_seconds", seconds(f->still_for),
          "How long ranks have been waiting with no progress.");
    gauge(p, "silent_ranks", gw_ratio(f->silent, 1),
          "Ranks that have not ended, and no longer write.");
}

static void print_whole_run(page *p)
{
    const gw_job_result *job = object(p, GW_R_JOB);
    gauge(p, "run_duration_seconds", seconds(job->duration_ns),
          "From the first record to the last.");
    gauge(p, "incomplete_ranks", gw_ratio(job->incomplete, 1),
          "Ranks whose trace is missing or incomplete.");
    gauge(p, "warnings", (double)gw_result_count(p->report->results, GW_R_WARNINGS),
          "Warnings in the report.");
}

static gw_status find_key(gw_run *run, const char **key)
{
    gw_cursor *cursor = gw_cursor_open(run, GW_PROCESSES, gw_run_rows(run, GW_PROCESSES),
                                       GW_WITH(gw_process_row, job));
    const gw_process_row *process = gw_cursor_next(cursor);
    *key = process ? gw_run_text(run, process->job) : NULL;
    return gw_cursor_close(cursor);
}

gw_status gw_render_prometheus(FILE *out, const gw_report *report)
{
    page p = {out, report, .key = report->following ? report->following->key : NULL};
    if (report->sections.count)
        return gw_fail_usage("--section does not go with the format prometheus");
    if (!report->following && find_key(report->run, &p.key) != GW_OK)
        return GW_FAILED;
    p.key = p.key ? p.key : "";
    size_t most = (size_t)gw_known_or(report->top, USUAL_RANKS);
    print_job(&p);
    print_verdict(&p);
    print_culprits(&p, most);
    print_slowest(&p, most);
    if (report->following)
        print_following(&p, report->following);
    else
        print_whole_run(&p);
    return GW_OK;
}
