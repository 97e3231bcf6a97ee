#include "analysis/series.h"

#include <string.h>

typedef struct {
    gw_source source;
    const char *path;
    size_t position; /* on the command line */
} member;

static gw_status read_run(gw_source *source, char *path, const gw_selection *selection)
{
    gw_status status = gw_source_open_baseline(source, path, selection);
    if (status == GW_OK)
        status = gw_source_read_results(source, selection);
    if (status != GW_OK && strncmp(gw_error_message(), path, strlen(path)) != 0)
        gw_error_set("%s: %s", path, gw_error_message());
    return status;
}

static int compare_ranks(const void *left, const void *right)
{
    const member *a = left, *b = right;
    int order =
        gw_compare(gw_job_of(&a->source.results)->size, gw_job_of(&b->source.results)->size);
    return order ? order : gw_compare((int64_t)a->position, (int64_t)b->position);
}

/* A path without the folders that all begin with, and without a closing slash. To be freed. */
static char *short_path(const member *members, size_t count, const char *path)
{
    size_t end = strlen(path), start = 0;
    while (end > 1 && path[end - 1] == '/')
        end--;
    for (size_t at = 0; at + 1 < end; at++) {
        bool shared = path[at] == '/';
        for (size_t i = 0; i < count && shared; i++)
            shared = strncmp(members[i].path, path, at + 1) == 0 && members[i].path[at + 1];
        start = shared ? at + 1 : start;
    }
    return gw_format("%.*s", (int)(end - start), path + start);
}

static gw_status compare(member *members, size_t count, gw_terms terms)
{
    gw_sort(members, count, sizeof *members, compare_ranks);
    gw_results *last = &members[count - 1].source.results;
    if (terms.study != GW_STUDY_ANY &&
        gw_job_of(&members->source.results)->size == gw_job_of(last)->size)
        return gw_fail_usage("--scaling needs runs with different numbers of ranks");
    gw_compared_run *runs = gw_allocate(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = (gw_compared_run){members[i].path, short_path(members, count, members[i].path),
                                    &members[i].source.results};
    gw_compare_runs(runs, count, terms, last);
    for (size_t i = 0; i < count; i++)
        free((char *)runs[i].name);
    free(runs);
    return GW_OK;
}

gw_status gw_series_open(gw_source *last, char *const *paths, size_t count,
                         const gw_selection *selection, gw_terms terms)
{
    member *members = gw_allocate(count, sizeof *members);
    gw_status status = GW_OK;
    size_t opened = 0;
    for (; opened < count && status == GW_OK; opened++) {
        members[opened] = (member){.path = paths[opened], .position = opened};
        status = read_run(&members[opened].source, paths[opened], selection);
    }
    if (status == GW_OK)
        status = compare(members, count, terms);
    *last = members[opened - 1].source;
    for (size_t i = 0; i + 1 < opened; i++)
        gw_source_close(&members[i].source);
    free(members);
    return status;
}

gw_status gw_series_add_baseline(gw_source *source, const char *path, char *baseline,
                                 const gw_selection *selection, bool same_work)
{
    gw_source old;
    gw_status status = read_run(&old, baseline, selection);
    gw_compared_run runs[] = {{baseline, baseline, &old.results},
                              {path, "this run", &source->results}};
    if (status == GW_OK)
        gw_compare_runs(runs, GW_COUNT_OF(runs), (gw_terms){GW_STUDY_BASELINE, same_work},
                        &source->results);
    gw_source_close(&old);
    return status;
}
