/* The report for a terminal: by default the verdict and the tops of the main tables, on two
 * screens. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/call_paths_text.h"
#include "analysis/report/compare/ledgers.h"
#include "analysis/report/measurement_text.h"
#include "analysis/report/phrase.h"
#include "analysis/report/text_table.h"
#include "analysis/statistics.h"
#include "base/units.h"

/* Rows of a table that --section names. */
enum {
    SECTION_ROWS = 40
};

typedef struct {
    const char *columns; /* as gw_print_table() takes them; NULL for all */
    const char *more;    /* a second table, shown only when the section is named */
    size_t default_rows; /* 0 keeps it out of the default report */
} view;

static const view views[GW_RESULT_COUNT] = {
    [GW_R_WARNINGS] = {.default_rows = 5},
    [GW_R_LEDGER] =
        {.columns = "meaning=account,time_ns=time,steady_share=of steps,share=of run,?speedup=gain",
         NULL,
         14},
    [GW_R_FINDINGS] = {.default_rows = 3},
    [GW_R_HICCUPS] = {.columns = "step,start,rank,?gpu=GPU,cause,time_ns=late by", NULL, 3},
    [GW_R_CHANGES] = {.columns =
                          "kind,name,before_ns=before,after_ns=after,+change_ns=change,+change=by",
                      NULL,
                      10},
    [GW_R_RUNS] = {.columns =
                       "name=run,ranks,?steps,time_ns=time,speedup,?efficiency,parallel=parallel "
                       "eff.,verdict",
                   NULL,
                   SECTION_ROWS},
    [GW_R_RANKS] =
        {.columns =
             "rank,?host,?gpus=GPU,?kernels,?mpi_calls=MPI calls,?compute_ns=compute,"
             "?exposed_ns=NCCL only,?idle_ns=idle,?mpi_ns=in MPI,wait_ns=wait,blame_ns=blame",
         "rank,?gpu=GPU,?cores,?role,complete,?ending,?overlap_ns=overlap,?copy_ns=copies,"
         "?idle_host_ns=idle: host,?idle_mpi_ns=idle: MPI,?idle_queued_ns=idle: queued,"
         "?outside_mpi_ns=outside MPI,?excess_ns=excess",
         8},
    [GW_R_CULPRITS] =
        {.columns = "rank,?gpu=GPU,speedup=if removed,late_steps=late steps,cause,reason,?name,"
                    "time_ns=time,peer_time_ns=on peers,?factor,remedy,?where"},
    [GW_R_STUCK] = {.columns = "operation,stuck_ns=for,waiting,entered,absent,?unknown"},
    [GW_R_ABSENT] = {.columns = "rank,?gpu=GPU,culprit,doing"},
    [GW_R_KERNELS] =
        {.columns =
             "name=kernel,launches,max_ns=max,mean_ns=mean,max_rank=on rank,?max_gpu=GPU,imbalance",
         NULL,
         5},
    [GW_R_OPERATIONS] = {.columns =
                             "library=lib,communicator=comm,kind,bytes=size,count,wait_ns=wait,"
                             "transfer_ns=transfer,busbw=busbw GB/s,raw_busbw=raw,exposed",
                         "communicator=comm,kind,bytes=size,median_transfer_ns=median,"
                         "algbw=algbw GB/s,busbw_p5=busbw p5,busbw_p95=p95,?fused,?algorithm=algo,"
                         "?protocol=proto,?startup_ns=start-up",
                         5},
    [GW_R_OPERATION_KINDS] = {.columns = "library=lib,kind,count,bytes,wait_ns=wait,"
                                         "transfer_ns=transfer,exposed,?startup_ns=start-up"},
    [GW_R_MPI] = {.columns = "function,calls,time_ns=time,share,wait_ns=wait,bytes,mean_ns=a rank,"
                             "min_ns=min,max_ns=max,max_rank=on"},
    [GW_R_MPI_SITES] = {.columns = "function,site,calls,time_ns=time,share,wait_ns=wait,bytes",
                        "function,site,longest_ns=longest,min_ns=min,max_ns=max,max_rank=on"},
    [GW_R_COMMUNICATORS] = {.columns = "id=comm,library=lib,?name,size,ranks,?hosts,operations,"
                                       "?latency_ns=latency,?bandwidth=GB/s",
                            NULL,
                            3},
    [GW_R_PAIRS] = {.columns = "sender,?sender_gpu=GPU,receiver,?receiver_gpu=GPU,library=lib,"
                               "messages,bytes,bandwidth=GB/s,slowdown"},
    [GW_R_FILES] = {.columns =
                        "name=file,ranks,?read_bytes=read,?read_bandwidth=GB/"
                        "s,?write_bytes=written,?write_bandwidth=GB/s,other_ns=other,wait_ns=wait",
                    "name=file,reads,?read_ns=reading,writes,?write_ns=writing",
                    3},
    [GW_R_LINKS] = {.columns = "sender,?sender_host=on,?sender_gpu=GPU,?via,receiver,"
                               "?receiver_host=on,?receiver_gpu=GPU,samples,"
                               "bandwidth=GB/s,slowdown,moving,for_sender=no data,"
                               "for_receiver=no room,?slow"},
    [GW_R_PORTS] =
        {.columns = "host,name=port,kind,rate=Gb/s,peer_rate=peers,peak,sent,received,errors,flaps",
         "host,name=port,?fault,?operations=slowed,?slowdown=by,?operation=above all"},
    [GW_R_WAITS_FOR] = {.columns = "rank,?gpu=GPU,blocker=waits for,?blocker_gpu=GPU,wait_ns=wait"},
    [GW_R_STEPS] = {.columns = "step,steady,?stretch,start,duration_ns=time,balanced_ns=if "
                               "balanced,wait_ns=wait,culprit,?culprit_gpu=GPU"},
    [GW_R_CRITICAL_PATH] = {.columns = "rank,?gpu=GPU,kind,name,time_ns=time,share"},
    [GW_R_METRICS] = {.default_rows = 3}, /* kernels */
    [GW_R_MEMORY] =
        {.columns =
             "kernel,l1_bytes=L1,l1_hit_rate=hit,l1_of_peak=peak,l2_bytes=L2,l2_hit_rate=hit,"
             "l2_of_peak=peak,dram_bytes=DRAM,dram_of_peak=peak,compute_of_peak=SM,bound",
         NULL,
         5},
    [GW_R_SENSORS] =
        {.columns = "rank,gpu=GPU,mean_watts=W,max_watts=max,limit_watts=limit,joules=J,"
                    "mean_sm_mhz=SM MHz,min_sm_mhz=min,memory_mhz=memory,max_celsius=C,throttled,"
                    "?reasons=by",
         NULL,
         8},
    [GW_R_MIGRATIONS] = {.columns = "rank,kind,count,bytes,max_bytes=largest,faults,time_ns=time",
                         NULL,
                         10},
    [GW_R_CLOCKS] =
        {.columns =
             "name,ranks,source,offset_ns=offset,below_ns=below,above_ns=above,evidence,outvoted"},
    [GW_R_SETTINGS] = {.columns = "name,value,ranks,?differs"},
};

static const gw_result_id default_sections[] = {
    GW_R_VERDICT, GW_R_LEDGER,  GW_R_WARNINGS, GW_R_CHANGES,    GW_R_FINDINGS,
    GW_R_HICCUPS, GW_R_RANKS,   GW_R_KERNELS,  GW_R_OPERATIONS, GW_R_COMMUNICATORS,
    GW_R_FILES,   GW_R_METRICS, GW_R_MEMORY,   GW_R_SENSORS,    GW_R_MIGRATIONS,
};

static void print_heading(FILE *out, const gw_report *report, const char *text)
{
    fprintf(out, report->colour ? "\033[1m%s\033[0m\n" : "%s\n", text);
}

/* The first line of the text is its headline, which is broken at `width`. */
static void print_sentences(FILE *out, const gw_report *report, const char *text, bool alarming,
                            size_t width)
{
    char *headline = gw_copy_text(text), *rest = headline;
    strsep(&rest, "\n");
    const char *colour = alarming ? "\033[1;31m" : "\033[1m";
    fputs(report->colour ? colour : "", out);
    gw_print_wrapped(out, headline, "", "  ", width);
    fputs(report->colour ? "\033[0m" : "", out);
    gw_print_wrapped(out, rest ? rest : "", "  ", "  ", GW_PAGE_WIDTH);
    free(headline);
}

static void print_verdict(FILE *out, const gw_report *report)
{
    const gw_verdict_result *verdict = gw_result_row(report->results, GW_R_VERDICT, 0);
    print_sentences(out, report, verdict->text ? verdict->text : "No verdict.", verdict->ranks,
                    GW_PAGE_WIDTH);
}

/* Its headline stays one line, for scripts that quote it. */
static void print_comparison(FILE *out, const gw_report *report)
{
    const gw_comparison_result *comparison = gw_result_row(report->results, GW_R_COMPARISON, 0);
    print_sentences(out, report, comparison->text ? comparison->text : "No comparison.", false,
                    SIZE_MAX);
}

static void print_summary(FILE *out, const gw_report *report)
{
    const gw_job_result *job = gw_result_row(report->results, GW_R_JOB, 0);
    const gw_efficiency_result *e = gw_result_row(report->results, GW_R_EFFICIENCY, 0);
    if (job->steady_ns == GW_NULL)
        return;
    if (job->steps == GW_NULL)
        fprintf(out, "\nTime        %s with no steps,", gw_show_duration(job->steady_ns).text);
    else
        fprintf(out, "\nTime        %" PRId64 " %s of %s", job->steps,
                job->steps == 1 ? "step" : "steps", gw_show_duration(job->step_ns).text);
    int64_t rest = job->steps == GW_NULL ? 0 : job->steady_ns - job->steps * job->step_ns;
    if (job->steps != GW_NULL && rest > job->steps) /* more than the mean's rounding */
        fprintf(out, " and %s without steps,", gw_show_duration(rest).text);
    fprintf(out, " after %s of start-up; imbalance %s\n", gw_show_duration(job->startup_ns).text,
            gw_show_percentage(job->imbalance).text);
    fprintf(out, "Efficiency  %s = load balance %s x communication %s x orchestration %s\n",
            gw_show_percentage(e->parallel).text, gw_show_percentage(e->load_balance).text,
            gw_show_percentage(e->communication).text, gw_show_percentage(e->orchestration).text);
}

static void print_object(FILE *out, const gw_report *report, const gw_table *table)
{
    for (size_t i = 0; i < table->layout->column_count; i++) {
        const gw_table_column *column = &table->layout->columns[i];
        char *value = gw_show_cell(report, gw_table_row(table, 0)[i], column, 16);
        size_t length = strlen(column->name) - (strcmp(column->unit, "ns") == 0 ? 3 : 0);
        char *first = gw_format("  %-22.*s%12s  ", (int)length, column->name, value);
        gw_print_wrapped(out, column->help, first, "                                      ",
                         GW_PAGE_WIDTH);
        free(first);
        free(value);
    }
}

static void print_finding(FILE *out, const gw_finding_result *finding)
{
    char *gain =
        isnan(finding->speedup) ? gw_format("%9s", "") : gw_format("%6.2fx  ", finding->speedup);
    char *text = gw_format("%s\nTry: %s", finding->evidence ? finding->evidence : "",
                           finding->advice ? finding->advice : "");
    gw_print_wrapped(out, text, gain, "         ", GW_PAGE_WIDTH);
    free(text);
    free(gain);
}

static int compare_blame(const void *left, const void *right, void *results)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const gw_rank_result *x = gw_result_row(results, GW_R_RANKS, a);
    const gw_rank_result *y = gw_result_row(results, GW_R_RANKS, b);
    int order = gw_compare(y->blame_ns, x->blame_ns);
    return order ? order : gw_compare(x->rank, y->rank);
}

/* One that rounds to 1% or more. */
static bool is_large_account(const gw_ledger_result *row)
{
    return fmax(row->share, row->steady_share) >= 0.005;
}

static bool is_worth_showing(const gw_report *report, gw_result_id id, const void *row)
{
    const gw_verdict_result *verdict = gw_result_row(report->results, GW_R_VERDICT, 0);
    if (id == GW_R_COMMUNICATORS)
        return ((const gw_communicator_result *)row)->operations != 0;
    if (id == GW_R_CHANGES)
        return ((const gw_change_result *)row)->before_ns ||
               ((const gw_change_result *)row)->after_ns;
    if (id == GW_R_LEDGER && !report->sections.count)
        return is_large_account(row);
    if (id != GW_R_FINDINGS || report->sections.count)
        return true;
    if (verdict->kind && strcmp(verdict->kind, gw_verdict_names[GW_VERDICT_HANG]) == 0)
        return false;
    /* The verdict may have said it already. */
    const gw_finding_result *finding = row;
    return !finding->kind || !finding->evidence || !verdict->kind || !verdict->text ||
           (strcmp(finding->kind, verdict->kind) != 0 && !strstr(verdict->text, finding->evidence));
}

/* The rows worth showing, in order. Where not all ranks fit, those with the most blame come first.
 */
static size_t choose_rows(const gw_report *report, gw_result_id id, size_t limit, size_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < gw_result_count(report->results, id); row++) {
        if (is_worth_showing(report, id, gw_result_row(report->results, id, row)))
            rows[count++] = row;
    }
    if (id == GW_R_RANKS && count > limit)
        qsort_r(rows, count, sizeof *rows, compare_blame, (void *)report->results);
    return count;
}

static void print_rest(FILE *out, const gw_report *report, gw_result_id id, const size_t *rows,
                       size_t count)
{
    fprintf(out, "  and %zu more", count);
    if (id == GW_R_RANKS) {
        gw_numbers ranks = {0};
        for (size_t i = 0; i < count; i++)
            gw_push(&ranks, ((gw_rank_result *)gw_result_row(report->results, id, rows[i]))->rank);
        gw_sort_numbers(ranks.items, ranks.count);
        char *list = gw_fold_ranks(ranks.items, ranks.count), *shown = gw_short_ranks(list, 24);
        fprintf(out, " with less blame: %s", shown);
        free(shown);
        free(list);
        free(ranks.items);
    }
    fprintf(out, " (--section %s --top N)\n", gw_result_layouts[id].name);
}

static void print_list(FILE *out, const gw_report *report, gw_result_id id, const size_t *rows,
                       size_t count)
{
    const gw_table *table = &report->results->tables[id];
    for (size_t i = 0; i < count && id == GW_R_FINDINGS; i++)
        print_finding(out, gw_result_row(report->results, id, rows[i]));
    for (size_t i = 0; i < count && id == GW_R_WARNINGS; i++)
        if (gw_table_row(table, rows[i])->text)
            gw_print_wrapped(out, gw_table_row(table, rows[i])->text, "  - ", "    ",
                             GW_PAGE_WIDTH);
    if (id != GW_R_FINDINGS && id != GW_R_WARNINGS)
        gw_print_table(out, report, table, views[id].columns, rows, count);
    if (views[id].more && report->sections.count) {
        fputc('\n', out);
        gw_print_table(out, report, table, views[id].more, rows, count);
    }
    if (id == GW_R_RUNS)
        gw_print_ledgers(out, report, rows, count);
}

/* Those that differ between ranks are among the warnings. */
static void print_nccl_settings(FILE *out, const gw_report *report)
{
    gw_draft draft;
    gw_draft_open(&draft);
    for (size_t i = 0; i < gw_result_count(report->results, GW_R_SETTINGS); i++) {
        const gw_setting_result *row = gw_result_row(report->results, GW_R_SETTINGS, i);
        if (!row->differs && row->name && row->value && strncmp(row->name, "NCCL_", 5) == 0)
            fprintf(draft.out, "%s=%.60s ", row->name, row->value);
    }
    char *text = gw_draft_close(&draft);
    if (*text)
        text[strlen(text) - 1] = '\0';
    gw_print_wrapped(out, text, "  with ", "       ", GW_PAGE_WIDTH);
    free(text);
}

static void print_section(FILE *out, const gw_report *report, gw_result_id id, bool first)
{
    const gw_table *table = &report->results->tables[id];
    bool named = report->sections.count > 0;
    size_t limit =
        (size_t)gw_known_or(report->top, named ? SECTION_ROWS : (int64_t)views[id].default_rows);
    size_t *rows = gw_allocate(table->row_count, sizeof *rows);
    size_t count = choose_rows(report, id, limit, rows);
    if (count > 0 || named) {
        fputs(first ? "" : "\n", out);
        if (id != GW_R_VERDICT && id != GW_R_COMPARISON)
            print_heading(out, report, table->layout->help);
    }
    if (id == GW_R_VERDICT)
        print_verdict(out, report);
    else if (id == GW_R_COMPARISON)
        print_comparison(out, report);
    else if (gw_result_shapes[id] == GW_SHAPE_OBJECT)
        print_object(out, report, table);
    else if (count > 0 && id == GW_R_METRICS)
        gw_print_metrics(out, report->results, limit);
    else if (count > 0 && id == GW_R_CALL_PATHS)
        gw_print_call_paths(out, report->results, limit);
    else if (count > 0 && id == GW_R_STACKS)
        gw_print_stacks(out, report->results, limit);
    else if (count > 0)
        print_list(out, report, id, rows, count < limit ? count : limit);
    else if (named)
        fputs("  none\n", out);
    if (gw_result_shapes[id] != GW_SHAPE_OBJECT && id != GW_R_METRICS && id != GW_R_CALL_PATHS &&
        id != GW_R_STACKS && count > limit)
        print_rest(out, report, id, rows + limit, count - limit);
    if (id == GW_R_COMMUNICATORS && count > 0)
        print_nccl_settings(out, report);
    free(rows);
}

gw_status gw_render_text(FILE *out, const gw_report *report)
{
    GW_EACH (id, &report->sections)
        print_section(out, report, *id, id == report->sections.items);
    if (report->sections.count)
        return GW_OK;
    bool compares = gw_result_count(report->results, GW_R_RUNS) > 0;
    if (compares)
        print_section(out, report, GW_R_COMPARISON, true);
    if (gw_report_is_series(report)) {
        print_section(out, report, GW_R_RUNS, false);
        const gw_run_result *first = gw_result_row(report->results, GW_R_RUNS, 0);
        if (isnan(first->efficiency)) /* in a scaling study, everything changes */
            print_section(out, report, GW_R_CHANGES, false);
        return GW_OK;
    }
    for (size_t i = 0; i < GW_COUNT_OF(default_sections); i++) {
        print_section(out, report, default_sections[i], i == 0 && !compares);
        if (default_sections[i] == GW_R_LEDGER)
            print_summary(out, report);
    }
    return GW_OK;
}
