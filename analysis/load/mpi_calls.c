#include "analysis/load/mpi_calls.h"

typedef struct {
    const gw_input *input;
    const gw_model *model;
    gw_mpi_call_sums *ranks;
} summing;

typedef struct {
    gw_cursor *cursor;
    const gw_operation_row *next;
} operations;

/* Passes the operations that were posted before a time, and adds them to `figures` if given. */
static void add_posted(operations *ops, int64_t before, gw_mpi_figures *figures)
{
    for (; ops->next && ops->next->posted < before; ops->next = gw_cursor_next(ops->cursor)) {
        if (!figures || ops->next->library != GW_LIBRARY_MPI || ops->next->bytes <= 0)
            continue;
        figures->bytes += ops->next->bytes;
        figures->sent += ops->next->kind == GW_OP_SEND ? ops->next->bytes : 0;
    }
}

static gw_mpi_calls *sum_of(gw_mpi_call_sums *sums, gw_map *numbers, const gw_mpi_call_row *call)
{
    size_t number =
        gw_map_number(numbers, gw_hash_mix((uint64_t)call->name,
                                           (uint64_t)call->process << 32 ^ (uint32_t)call->path));
    if (number >= sums->count)
        gw_push(sums, {call->name, call->process, .path = call->path});
    return &sums->items[number];
}

/* Intervals and calls are both in order of start. Returns the first interval of a later call. */
static const gw_interval *add_wait(const gw_interval *interval, const gw_interval *end, int64_t row,
                                   gw_mpi_figures *figures)
{
    for (; interval < end && (interval->library != GW_LIBRARY_MPI || interval->row <= row);
         interval++) {
        if (interval->library == GW_LIBRARY_MPI && interval->row == row && interval->matched) {
            figures->matched++;
            figures->wait += gw_interval_wait(interval);
        }
    }
    return interval;
}

/* An operation belongs to the last call that had begun when it was posted. */
static gw_status read_rank(void *context, size_t rank)
{
#define CALL(field) GW_WITH(gw_mpi_call_row, field)
#define OPERATION(field) GW_WITH(gw_operation_row, field)
    const summing *s = context;
    const gw_input *input = s->input;
    const gw_rank *of = &s->model->ranks.items[rank];
    if (!gw_input_shows(input, rank) ||
        gw_run_rank_rows(input->run, GW_MPI_CALLS, gw_input_number(input, rank)).count == 0)
        return GW_OK;
    gw_cursor *calls = gw_input_cursor(input, GW_MPI_CALLS, rank,
                                       CALL(name) | CALL(process) | CALL(path) | CALL(start) |
                                           CALL(end) | CALL(calls));
    operations ops = {.cursor = gw_input_cursor(input, GW_OPERATIONS, rank,
                                                OPERATION(posted) | OPERATION(library) |
                                                    OPERATION(kind) | OPERATION(bytes))};
    ops.next = gw_cursor_next(ops.cursor);
    const gw_interval *interval = s->model->intervals.items + of->first_interval;
    const gw_interval *after = interval + of->interval_count;
    gw_map numbers = {0};
    gw_mpi_figures *last = NULL;
    int64_t end = GW_NULL;
    for (const gw_mpi_call_row *call; (call = gw_cursor_next(calls));) {
        add_posted(&ops, gw_min(call->start, end + 1), last);
        add_posted(&ops, call->start, last = NULL);
        if (!gw_input_includes(input, call->start, call->end) ||
            !gw_segment_owns(s->model->segment, call->start) ||
            !gw_input_selects(input, rank, call->start))
            continue;
        gw_mpi_calls *sum = sum_of(&s->ranks[rank], &numbers, call);
        last = &sum->figures;
        end = call->end;
        last->calls += gw_max(1, call->calls);
        last->time += end - call->start;
        sum->longest = gw_max(sum->longest, (end - call->start) / gw_max(1, call->calls));
        if (s->model->aligned)
            interval = add_wait(interval, after, gw_cursor_row(calls), last);
    }
    add_posted(&ops, end + 1, last);
    gw_map_free(&numbers);
    gw_status status = gw_cursor_close(ops.cursor);
    return gw_cursor_close(calls) == GW_OK ? status : GW_FAILED;
}

gw_status gw_load_mpi_calls(const gw_input *input, const gw_model *model, gw_mpi_call_sums *ranks)
{
    return gw_input_each_rank(input, read_rank, &(summing){input, model, ranks});
}
