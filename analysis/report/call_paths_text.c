/* Call paths and stacks for a terminal, as indented trees. */
#include "analysis/report/call_paths_text.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/report/phrase.h"
#include "base/units.h"

enum {
    DEEPEST_INDENT = 20
};

static const gw_call_path_result *path_at(const gw_results *results, size_t row)
{
    return gw_result_row(results, GW_R_CALL_PATHS, row);
}

/* In a damaged file a caller may point anywhere. */
static int64_t caller_of(const gw_results *results, size_t row)
{
    return (uint64_t)path_at(results, row)->caller < row ? path_at(results, row)->caller : GW_NULL;
}

static int64_t weight_of(const gw_call_path_result *path)
{
    /* Among many ranks, the means tell apart the paths that have one sample at most. */
    return gw_max(gw_max(0, path->host_max_ns) / 2 + gw_max(0, path->host_ns) / 2,
                  gw_max(0, path->gpu_max_ns) / 2 + gw_max(0, path->gpu_ns) / 2);
}

static bool is_foreign(const gw_call_path_result *path)
{
    return path->code && strcmp(path->code, "own") != 0;
}

/* A library's wrapper, or its frame between two others, which hands on nearly all its time. Its
 * largest callee is the next row. */
static bool only_passes_on(const gw_results *results, size_t row)
{
    int64_t caller = caller_of(results, row);
    const gw_call_path_result *path = path_at(results, row);
    bool inner = caller != GW_NULL && is_foreign(path_at(results, (size_t)caller)) &&
                 path_at(results, (size_t)caller)->plumbing != 1;
    return (path->plumbing == 1 || (is_foreign(path) && inner)) &&
           row + 1 < gw_result_count(results, GW_R_CALL_PATHS) &&
           caller_of(results, row + 1) == (int64_t)row && path_at(results, row + 1)->code &&
           weight_of(path_at(results, row + 1)) >= weight_of(path) / 10 * 9;
}

/* The weight above which `limit` rows remain. */
static int64_t find_cut(const gw_results *results, size_t limit, size_t *count)
{
    gw_numbers weights = {0};
    for (size_t row = 0; row < gw_result_count(results, GW_R_CALL_PATHS); row++)
        if (!only_passes_on(results, row) && weight_of(path_at(results, row)) > 0)
            gw_push(&weights, weight_of(path_at(results, row)));
    *count = weights.count;
    int64_t cut = *count > limit ? gw_select(weights.items, *count, *count - limit - 1) : 0;
    free(weights.items);
    return cut;
}

static int print_spread(FILE *out, const int64_t *cells)
{
    if (cells[0] == GW_NULL)
        return 0;
    if (cells[3] == GW_NULL)
        return fprintf(out, "%8s %8s %8s %5s ", "-", "-", "-", "-");
    return fprintf(out, "%8s %8s %8s %5" PRId64 " ", gw_show_duration(cells[0]).text,
                   cells[1] ? gw_show_duration(cells[1]).text : "0",
                   gw_show_duration(cells[2]).text, cells[3]);
}

static void print_path(FILE *out, const gw_call_path_result *path, int depth)
{
    const int64_t *cells = (const int64_t *)path;
    print_spread(out, cells + GW_COLUMN(gw_call_path_result, host_ns));
    print_spread(out, cells + GW_COLUMN(gw_call_path_result, gpu_ns));
    char *name = gw_short_name(path->function ? path->function : "?", 50);
    fprintf(out, " %*s%s", depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT, "", name);
    const char *home = is_foreign(path) && path->library ? path->library : path->file;
    char *source = home && !strstr(name, home) ? gw_short_name(home, 30) : NULL;
    if (source && path->line != GW_NULL)
        fprintf(out, " (%s:%" PRId64 ")", source, path->line);
    else if (source)
        fprintf(out, " (%s)", source);
    fputc('\n', out);
    free(source);
    free(name);
}

void gw_print_call_paths(FILE *out, const gw_results *results, size_t limit)
{
    size_t rows = gw_result_count(results, GW_R_CALL_PATHS), left;
    int64_t cut = find_cut(results, limit, &left);
    for (int gpu = 0; gpu < 2; gpu++)
        if ((gpu ? path_at(results, 0)->gpu_ns : path_at(results, 0)->host_ns) != GW_NULL)
            fprintf(out, "%8s %8s %8s %5s ", gpu ? "GPU" : "host", "min", "max", "rank");
    fputs(" function\n", out);
    int *depths = gw_allocate(rows, sizeof *depths); /* of each row's callees */
    for (size_t row = 0; row < rows; row++) {
        int64_t caller = caller_of(results, row);
        depths[row] = caller == GW_NULL ? 0 : depths[caller];
        if (only_passes_on(results, row) || weight_of(path_at(results, row)) <= cut)
            continue;
        print_path(out, path_at(results, row), depths[row]++);
        left--;
    }
    free(depths);
    if (left > 0)
        fprintf(out, "  and %zu more (--section call_paths --top N)\n", left);
}

void gw_print_stacks(FILE *out, const gw_results *results, size_t limit)
{
    size_t count = gw_result_count(results, GW_R_STACKS);
    for (size_t row = 0; row < count && row < limit; row++) {
        const gw_stack_result *stack = gw_result_row(results, GW_R_STACKS, row);
        char *ranks = gw_short_ranks(stack->ranks ? stack->ranks : "", 40);
        char *heading =
            gw_format("%s %s, %s thread%s%s%s%s", strpbrk(ranks, ",-") ? "Ranks" : "Rank", ranks,
                      stack->main == 1 ? "main" : "other", stack->thread ? " " : "",
                      stack->thread ? stack->thread : "", stack->state ? ": " : "",
                      stack->state ? stack->state : "");
        gw_print_wrapped(out, heading, "  ", "  ", GW_PAGE_WIDTH);
        char *frames = gw_copy_text(stack->stack ? stack->stack : "");
        for (char *between = frames; (between = strstr(between, "; "));)
            memmove(between + 1, between + 2, strlen(between + 2) + 1), *between = '\n';
        gw_print_wrapped(out, frames, "      ", "      ", GW_PAGE_WIDTH);
        free(frames);
        free(heading);
        free(ranks);
    }
    if (count > limit)
        fprintf(out, "  and %zu more (--section stacks --top N)\n", count - limit);
}
