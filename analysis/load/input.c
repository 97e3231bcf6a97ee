#include "analysis/load/input.h"

#include <string.h>

#include "base/parallel.h"
#include "base/rank_list.h"
#include "base/search.h"
#include "base/units.h"

#define LOAD(input, kind, vector) \
    gw_run_load((input)->run, kind, (void **)&(input)->vector.items, &(input)->vector.count)

static gw_status load_tables(gw_input *input)
{
    bool loaded =
        LOAD(input, GW_RANKS, ranks) == GW_OK && LOAD(input, GW_PROCESSES, processes) == GW_OK &&
        LOAD(input, GW_DEVICES, devices) == GW_OK &&
        LOAD(input, GW_COMMUNICATORS, communicators) == GW_OK &&
        LOAD(input, GW_MEMBERS, members) == GW_OK && LOAD(input, GW_CLOCKS, clocks) == GW_OK &&
        LOAD(input, GW_CLOCK_KNOTS, knots) == GW_OK;
    if (!loaded)
        return GW_FAILED;
    bool sound = input->ranks.count > 0;
    GW_EACH (rank, &input->ranks)
        sound &= (uint64_t)rank->process < input->processes.count &&
                 (uint64_t)rank->clock < input->clocks.count && rank->rank >= 0 &&
                 (rank == input->ranks.items || rank[-1].rank < rank->rank);
    return sound ? GW_OK
                 : gw_fail("the run file's /ranks table is damaged; merge the traces again");
}

size_t gw_range_stem_length(const char *name)
{
    size_t whole = strlen(name), length = whole;
    while (length > 0 && name[length - 1] >= '0' && name[length - 1] <= '9')
        length--;
    while (length > 0 && length < whole && strchr("#_-:= ", name[length - 1]))
        length--;
    return length ? length : whole;
}

bool gw_range_has_name(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);
    return name && strncmp(name, wanted, length) == 0 &&
           (name[length] == '\0' || gw_range_stem_length(name) == length);
}

static gw_status find_ranges(void *context, size_t rank)
{
    const gw_input *input = context;
    gw_cursor *cursor = gw_input_cursor(input, GW_RANGES, rank, GW_RANGE_SPAN);
    for (const gw_range_row *range; (range = gw_cursor_next(cursor));)
        if (gw_range_has_name(gw_input_text(input, range->name), input->range))
            gw_stretches_add(&input->in_range[rank], range->start, range->end);
    return gw_cursor_close(cursor);
}

static gw_status select_range(gw_input *input)
{
    input->in_range = gw_allocate(input->ranks.count, sizeof *input->in_range);
    if (gw_input_each_rank(input, find_ranges, input) != GW_OK)
        return GW_FAILED;
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        if (input->in_range[rank].count)
            return GW_OK;
    return gw_fail_usage("--range: no rank has a range named '%s'; give the whole name, with or "
                         "without its closing number",
                         input->range);
}

static gw_status find_pauses(gw_input *input, size_t rank)
{
    gw_stretches *pauses = &input->pauses[rank];
    gw_cursor *cursor = gw_input_cursor(input, GW_WINDOWS, rank, GW_ALL_COLUMNS);
    for (const gw_window_row *row; (row = gw_cursor_next(cursor));) {
        if (row->process != input->ranks.items[rank].process ||
            !gw_input_includes(input, row->time, row->time))
            continue;
        gw_stretch *last = pauses->count ? &pauses->items[pauses->count - 1] : NULL;
        bool paused = last && last->end == GW_LATEST_STAMP;
        if (paused && row->open == 1)
            last->end = gw_max(last->start, row->time);
        else if (!paused && row->open != 1)
            gw_push(pauses, {row->time, GW_LATEST_STAMP});
    }
    return gw_cursor_close(cursor);
}

static gw_status find_ending(gw_input *input, size_t rank)
{
    gw_row_clear(GW_PROCESS_ENDINGS, &input->endings[rank]);
    gw_cursor *cursor = gw_input_cursor(input, GW_PROCESS_ENDINGS, rank, GW_ALL_COLUMNS);
    for (const gw_ending_row *row; (row = gw_cursor_next(cursor));)
        if (row->process == input->ranks.items[rank].process)
            input->endings[rank] = *row;
    return gw_cursor_close(cursor);
}

static gw_status find_pauses_and_endings(gw_input *input)
{
    input->pauses = gw_allocate(input->ranks.count, sizeof *input->pauses);
    input->endings = gw_allocate(input->ranks.count, sizeof *input->endings);
    for (size_t rank = 0; rank < input->ranks.count; rank++)
        if (find_pauses(input, rank) != GW_OK || find_ending(input, rank) != GW_OK)
            return GW_FAILED;
    return GW_OK;
}

static gw_status load(gw_input *input, gw_run *run, const gw_selection *selection, bool by_gpu)
{
    *input = (gw_input){.run = run,
                        .start = GW_LATEST_STAMP,
                        .end = -GW_LATEST_STAMP,
                        .from = -GW_LATEST_STAMP,
                        .to = GW_LATEST_STAMP,
                        .range = selection->range,
                        .shown_ranks = selection->ranks,
                        .step_at = selection->step_at,
                        .collective_kernels = selection->collective_kernels,
                        .is_latest = selection->is_latest,
                        .aligned = true};
    if (load_tables(input) != GW_OK ||
        (by_gpu && gw_split_ranks(run, &input->devices, &input->ranks, &input->shares) != GW_OK) ||
        find_pauses_and_endings(input) != GW_OK)
        return GW_FAILED;
    GW_EACH (clock, &input->clocks)
        input->aligned &= clock->source != GW_CLOCK_FAILED;
    GW_EACH (process, &input->processes) {
        if (gw_input_includes(input, process->started, process->started))
            input->start = gw_min(input->start, process->started);
        if (gw_input_includes(input, process->last_seen, process->last_seen))
            input->end = gw_max(input->end, process->last_seen);
    }
    input->end = gw_max(input->start, input->end);

    int64_t duration = input->end - input->start;
    if (selection->from > duration)
        return gw_fail_usage("--from %s lies after the end of the run, which lasts %s",
                             gw_show_duration(selection->from).text,
                             gw_show_duration(duration).text);
    if (selection->from != GW_NULL)
        input->from = input->start + selection->from;
    if (selection->to != GW_NULL && selection->to < duration)
        input->to = input->start + selection->to;
    return input->range ? select_range(input) : GW_OK;
}

gw_status gw_input_load(gw_input *input, gw_run *run, const gw_selection *selection)
{
    return load(input, run, selection, false);
}

gw_status gw_input_load_by_gpu(gw_input *input, gw_run *run, const gw_selection *selection)
{
    return load(input, run, selection, true);
}

void gw_input_free(gw_input *input)
{
    gw_rank_shares_free(input->shares);
    for (size_t rank = 0; input->in_range && rank < input->ranks.count; rank++)
        free(input->in_range[rank].items);
    free(input->in_range);
    for (size_t rank = 0; input->pauses && rank < input->ranks.count; rank++)
        free(input->pauses[rank].items);
    free(input->pauses);
    free(input->endings);
    gw_call_tree_free(&input->tree);
    free(input->ranks.items);
    free(input->processes.items);
    free(input->devices.items);
    free(input->communicators.items);
    free(input->members.items);
    free(input->clocks.items);
    free(input->knots.items);
}

gw_input gw_input_narrow(const gw_input *whole, gw_segment segment, gw_stretch read)
{
    gw_input part = *whole;
    part.segment = segment;
    part.from = gw_max(whole->from, read.start);
    part.to = gw_min(whole->to, read.end);
    part.is_narrow = part.from > -GW_LATEST_STAMP || part.to < GW_LATEST_STAMP;
    return part;
}

int32_t gw_input_find_rank(const gw_input *input, int64_t number)
{
    size_t rank = GW_SKIP_WHILE(i, 0, input->ranks.count, input->ranks.items[i].rank < number);
    return rank < input->ranks.count && gw_input_number(input, rank) == number ? (int32_t)rank
                                                                               : GW_NONE;
}

int32_t gw_input_find_member(const gw_input *input, const gw_member_row *member)
{
    int32_t first = gw_input_find_rank(input, member->rank);
    return first == GW_NONE || !input->shares
               ? first
               : gw_owner_of_member(&input->shares[first], member->communicator, member->member);
}

int32_t gw_input_find_gpu(const gw_input *input, const gw_device_row *device)
{
    int32_t first = gw_input_find_rank(input, device->rank);
    return first == GW_NONE || !input->shares
               ? first
               : gw_owner_of_gpu(&input->shares[first], device->process, device->device);
}

gw_cursor *gw_input_whole_cursor(const gw_input *input, gw_kind kind, size_t rank, uint64_t columns)
{
    if (input->is_narrow && gw_schema_time_column(kind) >= 0)
        return gw_cursor_open_during(input->run, kind, gw_input_number(input, rank), input->from,
                                     input->to, columns);
    gw_row_range rows = gw_run_rank_rows(input->run, kind, gw_input_number(input, rank));
    return gw_cursor_open(input->run, kind, rows, columns);
}

gw_cursor *gw_input_cursor(const gw_input *input, gw_kind kind, size_t rank, uint64_t columns)
{
    if (!gw_input_gpu(input, rank))
        return gw_input_whole_cursor(input, kind, rank, columns);
    const gw_rank_share *share = &input->shares[rank];
    gw_cursor *cursor =
        gw_input_whole_cursor(input, kind, rank, columns | gw_share_columns(share, kind));
    gw_cursor_filter(cursor, gw_share_has_row, share);
    return cursor;
}

bool gw_input_selects(const gw_input *input, size_t rank, int64_t issued)
{
    return !input->in_range || gw_stretches_overlap(&input->in_range[rank], issued, issued + 1) > 0;
}

size_t gw_input_window(const gw_input *input, size_t rank, int64_t time)
{
    return gw_stretches_find(&input->pauses[rank], time);
}

bool gw_input_shows(const gw_input *input, size_t rank)
{
    return !input->shown_ranks ||
           gw_rank_list_has(input->shown_ranks, gw_input_number(input, rank));
}

gw_status gw_input_each_rank(const gw_input *input, gw_status (*work)(void *context, size_t rank),
                             void *context)
{
    return gw_parallel_try(input->ranks.count, work, context);
}
