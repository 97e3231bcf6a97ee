/* Folded stacks, as flamegraph.pl and speedscope read them: a line for each call path, with its
 * frames between semicolons and then its own microseconds, summed over the ranks. */
#include <inttypes.h>
#include <string.h>

#include "analysis/load/paths.h"
#include "analysis/report/phrase.h"
#include "analysis/report/places.h"
#include "analysis/report/report.h"

static char *name_frame(const gw_path_total *total)
{
    char *name = gw_name_total(total);
    char *source =
        total->place ? gw_name_source(total->place, gw_total_has_line(total->place)) : NULL;
    char *text = source ? gw_format("%s (%s)", name, source) : gw_copy_text(name);
    for (char *semicolon = text; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ',';
    free(name);
    free(source);
    return text;
}

typedef struct {
    char *name;
    int64_t own[GW_MEASURE_COUNT];
    gw_numbers callees;
} frame;

static int compare_names(const void *left, const void *right, void *frames)
{
    return strcmp(((frame *)frames)[*(const int64_t *)left].name,
                  ((frame *)frames)[*(const int64_t *)right].name);
}

/* NOLINTNEXTLINE(misc-no-recursion): a path's depth has a limit */
static void print_callees(FILE *out, frame *frames, frame *caller, const char *prefix,
                          gw_measure measure)
{
    if (caller->callees.count > 1)
        qsort_r(caller->callees.items, caller->callees.count, sizeof(int64_t), compare_names,
                frames);
    GW_EACH (callee, &caller->callees) {
        char *path = gw_format("%s%s%s", prefix, *prefix ? ";" : "", frames[*callee].name);
        int64_t microseconds = (frames[*callee].own[measure] + 500) / 1000;
        if (microseconds > 0)
            fprintf(out, "%s %" PRId64 "\n", path, microseconds);
        print_callees(out, frames, &frames[*callee], path, measure);
        free(path);
    }
}

static void print_totals(FILE *out, const gw_path_totals *totals)
{
    size_t count = totals->all.count;
    frame *frames = gw_allocate(count + 1, sizeof *frames), *root = &frames[count];
    for (size_t i = 0; i < count; i++) {
        const gw_path_total *total = &totals->all.items[i];
        frame *caller = total->caller == GW_NONE ? root : &frames[total->caller];
        frames[i].name = name_frame(total);
        gw_push(&caller->callees, (int64_t)i);
        for (gw_measure measure = 0; measure < GW_MEASURE_COUNT; measure++) {
            frames[i].own[measure] += total->times[measure].sum;
            caller->own[measure] -= total->times[measure].sum;
        }
    }
    print_callees(out, frames, root, "", GW_HOST_TIME);
    print_callees(out, frames, root, "[GPU]", GW_GPU_TIME);
    for (size_t i = 0; i <= count; i++) {
        free(frames[i].name);
        free(frames[i].callees.items);
    }
    free(frames);
}

gw_status gw_render_folded(FILE *out, const gw_report *report)
{
    gw_input input;
    gw_path_totals totals = {0};
    gw_status status = gw_input_load(&input, report->run, &report->selection);
    if (status == GW_OK)
        status = gw_load_call_tree(&input);
    if (status == GW_OK && !gw_has_paths(&input))
        status =
            gw_fail("the run has no call paths to fold. Record it with `stacks` among --trace, "
                    "or with PyTorch's with_stack=True");
    if (status == GW_OK)
        status = gw_load_path_totals(&input, &totals);
    if (status == GW_OK)
        print_totals(out, &totals);
    gw_path_totals_free(&totals);
    gw_input_free(&input);
    return status;
}
