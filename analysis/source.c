#include "analysis/source.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/report/newer_traces.h"
#include "base/log.h"
#include "base/rank_list.h"
#include "merge/listing.h"
#include "merge/merge.h"

/* By content, or by name so that a damaged run file gets the run file's own message. */
static bool is_run_file(const char *path)
{
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature - 1] = {0};
    struct stat status;
    bool found = stat(path, &status) == 0;
    FILE *file = found && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool signed_so = file && fread(start, sizeof start, 1, file) == 1 &&
                     memcmp(start, signature, sizeof start) == 0;
    if (file)
        fclose(file);
    const char *ending = strrchr(path, '.');
    return signed_so ||
           (ending && strcmp(ending, ".h5") == 0 && !(found && S_ISDIR(status.st_mode)));
}

static gw_status merge(gw_source *source, char *const *paths, size_t count,
                       const gw_source_request *wanted)
{
    const gw_selection *selection = wanted->selection;
    gw_excerpt excerpt = {gw_known_or(selection->from, 0), gw_known_or(selection->to, 0),
                          wanted->only_events ? selection->ranks : NULL};
    source->is_part = excerpt.from || excerpt.to || excerpt.ranks;
    gw_merge_request request = {.operands = paths,
                                .operand_count = count,
                                .quiet = !(wanted->only_events && source->is_part),
                                .excerpt = excerpt};
    gw_status status = gw_merge_parse_attempt(wanted->attempt, &request);
    return status == GW_OK ? gw_merge_traces(&request, &source->run) : status;
}

static bool is_of_ranks(const gw_table *table, size_t row, const void *ranks)
{
    static const char *const names[] = {"rank", "sender", "receiver"};
    bool names_one = false;
    for (size_t i = 0; i < GW_COUNT_OF(names); i++) {
        size_t column = gw_table_find_column(table->layout, names[i]);
        if (column == table->layout->column_count)
            continue;
        if (gw_rank_list_has(ranks, gw_table_row(table, row)[column].integer))
            return true;
        names_one = true;
    }
    return !names_one;
}

static gw_status check_ranks(gw_run *run, const char *ranks)
{
    bool found = false;
    gw_cursor *cursor =
        gw_cursor_open(run, GW_RANKS, gw_run_rows(run, GW_RANKS), GW_WITH(gw_rank_row, rank));
    for (const gw_rank_row *row; !found && (row = gw_cursor_next(cursor));)
        found = gw_rank_list_has(ranks, row->rank);
    if (gw_cursor_close(cursor) != GW_OK)
        return GW_FAILED;
    return found ? GW_OK
                 : gw_fail_usage("--ranks %s: none of them left a trace in this run", ranks);
}

static gw_status open_run(gw_source *source, char *const *paths, size_t count,
                          const gw_source_request *request)
{
    const char *attempt = request->attempt, *ranks = request->selection->ranks;
    *source = (gw_source){0};
    gw_results_init(&source->results);
    char *lone = count == 1 && !attempt ? gw_folder_lone_run(paths[0]) : NULL;
    bool merged = lone || (count == 1 && is_run_file(paths[0]));
    if (merged && attempt)
        return gw_fail_usage("--attempt chooses among traces, and %s is merged already", paths[0]);
    gw_status status = merged ? gw_run_open(lone ? lone : paths[0], &source->run)
                              : merge(source, paths, count, request);
    free(lone);
    return status == GW_OK && ranks ? check_ranks(source->run, ranks) : status;
}

gw_status gw_source_open(gw_source *source, char *const *paths, size_t count,
                         const gw_source_request *request)
{
    gw_status status = open_run(source, paths, count, request);
    if (status == GW_OK && count == 1 && is_run_file(paths[0]))
        status = gw_find_newer_traces(source->run, paths[0], &source->outdated);
    if (source->outdated)
        gw_log("warning: %s", source->outdated);
    return status;
}

gw_status gw_source_open_baseline(gw_source *source, char *path, const gw_selection *selection)
{
    return open_run(source, &path, 1, &(gw_source_request){.selection = selection});
}

static gw_status read_results(gw_source *source, const gw_selection *selection, const char *ranks)
{
    gw_status status = gw_analysis_results(source->run, selection, &source->results);
    for (gw_result_id id = 0; id < GW_RESULT_COUNT && status == GW_OK && ranks; id++)
        if (id != GW_R_FINDINGS)
            gw_table_filter(&source->results.tables[id], is_of_ranks, ranks);
    return status;
}

gw_status gw_source_read_results(gw_source *source, const gw_selection *selection)
{
    return read_results(source, selection, selection->ranks);
}

gw_status gw_source_read_tables(gw_source *source, const gw_selection *selection,
                                const gw_result_id *tables, size_t count)
{
    static const bool is_no_sum[GW_RESULT_COUNT] = {
        [GW_R_VERDICT] = true,  [GW_R_JOB] = true,        [GW_R_LEDGER] = true,
        [GW_R_WAITING] = true,  [GW_R_EFFICIENCY] = true, [GW_R_RANKS] = true,
        [GW_R_CULPRITS] = true, [GW_R_STUCK] = true,      [GW_R_ABSENT] = true,
        [GW_R_STACKS] = true,   [GW_R_WAITS_FOR] = true,  [GW_R_STEPS] = true,
        [GW_R_HICCUPS] = true,  [GW_R_CLOCKS] = true,     [GW_R_CRITICAL_PATH] = true,
        [GW_R_SETTINGS] = true, [GW_R_WARNINGS] = true,   [GW_R_FINDINGS] = true,
    };
    gw_selection analysed = *selection;
    analysed.ranks = NULL;
    for (size_t i = 0; i < count; i++)
        analysed.ranks = is_no_sum[tables[i]] ? analysed.ranks : selection->ranks;
    return read_results(source, &analysed, selection->ranks);
}

void gw_source_close(gw_source *source)
{
    gw_results_free(&source->results);
    gw_run_close(source->run);
    free(source->outdated);
}
