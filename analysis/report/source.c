#include "analysis/report/source.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rank_list.h"
#include "base/temporary.h"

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

/* The merge says itself what went wrong, so the message is then empty. */
static gw_status run_merge(char *const *argv)
{
    pid_t child;
    int error = posix_spawn(&child, argv[0], NULL, NULL, argv, environ), status = 0;
    if (error)
        return gw_fail("%s: %s; merge the traces elsewhere, and report on the run.h5", argv[0],
                       strerror(error));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return gw_fail("%s: %s; if memory ran out, merge on a larger machine", argv[0],
                       strsignal(WTERMSIG(status)));
    gw_error_set("%s", "");
    return WEXITSTATUS(status) <= GW_USAGE ? (gw_status)WEXITSTATUS(status) : GW_FAILED;
}

static gw_status merge(gw_source *source, char *const *paths, size_t count, const char *attempt)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return gw_fail("cannot find gpuwrap-merge: %s; run it yourself, and report on its run.h5",
                       strerror(errno));
    const char *folder = getenv("TMPDIR");
    char *neighbour = gw_format("%s/run.h5", folder && *folder ? folder : "/tmp");
    source->temporary = gw_temporary_beside(neighbour);
    free(neighbour);

    char *program = gw_format("%.*s/gpuwrap-merge", (int)(strrchr(self, '/') - self), self);
    const char *leading[] = {program, "--quiet", "-o", source->temporary, "--attempt", attempt};
    GW_VEC(const char *) argv = {0};
    for (size_t i = 0; i < GW_COUNT_OF(leading) - (attempt ? 0 : 2); i++)
        gw_push(&argv, leading[i]);
    gw_push(&argv, "--");
    for (size_t i = 0; i < count; i++)
        gw_push(&argv, paths[i]);
    gw_push(&argv, NULL);
    gw_status status = run_merge((char *const *)argv.items);
    free(argv.items);
    free(program);
    free(self);
    return status;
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

gw_status gw_source_open(gw_source *source, char *const *paths, size_t count, const char *attempt,
                         const char *ranks)
{
    *source = (gw_source){0};
    gw_results_init(&source->results);
    bool merged = count == 1 && is_run_file(paths[0]);
    if (merged && attempt)
        return gw_fail_usage("--attempt chooses among traces, and %s is merged already", paths[0]);
    gw_status status = merged ? GW_OK : merge(source, paths, count, attempt);
    if (status == GW_OK)
        status = gw_run_open(merged ? paths[0] : source->temporary, &source->run);
    return status == GW_OK && ranks ? check_ranks(source->run, ranks) : status;
}

gw_status gw_source_read_results(gw_source *source, const gw_selection *selection)
{
    if (selection->from == GW_NULL && selection->to == GW_NULL && !selection->range &&
        !selection->ranks)
        return gw_results_load(&source->results, source->run);
    gw_status status = gw_analyse(source->run, selection, &source->results);
    for (gw_result_id id = 0; id < GW_RESULT_COUNT && status == GW_OK && selection->ranks; id++)
        if (id != GW_R_FINDINGS)
            gw_table_filter(&source->results.tables[id], is_of_ranks, selection->ranks);
    return status;
}

void gw_source_close(gw_source *source)
{
    gw_results_free(&source->results);
    gw_run_close(source->run);
    gw_temporary_release(source->temporary);
}
