/* What --watch knows of a hang between windows: when each rank last got on, and how many operations
 * of each series it had issued. What one rank has issued and its partner has not cannot have ended.
 */
#include "analysis/load/load.h"

/* A move shows at the next heartbeat, which may be late. */
#define SLACK (2 * (int64_t)GW_HEARTBEAT_INTERVAL)

enum {
    FIRST_LOOK_BACK = 64 /* rows */
};

static bool is_main(const gw_input *input, size_t rank, int64_t process)
{
    return process == input->ranks.items[rank].process;
}

/* The time of the first row with the last count of calls; GW_NULL if these rows show no other. */
static gw_status find_last_move(const gw_input *input, size_t rank, gw_row_range rows,
                                gw_standing *standing, int64_t *moved)
{
    int64_t calls = GW_NULL;
    gw_cursor *cursor = gw_cursor_open(input->run, GW_PROGRESS, rows, GW_ALL_COLUMNS);
    for (const gw_progress_row *row; (row = gw_cursor_next(cursor));) {
        if (!is_main(input, rank, row->process) || row->time > standing->seen)
            continue;
        *moved = calls != GW_NULL && row->calls != calls ? row->time : *moved;
        calls = row->calls;
        standing->is_watched = true;
    }
    return gw_cursor_close(cursor);
}

static gw_status find_progress(const gw_input *input, size_t rank, gw_standing *standing)
{
    gw_row_range all = gw_run_rank_rows(input->run, GW_PROGRESS, gw_input_number(input, rank));
    int64_t moved = GW_NULL;
    for (int64_t count = 0; count < all.count && moved == GW_NULL;) {
        count = gw_min(all.count, gw_max(FIRST_LOOK_BACK, 4 * count));
        gw_row_range last = {all.first + all.count - count, count};
        if (find_last_move(input, rank, last, standing, &moved) != GW_OK)
            return GW_FAILED;
    }
    if (moved != GW_NULL && moved - standing->progress > SLACK)
        standing->progress = moved;
    return GW_OK;
}

gw_status gw_load_last_moves(const gw_input *input, gw_hang *hang)
{
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < hang->rank_count && status == GW_OK; rank++)
        status = find_progress(input, rank, &hang->ranks[rank]);
    return status;
}

/* Equal for a collective on all members, and for the two ends of a message. */
static uint64_t series_of(const gw_issued_row *row)
{
    uint64_t key = gw_hash_mix(0, (uint64_t)row->communicator);
    if (!gw_operation_is_message(row->kind))
        return key;
    bool sends = gw_operation_sends(row->kind);
    key = gw_hash_mix(key, (uint64_t)(sends ? row->member : row->peer));
    return gw_hash_mix(key, (uint64_t)(sends ? row->peer : row->member));
}

static gw_status read_issued(const gw_input *input, size_t rank, gw_standing *standing)
{
    gw_cursor *cursor =
        gw_cursor_open_between(input->run, GW_ISSUED, gw_input_number(input, rank),
                               standing->progress - SLACK, INT64_MAX, GW_ALL_COLUMNS);
    for (const gw_issued_row *row; (row = gw_cursor_next(cursor));)
        if (is_main(input, rank, row->process) && row->count > 0 &&
            (uint64_t)row->communicator < input->communicators.count)
            gw_push(&standing->issued, *row);
    return gw_cursor_close(cursor);
}

typedef struct {
    gw_map members, least; /* by series: how many have issued any, and the lowest count */
    gw_map arguments;      /* by series and count */
    gw_map disputed;       /* by series: the lowest count at which arguments differ */
    bool all_told;         /* so one without rows of a series has issued none of it */
} comparison;

static void lower(gw_map *map, uint64_t key, int64_t value)
{
    gw_map_set(map, key, gw_min(gw_known_or(gw_map_get(map, key), value), value));
}

static void compare_rank(comparison *c, const gw_standing *standing)
{
    gw_map most = {0};
    GW_EACH (row, &standing->issued) {
        uint64_t series = series_of(row), place = gw_hash_mix(series, (uint64_t)row->count);
        gw_map_set(&most, series, gw_max(gw_map_get(&most, series), row->count));
        gw_entry entry = {0, row->kind, row->bytes, row->datatype, row->peer};
        int64_t arguments = (int64_t)(gw_hang_arguments(&entry) >> 1);
        if (gw_known_or(gw_map_get(&c->arguments, place), arguments) != arguments)
            lower(&c->disputed, series, row->count);
        gw_map_set(&c->arguments, place, arguments);
    }
    for (size_t i = 0; i < most.capacity; i++) {
        if (most.slots[i].value == GW_NULL)
            continue;
        lower(&c->least, most.slots[i].key, most.slots[i].value);
        gw_add_to_sum(&c->members, most.slots[i].key, 1);
    }
    gw_map_free(&most);
}

/* The count of the first operation of a row's series that cannot have ended. Arguments may differ
 * in one that did end, so that counts only while the host waits. */
static int64_t first_unfinished(const comparison *c, const gw_input *input,
                                const gw_standing *standing, const gw_issued_row *row)
{
    uint64_t series = series_of(row);
    int64_t ends = !gw_operation_is_message(row->kind)
                       ? input->communicators.items[row->communicator].size
                       : 1 + (row->peer != row->member);
    int64_t first = gw_map_get(&c->members, series) >= ends ? gw_map_get(&c->least, series) + 1
                    : c->all_told                           ? 1
                                                            : INT64_MAX;
    int64_t disputed = standing->open_call == GW_NULL ? GW_NULL : gw_map_get(&c->disputed, series);
    return gw_min(first, gw_known_or(disputed, first));
}

/* MPI's own open calls say where it waits. */
static void add_unfinished(const comparison *c, const gw_input *input, gw_standing *standing)
{
    gw_map chosen = {0};
    GW_EACH (row, &standing->issued)
        if (row->library == GW_LIBRARY_NCCL &&
            row->count >= first_unfinished(c, input, standing, row))
            lower(&chosen, series_of(row), row->count);
    GW_EACH (row, &standing->issued) {
        if (gw_map_get(&chosen, series_of(row)) != row->count)
            continue;
        gw_map_remove(&chosen, series_of(row));
        gw_push(&standing->stuck_in, GW_AS_OPEN_CALL(row, standing->progress));
    }
    gw_map_free(&chosen);
}

gw_status gw_load_issued(const gw_input *input, gw_hang *hang)
{
    comparison c = {.all_told = gw_input_process(input, 0)->size == (int64_t)hang->rank_count};
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < hang->rank_count && status == GW_OK; rank++) {
        gw_standing *standing = &hang->ranks[rank];
        if (standing->is_watched)
            status = read_issued(input, rank, standing);
        compare_rank(&c, standing);
        c.all_told &= standing->is_watched && gw_stands_still(hang, rank);
    }
    for (size_t rank = 0; rank < hang->rank_count; rank++) {
        gw_standing *standing = &hang->ranks[rank];
        if (standing->stuck_in.count == 0 && !standing->in_kernel && gw_stands_still(hang, rank))
            add_unfinished(&c, input, standing);
    }
    gw_map *maps[] = {&c.members, &c.least, &c.arguments, &c.disputed};
    for (size_t i = 0; i < GW_COUNT_OF(maps); i++)
        gw_map_free(maps[i]);
    return status;
}
