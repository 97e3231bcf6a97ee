/* Reads the marks of steps, from one rank. */
#include <string.h>

#include "analysis/load/collective_kernels.h"
#include "analysis/load/load.h"
#include "analysis/load/paths.h"
#include "analysis/policy.h"

/* Parts of names, in any case. */
static const char *const step_words[] = {"step", "iter", "batch", NULL};
static const char *const optimizer_words[] = {"adam",        "optimizer", "sgd",
                                              "lerpfunctor", "lambstage", NULL};

static bool has_one_of(const char *name, const char *const *words)
{
    while (name && *words && !strcasestr(name, *words))
        words++;
    return name && *words;
}

size_t gw_choose_typical_rank(const gw_input *input)
{
    gw_numbers counts = {0};
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        gw_push(&counts,
                gw_run_rank_rows(input->run, GW_OPERATIONS, gw_input_number(input, rank)).count);
    int64_t usual = gw_select(counts.items, counts.count, counts.count / 2);
    free(counts.items);
    for (size_t rank = 0;; rank++) {
        int64_t count =
            gw_run_rank_rows(input->run, GW_OPERATIONS, gw_input_number(input, rank)).count;
        if (count * 2 >= usual && count <= usual * 2)
            return rank;
    }
}

static gw_status read_ranges(const gw_input *input, gw_marks *marks)
{
    gw_map index = {0};
    gw_cursor *cursor = gw_input_cursor(input, GW_RANGES, marks->rank, GW_RANGE_SPAN);
    for (const gw_range_row *row; (row = gw_cursor_next(cursor));) {
        const char *name = gw_input_text(input, row->name);
        if (!name || row->start == GW_NULL || row->end <= row->start)
            continue;
        if (input->step_at && gw_range_has_name(name, input->step_at))
            gw_push(&marks->asked, row->start);
        size_t length = gw_range_stem_length(name);
        size_t at = gw_map_number(&index, gw_hash_bytes(name, length));
        if (at >= marks->ranges.count)
            gw_push(&marks->ranges, {.name = gw_format("%.*s", (int)length, name),
                                     .named_like_a_step = has_one_of(name, step_words)});
        gw_stretches *instances = &marks->ranges.items[at].instances;
        if (instances->count == 0 || row->start >= instances->items[instances->count - 1].end)
            gw_push(instances, {row->start, row->end});
    }
    gw_map_free(&index);
    return gw_cursor_close(cursor);
}

gw_status gw_find_names(const gw_input *input, gw_names *names)
{
    *names = (gw_names){0};
    const char *const asked[] = {input->step_at, NULL};
    for (size_t number = 0; number < gw_run_text_count(input->run); number++) {
        const char *text = gw_input_text(input, (int64_t)number);
        if (has_one_of(text, optimizer_words))
            gw_map_set(&names->optimizers, number, true);
        if (has_one_of(text, asked))
            gw_map_set(&names->asked_kernels, number, true);
        if (text && *asked && strcmp(text, *asked) == 0)
            gw_map_set(&names->asked_calls, number, true);
    }
    return gw_name_collective_kernels(input, &names->collectives);
}

void gw_names_free(gw_names *names)
{
    gw_map_free(&names->collectives);
    gw_map_free(&names->optimizers);
    gw_map_free(&names->asked_calls);
    gw_map_free(&names->asked_kernels);
}

/* Adds when each row of a table was issued that has one of the names. With `bursts`, only the first
 * of several in a row counts. */
static gw_status read_issues(const gw_input *input, size_t rank, gw_kind kind, const gw_map *names,
                             bool bursts, gw_numbers *times)
{
    if (names->count == 0)
        return GW_OK;
    size_t name = GW_COLUMN(gw_kernel_row, name), start = GW_COLUMN(gw_kernel_row, start);
    size_t launch = kind == GW_KERNELS ? GW_COLUMN(gw_kernel_row, launch) : start;
    _Static_assert(GW_COLUMN(gw_kernel_row, name) == GW_COLUMN(gw_mpi_call_row, name) &&
                       GW_COLUMN(gw_kernel_row, name) == GW_COLUMN(gw_cuda_call_row, name),
                   "the three tables begin alike");
    gw_cursor *cursor = gw_input_cursor(
        input, kind, rank, UINT64_C(1) << name | UINT64_C(1) << start | UINT64_C(1) << launch);
    bool in_burst = false;
    for (const int64_t *row; (row = gw_cursor_next(cursor));) {
        bool fits = gw_map_get(names, (uint64_t)row[name]) != GW_NULL;
        if (fits && !in_burst && gw_input_includes(input, row[start], row[start]))
            gw_push(times, gw_known_or(row[launch], row[start]));
        in_burst = fits && bursts;
    }
    gw_sort_numbers(times->items, times->count);
    return gw_cursor_close(cursor);
}

gw_status gw_refuse_step_at(const gw_input *input, size_t found)
{
    return gw_fail_usage("--step-at '%s': rank %lld has %zu ranges, kernels or calls of that name, "
                         "and %lld are needed; give the name of one that runs once in each step",
                         input->step_at,
                         (long long)gw_input_number(input, gw_choose_typical_rank(input)), found,
                         (long long)gw_policy.fewest_steps);
}

static gw_status read_asked(const gw_input *input, const gw_names *names, gw_marks *marks)
{
    static const gw_kind kinds[] = {GW_MPI_CALLS, GW_CUDA_CALLS, GW_KERNELS};
    for (size_t i = 0; i < GW_COUNT_OF(kinds) && marks->asked.count == 0; i++)
        if (read_issues(input, marks->rank, kinds[i],
                        kinds[i] == GW_KERNELS ? &names->asked_kernels : &names->asked_calls, false,
                        &marks->asked) != GW_OK)
            return GW_FAILED;
    bool enough = (int64_t)marks->asked.count >= gw_policy.fewest_steps;
    return enough || !gw_segment_is_whole(input->segment)
               ? GW_OK
               : gw_refuse_step_at(input, marks->asked.count);
}

static int compare_starts(const void *left, const void *right)
{
    return gw_compare(((const gw_stretch *)left)->start, ((const gw_stretch *)right)->start);
}

static gw_status read_replays(const gw_input *input, gw_marks *marks)
{
    gw_stretches all = {0};
    gw_cursor *cursor =
        gw_cursor_open(input->run, GW_REPLAYS, gw_run_rows(input->run, GW_REPLAYS), GW_ALL_COLUMNS);
    for (const gw_replay_row *row; (row = gw_cursor_next(cursor));)
        gw_push(&all, {row->start, row->end});
    gw_sort(all.items, all.count, sizeof *all.items, compare_starts);
    GW_EACH (replay, &all)
        gw_stretches_add(&marks->held_up, replay->start, replay->end);
    free(all.items);
    return gw_cursor_close(cursor);
}

gw_status gw_load_marks(const gw_input *input, const gw_names *names, gw_marks *marks)
{
    *marks = (gw_marks){gw_choose_typical_rank(input), .asked_name = input->step_at,
                        .pauses = input->pauses, .judges_all_replays = input->judges_all_replays};
    if (read_ranges(input, marks) != GW_OK || read_replays(input, marks) != GW_OK)
        return GW_FAILED;
    if (input->step_at)
        return read_asked(input, names, marks);
    if (gw_load_call_sites(input, marks) != GW_OK)
        return GW_FAILED;
    return read_issues(input, marks->rank, GW_KERNELS, &names->optimizers, true, &marks->optimizer);
}

void gw_marks_free(gw_marks *marks)
{
    GW_EACH (family, &marks->ranges) {
        free(family->name);
        free(family->instances.items);
    }
    free(marks->ranges.items);
    free(marks->asked.items);
    free(marks->optimizer.items);
    free(marks->held_up.items);
    free(marks->sites.items);
    free(marks->call_sites.items);
}
