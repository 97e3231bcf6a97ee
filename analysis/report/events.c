#include "analysis/report/events.h"

#include <inttypes.h>

#include "analysis/policy.h"
#include "format/operation.h"

/* Where a kind has the columns of an event. Those before `name` are the same in all. */
typedef struct {
    gw_kind kind;
    size_t track, issued;
    size_t correlation; /* 0 if it has none */
} source;

#define ON_HOST(type) GW_COLUMN(type, thread), GW_COLUMN(type, start)
#define ON_GPU(type) GW_COLUMN(type, stream), GW_COLUMN(type, launch), GW_COLUMN(type, correlation)

/* At equal times the outer of two events comes first, and a launch before its kernel. */
static const source sources[GW_EVENT_SOURCES] = {
    {GW_RANGES, ON_HOST(gw_range_row), 0},
    {GW_MPI_CALLS, ON_HOST(gw_mpi_call_row), 0},
    {GW_CUDA_CALLS, ON_HOST(gw_cuda_call_row), GW_COLUMN(gw_cuda_call_row, correlation)},
    {GW_KERNELS, ON_GPU(gw_kernel_row)},
    {GW_COPIES, ON_GPU(gw_copy_row)},
};

static bool is_selected(const gw_input *input, size_t rank, int64_t start, int64_t end,
                        int64_t issued)
{
    return start > -GW_LATEST_STAMP && end >= start && end < GW_LATEST_STAMP && start < input->to &&
           (start >= input->from || end > input->from) &&
           gw_input_selects(input, rank, gw_known_or(issued, start));
}

static gw_status read_operations(const gw_input *input, size_t rank, int64_t earlier_rows,
                                 gw_carried_list *list)
{
#define WITH(field) GW_WITH(gw_operation_row, field)
    gw_cursor *cursor = gw_cursor_open_looking_back(
        input->run, GW_OPERATIONS, gw_input_number(input, rank), input->from,
        input->to + gw_policy.stamp_error,
        WITH(library) | WITH(interval) | WITH(interval_start) | WITH(end) | WITH(posted) |
            WITH(kind) | WITH(match) | WITH(communicator) | WITH(bytes) | WITH(member) | WITH(peer),
        earlier_rows);
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        int64_t issued = row->library == GW_LIBRARY_MPI ? GW_NULL : row->posted;
        if (row->interval == GW_NULL ||
            !is_selected(input, rank, row->interval_start, row->end, issued))
            continue;
        int64_t kind = gw_enum_name(&gw_operation_kind_enum, row->kind) ? row->kind : GW_OP_UNKNOWN;
        int64_t members = row->communicator == GW_NULL
                              ? GW_NULL
                              : input->communicators.items[row->communicator].size;
        gw_push(list, {row->library, row->interval, row->interval_start, row->end, kind,
                       row->communicator, row->match, gw_operation_size(kind, row->bytes, members),
                       row->peer != GW_NULL && row->peer == row->member});
    }
    return gw_cursor_close(cursor);
}

gw_status gw_events_read_operations(const gw_input *input, size_t rank, gw_carried_list *list)
{
    return read_operations(input, rank, INT64_MAX, list);
}

static int compare_carriers(const void *left, const void *right)
{
    const gw_carried *a = left, *b = right;
    return a->library != b->library ? gw_compare(a->library, b->library)
                                    : gw_compare(a->interval, b->interval);
}

static void find_operations(const gw_carried_list *list, gw_event *event, int64_t row_number)
{
    gw_carried key = {.library = event->on_gpu ? GW_LIBRARY_NCCL : GW_LIBRARY_MPI,
                      .interval = row_number};
    const gw_carried *first =
        list->count ? bsearch(&key, list->items, list->count, sizeof key, compare_carriers) : NULL;
    if (!first)
        return;
    while (first > list->items && compare_carriers(first - 1, &key) == 0)
        first--;
    event->operations = first;
    for (; first < list->items + list->count && compare_carriers(first, &key) == 0; first++)
        event->operation_count++;
}

static void advance(gw_events *events, size_t index)
{
    const source *from = &sources[index];
    gw_event *head = &events->heads[index];
    for (const int64_t *row; (row = gw_cursor_next(events->cursors[index]));) {
        const gw_range_row *common = (const gw_range_row *)row;
        if (!is_selected(events->input, events->rank, common->start, common->end,
                         row[from->issued]))
            continue;
        *head = (gw_event){
            .kind = from->kind,
            .row = row,
            .start = common->start,
            .end = common->end,
            .issued = row[from->issued],
            .name = common->name,
            .process = common->process,
            .correlation = from->correlation ? row[from->correlation] : GW_NULL,
            .track = row[from->track],
            .on_gpu = from->kind == GW_KERNELS || from->kind == GW_COPIES,
        };
        if (from->kind == GW_KERNELS || from->kind == GW_MPI_CALLS)
            find_operations(&events->operations, head, gw_cursor_row(events->cursors[index]));
        return;
    }
    head->row = NULL;
}

static void forget_unfinished(gw_events *events, const gw_event *call)
{
    for (size_t i = 0; i < events->unfinished.count; i++) {
        gw_event *open = &events->unfinished.items[i];
        if (open->start == call->start && open->track == call->track)
            *open = events->unfinished.items[--events->unfinished.count];
    }
}

static gw_status read_unfinished(gw_events *events)
{
    const gw_input *input = events->input;
    gw_cursor *cursor =
        gw_input_cursor(input, GW_HEARTBEATS, events->rank, GW_WITH(gw_heartbeat_row, time));
    int64_t last_beat = GW_NULL;
    for (const gw_heartbeat_row *row; (row = gw_cursor_next(cursor));)
        last_beat = row->time;
    if (gw_cursor_close(cursor) != GW_OK)
        return GW_FAILED;

    cursor = gw_input_cursor(input, GW_OPEN_CALLS, events->rank, GW_ALL_COLUMNS);
    for (const gw_open_call_row *row; (row = gw_cursor_next(cursor));) {
        gw_event call = {GW_OPEN_CALLS, NULL,         row->start, row->time,           row->start,
                         row->name,     row->process, GW_NULL,    .track = row->thread};
        if (row->time < last_beat ||
            !is_selected(input, events->rank, call.start, call.end, GW_NULL))
            continue;
        forget_unfinished(events, &call);
        gw_push(&events->unfinished, call);
    }
    return gw_cursor_close(cursor);
}

void gw_events_open(gw_events *events, const gw_input *input, size_t rank, int64_t earlier_rows)
{
    *events = (gw_events){.input = input, .rank = rank, .given = GW_NONE};
    gw_carried_list *operations = &events->operations;
    events->status = read_unfinished(events);
    if (events->status == GW_OK)
        events->status = read_operations(input, rank, earlier_rows, operations);
    gw_sort(operations->items, operations->count, sizeof *operations->items, compare_carriers);
    for (size_t i = 0; i < GW_EVENT_SOURCES; i++) {
        events->cursors[i] =
            gw_cursor_open_looking_back(input->run, sources[i].kind, gw_input_number(input, rank),
                                        input->from, input->to, GW_ALL_COLUMNS, earlier_rows);
        advance(events, i);
    }
}

const gw_event *gw_events_next(gw_events *events)
{
    if (events->given != GW_NONE)
        advance(events, (size_t)events->given);
    events->given = GW_NONE;
    for (int i = 0; i < GW_EVENT_SOURCES; i++)
        if (events->heads[i].row && (events->given == GW_NONE ||
                                     events->heads[i].start < events->heads[events->given].start))
            events->given = i;
    if (events->given == GW_NONE)
        return events->unfinished.count ? &events->unfinished.items[--events->unfinished.count]
                                        : NULL;
    if (events->heads[events->given].kind != GW_RANGES)
        forget_unfinished(events, &events->heads[events->given]);
    return &events->heads[events->given];
}

gw_status gw_events_close(gw_events *events)
{
    for (size_t i = 0; i < GW_EVENT_SOURCES; i++)
        if (gw_cursor_close(events->cursors[i]) != GW_OK)
            events->status = GW_FAILED;
    free(events->operations.items);
    free(events->unfinished.items);
    return events->status;
}

int64_t gw_event_device(const gw_event *event)
{
    _Static_assert(GW_COLUMN(gw_kernel_row, device) == GW_COLUMN(gw_copy_row, device), "shared");
    return event->on_gpu ? gw_known_or(event->row[GW_COLUMN(gw_copy_row, device)], 0) : GW_NULL;
}

uint64_t gw_event_track_key(const gw_event *event)
{
    uint64_t key =
        gw_hash_mix(event->kind == GW_RANGES || event->kind == GW_OPEN_CALLS ? event->kind : 0,
                    (uint64_t)event->process);
    return gw_hash_mix(gw_hash_mix(key, (uint64_t)gw_event_device(event)), (uint64_t)event->track);
}

char *gw_event_track_name(const gw_event *event, int64_t gpu)
{
    int64_t number = gw_known_or(event->track, 0);
    return event->on_gpu ? gw_format("GPU %" PRId64 " stream %" PRId64,
                                     gw_known_or(gpu, gw_event_device(event)), number)
                         : gw_format("Thread %" PRId64 "%s", number,
                                     event->kind == GW_RANGES       ? " ranges"
                                     : event->kind != GW_OPEN_CALLS ? ""
                                                                    : " unfinished");
}
