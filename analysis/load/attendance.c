/* For each operation that a rank is stuck in: who entered it, with what, and who never did. */
#include "analysis/load/load.h"
#include "analysis/policy.h"

typedef struct {
    gw_hang *hang;
    const gw_input *input;
    gw_map index;   /* of `stuck`, by an operation's key */
    gw_map entered; /* by stuck operation and rank */
} roll;

/* Equal for all parts of an operation. */
static uint64_t key_of(const gw_open_call_row *op)
{
    uint64_t key = gw_hash_mix(gw_hash_mix((uint64_t)op->communicator, (uint64_t)op->ordinal),
                               (uint64_t)op->round);
    if (!gw_operation_is_message(op->kind))
        return key;
    bool sends = gw_operation_sends(op->kind);
    key = gw_hash_mix(key, (uint64_t)(sends ? op->member : op->peer));
    key = gw_hash_mix(key, (uint64_t)(sends ? op->peer : op->member));
    return gw_hash_mix(key, (uint64_t)op->tag);
}

static uint64_t seat_of(size_t stuck, size_t rank)
{
    return (uint64_t)stuck << 32 | rank;
}

static bool has_entered(const roll *r, size_t stuck, size_t rank)
{
    return gw_map_get(&r->entered, seat_of(stuck, rank)) != GW_NULL;
}

static void enter(roll *r, size_t at, size_t rank, const gw_open_call_row *op)
{
    if (gw_set_add(&r->entered, seat_of(at, rank)))
        gw_push(&r->hang->stuck.items[at].entries,
                {(int32_t)rank, op->kind, op->bytes, op->datatype, op->peer});
}

static void add_waiter(roll *r, size_t rank, const gw_open_call_row *op)
{
    gw_hang *hang = r->hang;
    size_t at = gw_map_number(&r->index, key_of(op));
    if (at >= hang->stuck.count)
        gw_push(&hang->stuck, {.operation = *op, .since = op->start, .until = op->start});
    gw_stuck *stuck = &hang->stuck.items[at];
    if (!has_entered(r, at, rank))
        gw_push(&stuck->waiting, (int64_t)rank);
    enter(r, at, rank, op);
    if (hang->ranks[rank].seen - op->start > stuck->until - stuck->since) {
        stuck->since = op->start;
        stuck->until = hang->ranks[rank].seen;
    }
}

static void note_entry(roll *r, size_t rank, const gw_open_call_row *op)
{
    int64_t at = op->kind == GW_NULL ? GW_NULL : gw_map_get(&r->index, key_of(op));
    if (at != GW_NULL)
        enter(r, (size_t)at, rank, op);
}

static bool had_started(const gw_hang *hang, size_t rank, const gw_operation_row *row)
{
    if (row->start != GW_NULL)
        return row->start < hang->moment;
    /* With no kernel to go by, as in a copy-engine collective, being issued has to do. */
    return row->correlation == GW_NULL || row->posted <= hang->ranks[rank].started_until;
}

static uint64_t series_of(gw_open_call_row op)
{
    op.ordinal = 0;
    return key_of(&op);
}

/* Of MPI's collectives, and of what was passed long ago, only the count is known. */
static void note_issued(roll *r, size_t rank)
{
    gw_map latest = {0};
    GW_EACH (row, &r->hang->ranks[rank].issued) {
        gw_open_call_row op = GW_AS_OPEN_CALL(row, GW_NULL);
        note_entry(r, rank, &op);
        if (op.ordinal > gw_map_get(&latest, series_of(op)))
            gw_map_set(&latest, series_of(op), op.ordinal);
    }
    for (size_t at = 0; at < r->hang->stuck.count && latest.count; at++) {
        const gw_open_call_row *op = &r->hang->stuck.items[at].operation;
        if (op->ordinal != GW_NULL && gw_map_get(&latest, series_of(*op)) >= op->ordinal)
            enter(r, at, rank, op);
    }
    gw_map_free(&latest);
}

static gw_status find_entries(roll *r, size_t rank)
{
    gw_cursor *cursor = gw_input_cursor(r->input, GW_OPERATIONS, rank, GW_ALL_COLUMNS);
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        gw_open_call_row op = GW_AS_OPEN_CALL(row, GW_NULL);
        if (had_started(r->hang, rank, row))
            note_entry(r, rank, &op);
    }
    if (gw_cursor_close(cursor) != GW_OK)
        return GW_FAILED;
    /* A rank that came late is in the call too, though not for long enough to count as stuck. */
    cursor = gw_input_cursor(r->input, GW_OPEN_CALLS, rank, GW_ALL_COLUMNS);
    for (const gw_open_call_row *row; (row = gw_cursor_next(cursor));)
        if (row->time < r->hang->moment)
            note_entry(r, rank, row);
    note_issued(r, rank);
    return gw_cursor_close(cursor);
}

/* Whether the rank's trace would show it, had it entered. */
static bool was_watched(const gw_hang *hang, const gw_stuck *stuck, size_t rank)
{
    const gw_standing *standing = &hang->ranks[rank];
    if (standing->stuck_in.count)
        return true;
    bool ended = standing->ending.kind != GW_NULL && standing->ending.kind != GW_ENDING_CUT &&
                 standing->ending.kind != GW_ENDING_REPLACED;
    return (!standing->paused || standing->is_watched) &&
           (ended || standing->seen >= stuck->until - gw_policy.kill_skew);
}

static bool is_needed(const gw_open_call_row *op, const gw_member_row *member)
{
    if (!gw_operation_is_message(op->kind))
        return true;
    return op->peer == GW_NULL || member->member == op->peer || member->member == op->member;
}

static void find_absent(roll *r, size_t at, const gw_numbers *members)
{
    gw_stuck *stuck = &r->hang->stuck.items[at];
    const gw_open_call_row *op = &stuck->operation;
    int64_t expected = gw_known_or(r->input->communicators.items[op->communicator].size, 0);
    if (gw_operation_is_message(op->kind) && op->peer != GW_NULL)
        expected = op->peer == op->member ? 1 : 2;

    GW_EACH (row, members) {
        const gw_member_row *member = &r->input->members.items[*row];
        int32_t rank = gw_input_find_member(r->input, member);
        if (rank == GW_NONE || !is_needed(op, member))
            continue;
        if (has_entered(r, at, (size_t)rank)) {
            expected--;
        } else if (was_watched(r->hang, stuck, (size_t)rank)) {
            gw_push(&stuck->absent, rank);
            expected--;
        }
    }
    stuck->unknown = gw_max(0, expected);
}

/* A rank that hangs before its first use of a communicator of all ranks has no row for it. */
static void add_strangers(roll *r, size_t at)
{
    gw_stuck *stuck = &r->hang->stuck.items[at];
    const gw_communicator_row *communicator =
        &r->input->communicators.items[stuck->operation.communicator];
    if (stuck->unknown == 0 || gw_operation_is_message(stuck->operation.kind) ||
        communicator->size != gw_input_process(r->input, 0)->size)
        return;
    stuck->absent.count = 0;
    for (size_t rank = 0; rank < r->hang->rank_count; rank++)
        if (!has_entered(r, at, rank) && was_watched(r->hang, stuck, rank))
            gw_push(&stuck->absent, (int64_t)rank);
    stuck->unknown =
        gw_max(0, communicator->size - (int64_t)(stuck->entries.count + stuck->absent.count));
}

gw_status gw_take_attendance(const gw_input *input, gw_hang *hang)
{
    roll r = {hang, input, {0}, {0}};
    for (size_t rank = 0; rank < hang->rank_count; rank++)
        GW_EACH (op, &hang->ranks[rank].stuck_in)
            if ((uint64_t)op->communicator < input->communicators.count)
                add_waiter(&r, rank, op);
    gw_status status = GW_OK;
    for (size_t rank = 0; rank < hang->rank_count && hang->stuck.count && status == GW_OK; rank++)
        status = find_entries(&r, rank);

    gw_numbers *members = gw_allocate(input->communicators.count, sizeof *members);
    GW_EACH (member, &input->members)
        if ((uint64_t)member->communicator < input->communicators.count)
            gw_push(&members[member->communicator], member - input->members.items);
    for (size_t at = 0; at < hang->stuck.count; at++) {
        find_absent(&r, at, &members[hang->stuck.items[at].operation.communicator]);
        add_strangers(&r, at);
    }
    for (size_t id = 0; id < input->communicators.count; id++)
        free(members[id].items);
    free(members);
    gw_map_free(&r.index);
    gw_map_free(&r.entered);
    return status;
}
