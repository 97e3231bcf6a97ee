/* Finds what a rank was doing. An NCCL operation without a kernel is only queued, unless it is the
 * earliest launch that has not finished: all that it can depend on is then done. */
#include <string.h>

#include "analysis/load/load.h"
#include "analysis/policy.h"

enum {
    MOST_SUSPECTS = 1 << 16,
    LONGEST_CONTEXT = 16, /* kernels before one that never finished, by which its place is known */
};

typedef struct {
    const gw_hang *hang;
    const gw_input *input;
    size_t rank;
    gw_standing *standing;
} examination;

static gw_cursor *open_table(const examination *e, gw_kind kind)
{
    return gw_input_cursor(e->input, kind, e->rank, GW_ALL_COLUMNS);
}

static bool is_main(const examination *e, int64_t process)
{
    return process == e->input->ranks.items[e->rank].process;
}

static gw_status find_ending(const examination *e)
{
    gw_ending_row *ending = &e->standing->ending;
    *ending = e->input->endings[e->rank];
    if (ending->time >= e->hang->moment || ending->kind == GW_ENDING_RUNNING)
        ending->kind = GW_NULL;
    return GW_OK;
}

static gw_status find_pause(const examination *e)
{
    gw_cursor *cursor = open_table(e, GW_WINDOWS);
    for (const gw_window_row *row; (row = gw_cursor_next(cursor));)
        if (is_main(e, row->process) && row->time < e->hang->moment)
            e->standing->paused = row->open == 0;
    return gw_cursor_close(cursor);
}

static gw_status find_cpu_share(const examination *e)
{
    gw_heartbeat_row first = {.cpu = GW_NULL};
    gw_cursor *cursor = open_table(e, GW_HEARTBEATS);
    for (const gw_heartbeat_row *row; (row = gw_cursor_next(cursor));) {
        if (!is_main(e, row->process) || row->cpu == GW_NULL || row->time < e->standing->progress ||
            row->time > e->standing->seen)
            continue;
        if (first.cpu == GW_NULL)
            first = *row;
        e->standing->cpu = gw_ratio(row->cpu - first.cpu, row->time - first.time);
    }
    return gw_cursor_close(cursor);
}

static gw_status find_open_calls(const examination *e)
{
    gw_standing *standing = e->standing;
    int64_t latest = GW_NULL;
    gw_cursor *cursor = open_table(e, GW_OPEN_CALLS);
    for (const gw_open_call_row *row; (row = gw_cursor_next(cursor));) {
        if (!is_main(e, row->process) || row->time > standing->seen ||
            row->time < standing->seen - gw_policy.heartbeat_slack)
            continue;
        if (row->time != latest)
            standing->stuck_in.count = 0;
        latest = row->time;
        standing->open_call = row->name;
        standing->open_since = gw_known_or(row->start, row->time);
        if (row->kind != GW_NULL && row->start != GW_NULL &&
            standing->seen - row->start >= e->hang->patience)
            gw_push(&standing->stuck_in, *row);
    }
    return gw_cursor_close(cursor);
}

/* When the last operation that finished was posted, of those before `before`. */
static gw_status find_last_posted(const examination *e, bool nccl_only, int64_t before,
                                  int64_t *posted)
{
    *posted = GW_NULL;
    gw_cursor *cursor = open_table(e, GW_OPERATIONS);
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));)
        if (row->end != GW_NULL && row->posted < before && is_main(e, row->process) &&
            (!nccl_only || row->library == GW_LIBRARY_NCCL))
            *posted = gw_max(*posted, row->posted);
    return gw_cursor_close(cursor);
}

/* The launches up to an operation, without its own, by their times. */
typedef struct {
    int64_t last;
    /* The first launches since the last operation that finished: 1 for a graph, 0 for a kernel. */
    gw_map suspects;
} launches;

static gw_status find_launches(const examination *e, const gw_operation_row *operation,
                               int64_t before, launches *found)
{
    int64_t since;
    if (find_last_posted(e, operation != NULL, before, &since) != GW_OK)
        return GW_FAILED;
    gw_cursor *cursor = open_table(e, GW_CUDA_CALLS);
    for (const gw_cuda_call_row *call; (call = gw_cursor_next(cursor)) && call->start <= before;) {
        if (call->kind != GW_CALL_LAUNCH || !is_main(e, call->process) ||
            (operation && call->correlation == operation->correlation))
            continue;
        found->last = call->start;
        /* Not a memset, which has no record if it is empty. */
        const char *name = gw_input_text(e->input, call->name);
        if (call->start > since && found->suspects.count < MOST_SUSPECTS && name &&
            strstr(name, "Launch"))
            gw_map_set(&found->suspects, (uint64_t)call->start, strstr(name, "Graph") != NULL);
    }
    return gw_cursor_close(cursor);
}

typedef struct {
    int64_t launch, name;
} launched_kernel;

static int compare_launches(const void *left, const void *right)
{
    return gw_compare(((const launched_kernel *)left)->launch,
                      ((const launched_kernel *)right)->launch);
}

/* A kernel that has not finished has no record, and its launch has no name. But programs repeat, so
 * it is taken to be the one that last followed the same kernels as were launched before it. */
static gw_status name_unfinished_kernel(const examination *e, int64_t launch)
{
    GW_VEC(launched_kernel) before = {0};
    gw_cursor *cursor =
        gw_input_cursor(e->input, GW_KERNELS, e->rank,
                        GW_WITH(gw_kernel_row, launch) | GW_WITH(gw_kernel_row, name) |
                            GW_WITH(gw_kernel_row, kind));
    for (const gw_kernel_row *row; (row = gw_cursor_next(cursor));) {
        if (before.count == (size_t)2 * MOST_SUSPECTS)
            memmove(before.items, before.items + MOST_SUSPECTS,
                    (before.count = MOST_SUSPECTS) * sizeof *before.items);
        if (row->launch != GW_NULL && row->launch < launch)
            gw_push(&before, {row->launch, row->kind == GW_KERNEL_NCCL ? GW_NULL : row->name});
    }
    gw_sort(before.items, before.count, sizeof *before.items, compare_launches);
    size_t longest = 0;
    for (size_t next = before.count; next-- > 0;) {
        size_t alike = 0;
        while (alike < next && alike < LONGEST_CONTEXT &&
               before.items[next - 1 - alike].name == before.items[before.count - 1 - alike].name)
            alike++;
        e->standing->kernel = alike > longest ? before.items[next].name : e->standing->kernel;
        longest = alike > longest ? alike : longest;
    }
    free(before.items);
    return gw_cursor_close(cursor);
}

/* Whether a kernel that was launched before an operation's own has no record. Work on other streams
 * may have finished after it. But one that a finished operation follows is taken to hold up
 * nothing: it is persistent, or has lost its record. */
static gw_status follows_unfinished_kernel(const examination *e, const gw_operation_row *operation,
                                           bool *follows)
{
    int64_t last_finished = GW_NULL, before = operation ? operation->posted : e->standing->seen;
    launches made = {.last = GW_NULL};
    gw_status status = find_launches(e, operation, before, &made);
    for (gw_kind kind = GW_KERNELS; kind <= GW_COPIES && status == GW_OK; kind++) {
        _Static_assert(GW_COLUMN(gw_kernel_row, launch) == GW_COLUMN(gw_copy_row, launch), "");
        size_t column = GW_COLUMN(gw_kernel_row, launch);
        gw_cursor *cursor = gw_input_cursor(e->input, kind, e->rank, UINT64_C(1) << column);
        for (const int64_t *row; (row = gw_cursor_next(cursor));) {
            if (row[column] > before)
                continue;
            last_finished = gw_max(last_finished, row[column]);
            gw_map_remove(&made.suspects, (uint64_t)row[column]);
        }
        status = gw_cursor_close(cursor);
    }
    *follows = made.last > last_finished || made.suspects.count > 0;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < made.suspects.capacity; i++)
        if (made.suspects.slots[i].value != GW_NULL)
            first = gw_min(first, (int64_t)made.suspects.slots[i].key);
    bool is_kernel = gw_map_get(&made.suspects, (uint64_t)first) == 0;
    gw_map_free(&made.suspects);
    return status == GW_OK && is_kernel ? name_unfinished_kernel(e, first) : status;
}

typedef struct {
    int64_t node, name, kind, replays, last_launch;
} graph_kernel;

/* The kernel at which the latest traced replay of a graph stopped short, or one with a null `node`.
 * Records come in the order of the nodes, up to the first that has not finished. */
static gw_status find_stop_in_graph(const examination *e, graph_kernel *stop)
{
    GW_VEC(graph_kernel) kernels = {0};
    gw_map places = {0};
    graph_kernel latest = {.last_launch = GW_NULL}; /* the first in that replay, before it ran */
    int64_t launch = GW_NULL, last_node = GW_NULL;
    gw_cursor *cursor = open_table(e, GW_KERNELS);
    for (const gw_kernel_row *row; (row = gw_cursor_next(cursor));) {
        if (row->graph_node == GW_NULL || row->launch == GW_NULL || !is_main(e, row->process))
            continue;
        size_t place = gw_map_number(&places, (uint64_t)row->graph_node);
        if (place >= kernels.count)
            gw_push(&kernels, {row->graph_node, row->name, row->kind, 0, GW_NULL});
        if (row->launch > launch) {
            latest = kernels.items[place];
            launch = row->launch;
            last_node = GW_NULL;
        }
        last_node = row->launch == launch ? gw_max(last_node, row->graph_node) : last_node;
        kernels.items[place].replays++;
        kernels.items[place].last_launch = row->launch;
    }
    stop->node = GW_NULL;
    GW_EACH (kernel, &kernels)
        if (kernel->last_launch == latest.last_launch && kernel->replays == latest.replays &&
            kernel->node > last_node && (stop->node == GW_NULL || kernel->node < stop->node))
            *stop = *kernel;
    stop->last_launch = launch;
    free(kernels.items);
    gw_map_free(&places);
    return gw_cursor_close(cursor);
}

/* Whether a kernel of its own holds the rank up. `waiting` has not started, or is NULL. */
static gw_status find_own_kernel(const examination *e, const gw_operation_row *waiting)
{
    graph_kernel stop;
    if (follows_unfinished_kernel(e, waiting, &e->standing->in_kernel) != GW_OK ||
        find_stop_in_graph(e, &stop) != GW_OK)
        return GW_FAILED;
    if (stop.node != GW_NULL && stop.kind != GW_KERNEL_NCCL &&
        (!waiting || stop.last_launch <= waiting->posted)) {
        e->standing->in_kernel = true;
        e->standing->kernel = stop.name;
    }
    return GW_OK;
}

typedef GW_VEC(gw_operation_row) operation_list;

/* The operations of the earliest NCCL kernel that had not ended. One that a finished kernel follows
 * on its stream has only lost its record. */
static gw_status find_unfinished(const examination *e, operation_list *earliest)
{
    operation_list unfinished = {0};
    gw_map finished_until = {0};
    gw_cursor *cursor = open_table(e, GW_OPERATIONS);
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        if (row->library != GW_LIBRARY_NCCL || row->correlation == GW_NULL ||
            row->posted == GW_NULL || row->posted >= e->hang->moment || !is_main(e, row->process))
            continue;
        if (row->end == GW_NULL || row->end >= e->hang->moment)
            gw_push(&unfinished, *row);
        else
            gw_map_set(&finished_until, (uint64_t)row->stream, row->posted);
    }
    GW_EACH (row, &unfinished) {
        const gw_operation_row *first = earliest->count ? earliest->items : row;
        if (row->posted >= gw_map_get(&finished_until, (uint64_t)row->stream) &&
            row->correlation == first->correlation && row->graph_node == first->graph_node)
            gw_push(earliest, *row);
    }
    free(unfinished.items);
    gw_map_free(&finished_until);
    return gw_cursor_close(cursor);
}

static gw_status find_running_kernel(const examination *e)
{
    gw_standing *standing = e->standing;
    operation_list earliest = {0};
    gw_status status = find_unfinished(e, &earliest);
    const gw_operation_row *first = earliest.count ? earliest.items : NULL;
    if (status == GW_OK && !(first && first->start != GW_NULL))
        status = find_own_kernel(e, first);

    for (size_t i = 0; i < earliest.count && !standing->in_kernel; i++) {
        const gw_operation_row *row = &earliest.items[i];
        int64_t since = gw_known_or(row->start, gw_max(row->posted, standing->progress));
        if (since >= e->hang->moment)
            continue;
        standing->started_until = gw_max(standing->started_until, row->posted);
        if (standing->seen - since >= e->hang->patience)
            gw_push(&standing->stuck_in, GW_AS_OPEN_CALL(row, since));
    }
    free(earliest.items);
    return status;
}

static gw_status find_standing(void *context, size_t rank)
{
    const gw_hang *hang = ((const examination *)context)->hang;
    const gw_input *input = ((const examination *)context)->input;
    static gw_status (*const finders[])(const examination *) = {
        find_ending, find_pause, find_cpu_share, find_open_calls, find_running_kernel};
    gw_standing *standing = &hang->ranks[rank];
    standing->open_call = standing->started_until = standing->kernel = GW_NULL;
    standing->cpu = NAN;
    gw_status status = GW_OK;
    for (size_t i = 0; i < GW_COUNT_OF(finders) && status == GW_OK; i++)
        status = finders[i](&(examination){hang, input, rank, standing});
    /* A thread may listen for ever while the others get on with the work. */
    if (!gw_stands_still(hang, rank))
        standing->stuck_in.count = 0;
    return status;
}

gw_status gw_load_standings(const gw_input *input, gw_hang *hang)
{
    hang->examined = true;
    for (size_t rank = 0; rank < hang->rank_count; rank++)
        hang->running |= input->endings[rank].kind == GW_ENDING_RUNNING;
    return gw_input_each_rank(input, find_standing, &(examination){.hang = hang, .input = input});
}
