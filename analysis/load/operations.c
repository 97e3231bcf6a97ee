/* Reads /operations into parts, and groups them into the intervals that carry them. */
#include "analysis/load/reading.h"

typedef struct {
    gw_part part;
    int64_t start, end, row, match, polled, thread;
    uint8_t library;
} carried_part;

static int32_t index_or_none(int64_t index, size_t count)
{
    return index >= 0 && (uint64_t)index < count ? (int32_t)index : GW_NONE;
}

static carried_part describe(const gw_input *input, const gw_operation_row *row, size_t texts)
{
    bool known_kind = (uint64_t)row->kind < gw_operation_kind_enum.count;
    bool posted_before = row->library == GW_LIBRARY_MPI && row->start != GW_NULL &&
                         row->start < row->interval_start && row->start >= input->from;
    return (carried_part){
        .part.arrival = posted_before ? row->start : row->interval_start,
        .part.bytes = row->bytes >= 0 ? row->bytes : GW_NULL,
        .part.match = GW_NONE,
        .part.communicator = index_or_none(row->communicator, input->communicators.count),
        .part.algorithm = index_or_none(gw_known_or(row->file, row->algorithm), texts),
        .part.protocol = index_or_none(row->protocol, texts),
        .part.post = GW_NONE,
        .part.kind = known_kind ? (uint8_t)row->kind : GW_OP_UNKNOWN,
        .part.root =
            gw_operation_is_message(row->kind) ? GW_NONE : index_or_none(row->peer, INT32_MAX),
        .part.is_root = row->peer != GW_NULL && row->peer == row->member,
        .start = row->interval_start,
        .end = row->end,
        .row = row->interval,
        .polled = row->polled,
        .thread = row->thread,
        .match = row->match,
        .library = row->library == GW_LIBRARY_MPI ? GW_LIBRARY_MPI : GW_LIBRARY_NCCL,
    };
}

static int compare_carried(const void *left, const void *right)
{
    const carried_part *a = left, *b = right;
    if (a->start != b->start)
        return gw_compare(a->start, b->start);
    if (a->library != b->library)
        return gw_compare(a->library, b->library);
    if (a->row != b->row)
        return gw_compare(a->row, b->row);
    return gw_compare(a->part.interval, b->part.interval);
}

static void add_part(gw_reading *reading, const carried_part *carried, bool is_first)
{
    if (is_first)
        gw_push(&reading->intervals,
                {.start = carried->start,
                 /* Never empty, so that an interval's end always follows its start. */
                 .end = gw_max(carried->end, carried->start + 1),
                 .row = carried->row,
                 .rank = (int32_t)reading->index,
                 .task = GW_NONE,
                 .first_part = (int32_t)reading->parts.count,
                 .blocker = GW_NONE,
                 .stalled = GW_NONE,
                 .library = carried->library});
    gw_interval *interval = &reading->intervals.items[reading->intervals.count - 1];
    interval->part_count++;
    interval->bytes += gw_known_or(carried->part.bytes, 0);
    gw_push(&reading->parts, carried->part);
    gw_push(&reading->matches, carried->match);
    reading->parts.items[reading->parts.count - 1].interval = (int32_t)reading->intervals.count - 1;
}

static int32_t add_without_library(gw_reading *reading, gw_meeting meeting, int64_t row)
{
    gw_part part = {.arrival = meeting.start,
                    .bytes = GW_NULL,
                    .match = GW_NONE,
                    .communicator = GW_NONE,
                    .root = GW_NONE,
                    .algorithm = index_or_none(meeting.name, INT32_MAX),
                    .protocol = GW_NONE,
                    .post = GW_NONE,
                    .kind = (uint8_t)meeting.kind};
    add_part(reading,
             &(carried_part){part, meeting.start, meeting.end, row, meeting.match,
                             .library = GW_OWN_KERNEL},
             true);
    return (int32_t)reading->intervals.count - 1;
}

int32_t gw_add_own_kernel(gw_reading *reading, const gw_activity *kernel, int64_t kind)
{
    return add_without_library(
        reading, (gw_meeting){kind, kernel->name, GW_NULL, kernel->start, kernel->end},
        kernel->row);
}

gw_event_in_flight gw_add_meeting(gw_reading *reading, gw_meeting meeting)
{
    int32_t interval = add_without_library(reading, meeting, GW_NULL);
    reading->intervals.items[interval].task = 0; /* it will get one */
    return (gw_event_in_flight){
        .issued = meeting.start,
        .start = meeting.start,
        .end = meeting.end,
        .name = GW_NONE,
        .lane = GW_NONE,
        .interval = interval,
        .doing = GW_DOING_NCCL,
        .launched = true,
        .selected = gw_input_selects(reading->input, reading->index, meeting.start)};
}

/* `most` is the main thread's count of operations, and `others` has those of the rest. */
static void count_for_thread(gw_reading *reading, int64_t thread, int64_t *most, gw_map *others)
{
    if (thread == reading->main_thread) {
        ++*most;
    } else if (gw_add_to_sum(others, (uint64_t)thread, 1) > *most) {
        gw_map_set(others, (uint64_t)reading->main_thread, (*most)++);
        reading->main_thread = thread;
    }
}

gw_status gw_read_operations(gw_reading *reading)
{
#define WITH(field) GW_WITH(gw_operation_row, field)
    uint64_t unused = WITH(rank) | WITH(process) | WITH(posted) | WITH(tag) | WITH(ordinal) |
                      WITH(round) | WITH(datatype) | WITH(correlation) | WITH(graph_node) |
                      WITH(stream) | WITH(basis) | WITH(path) | WITH(estimated);
    const gw_input *input = reading->input;
    GW_VEC(carried_part) parts = {0};
    gw_map threads = {0};
    int64_t most = 0;
    gw_cursor *cursor = gw_input_cursor(input, GW_OPERATIONS, reading->index, ~unused);
    size_t texts = gw_run_text_count(input->run);
    gw_reserve(&parts, gw_cursor_rows_left(cursor));
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        if (row->interval == GW_NULL || !gw_input_includes(input, row->interval_start, row->end))
            continue;
        carried_part carried = describe(input, row, texts);
        carried.part.interval = (int32_t)parts.count; /* until grouped: keeps the sort stable */
        gw_push(&parts, carried);
        if (row->library == GW_LIBRARY_MPI)
            count_for_thread(reading, row->thread, &most, &threads);
    }
    gw_reserve(&reading->intervals, parts.count);
    gw_reserve(&reading->parts, parts.count);
    gw_reserve(&reading->matches, parts.count);
    gw_reserve(&reading->tasks, parts.count * 2);
    gw_sort_mostly_sorted(parts.items, parts.count, sizeof *parts.items, compare_carried);
    GW_EACH (carried, &parts) {
        bool is_first = carried == parts.items || carried->row != carried[-1].row ||
                        carried->library != carried[-1].library;
        if (is_first && carried->thread == reading->main_thread && carried->polled >= input->from &&
            carried->polled < carried->start)
            gw_push(&reading->loops, {(int32_t)reading->intervals.count, carried->polled});
        add_part(reading, carried, is_first);
    }
    gw_choose_waiting_loops(reading);
    gw_map_free(&threads);
    free(parts.items);
    return gw_cursor_close(cursor);
}
