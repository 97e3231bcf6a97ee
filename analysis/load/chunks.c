#include "analysis/load/chunks.h"

#include "analysis/policy.h"

enum {
    ANY_MEMBER = -1
};

/* No chunk is that long on its way, or that large, so sums of many cannot overflow. */
#define LARGEST (INT64_C(1) << 42)

/* A chunk as its rows give it, with members of a communicator for ranks. */
typedef struct {
    gw_sampled_chunk chunk;
    int64_t sample;
} half_joined;

typedef struct {
    const gw_input *input;
    gw_chunks *result;
    uint64_t one_in; /* of the samples */
    int64_t steps;   /* of each connection, from its first */
    GW_VEC(half_joined) chunks;
    gw_map chunk_places;
    gw_map samples;    /* those that have chunks */
    gw_map operations; /* by sample and ends */
    gw_map ranks;      /* by sample and member */
    gw_map starts;     /* the latest, by sample and host */
} joining;

static uint64_t key_of(int64_t sample, int64_t first, int64_t second)
{
    return gw_hash_mix(gw_hash_mix((uint64_t)sample, (uint64_t)first), (uint64_t)second);
}

static bool is_near(int64_t time, int64_t done)
{
    return done > -GW_LATEST_STAMP && done < GW_LATEST_STAMP && time <= done &&
           time > done - LARGEST;
}

static bool is_sound(const gw_proxy_step_row *row)
{
    return is_near(row->posted, row->done) && is_near(row->filled, row->done) &&
           (row->kind == GW_OP_RECV ||
            (row->kind == GW_OP_SEND && is_near(row->sent, row->done))) &&
           row->bytes >= 0 && row->bytes < LARGEST && row->member >= 0 && row->peer >= 0;
}

static void add_end(joining *j, const gw_proxy_step_row *row, size_t rank)
{
    bool sends = row->kind == GW_OP_SEND;
    int64_t sender = sends ? row->member : row->peer, receiver = sends ? row->peer : row->member;
    size_t at =
        gw_map_number(&j->chunk_places, key_of((int64_t)key_of(row->sample, sender, receiver),
                                               row->channel, row->step));
    if (at >= j->chunks.count)
        gw_push(&j->chunks, {{.done = GW_NULL,
                              .taken = GW_NULL,
                              .sender = (int32_t)sender,
                              .receiver = (int32_t)receiver,
                              .channel = (int32_t)row->channel},
                             row->sample});
    gw_sampled_chunk *chunk = &j->chunks.items[at].chunk;
    if (sends) {
        chunk->offered = row->posted;
        chunk->ready = row->filled;
        chunk->sent = row->sent;
        chunk->done = row->done;
        chunk->bytes = row->bytes;
        chunk->relay = (int32_t)rank;
    } else {
        chunk->posted = row->posted;
        chunk->received = row->filled;
        chunk->taken = row->done;
    }
    gw_map_set(&j->samples, (uint64_t)row->sample, true);
}

/* The GPUs of one process are ranks with one number, and the first has the proxy threads' rows. */
static bool has_proxies(const gw_input *input, size_t rank)
{
    return rank == 0 || gw_input_number(input, rank) != gw_input_number(input, rank - 1);
}

static gw_cursor *open_steps(const gw_input *input, size_t rank, uint64_t columns)
{
    return gw_cursor_open_between(input->run, GW_PROXY_STEPS, gw_input_number(input, rank),
                                  input->from, input->to, columns);
}

static bool is_kept(const joining *j, const gw_proxy_step_row *row)
{
    return row->step < j->steps && gw_hash_mix(0, (uint64_t)row->sample) % j->one_in == 0;
}

/* Of too many rows, whole operations are left out. Where too few would remain to judge a link by,
 * the later chunks of each go first, although that makes the gain less exact. */
static gw_status thin_out(joining *j, int64_t rows, int64_t most)
{
    int64_t early_rows = 0, operations = 0, ranks = 0;
    j->one_in = (uint64_t)((rows + most - 1) / most);
    for (size_t rank = 0; rank < j->input->ranks.count; rank++) {
        if (!has_proxies(j->input, rank))
            continue;
        gw_cursor *cursor = open_steps(
            j->input, rank, GW_WITH(gw_proxy_step_row, sample) | GW_WITH(gw_proxy_step_row, step));
        gw_map kept = {0};
        bool has_rows = false;
        for (const gw_proxy_step_row *row; (row = gw_cursor_next(cursor)); has_rows = true) {
            early_rows += row->step < gw_policy.first_chunks;
            operations += is_kept(j, row) && gw_set_add(&kept, (uint64_t)row->sample);
        }
        ranks += has_rows;
        gw_map_free(&kept);
        if (gw_cursor_close(cursor) != GW_OK)
            return GW_FAILED;
    }
    if (operations < ranks * gw_policy.sampled_operations) {
        j->steps = gw_policy.first_chunks;
        j->one_in = (uint64_t)gw_max(1, (early_rows + most - 1) / most);
    }
    return GW_OK;
}

static gw_status read_ends(joining *j, size_t rank)
{
    gw_cursor *cursor = open_steps(j->input, rank, GW_ALL_COLUMNS);
    for (const gw_proxy_step_row *row; (row = gw_cursor_next(cursor));)
        if (is_kept(j, row) && is_sound(row))
            add_end(j, row, rank);
    return gw_cursor_close(cursor);
}

static void add_part(joining *j, const gw_operation_row *row, int64_t sample, size_t rank)
{
    bool is_message = gw_operation_is_message(row->kind);
    uint64_t key = !is_message               ? key_of(sample, ANY_MEMBER, ANY_MEMBER)
                   : row->kind == GW_OP_SEND ? key_of(sample, row->member, row->peer)
                                             : key_of(sample, row->peer, row->member);
    size_t at = gw_map_number(&j->operations, key);
    if (at >= j->result->operations.count)
        gw_push(&j->result->operations,
                {sample, row->bytes, row->start, row->end, (int32_t)row->communicator,
                 is_message ? 2 : (int32_t)j->input->communicators.items[row->communicator].size,
                 .kind = is_message ? GW_OP_SEND : (uint8_t)row->kind});
    gw_sampled_operation *operation = &j->result->operations.items[at];
    operation->arrival = gw_max(operation->arrival, row->start);
    operation->end = gw_max(operation->end, row->end);
    operation->parts++;
    uint64_t on_host = key_of(sample, j->input->ranks.items[rank].host, 0);
    gw_map_set(&j->starts, on_host, gw_max(gw_map_get(&j->starts, on_host), row->start));
    gw_map_set(&j->ranks, key_of(sample, row->member, 0), (int64_t)rank);
}

static gw_status read_parts(joining *j, size_t rank)
{
#define WITH(field) GW_WITH(gw_operation_row, field)
    const gw_input *input = j->input;
    gw_cursor *cursor =
        gw_input_cursor(input, GW_OPERATIONS, rank,
                        WITH(start) | WITH(end) | WITH(library) | WITH(kind) | WITH(communicator) |
                            WITH(member) | WITH(peer) | WITH(ordinal) | WITH(round) | WITH(bytes));
    for (const gw_operation_row *row; (row = gw_cursor_next(cursor));) {
        if (row->library != GW_LIBRARY_NCCL || !gw_input_includes(input, row->start, row->end) ||
            !is_near(row->start, row->end) || row->bytes < 0 ||
            (uint64_t)row->communicator >= input->communicators.count)
            continue;
        int64_t sample = gw_operation_sample(input->communicators.items[row->communicator].identity,
                                             row->kind, row->ordinal, row->round);
        if (gw_map_get(&j->samples, (uint64_t)sample) != GW_NULL)
            add_part(j, row, sample, rank);
    }
    return gw_cursor_close(cursor);
}

/* Without all its parts, an operation's last arrival is not known. */
static void join(joining *j, const half_joined *half)
{
    gw_sampled_chunk chunk = half->chunk;
    int64_t at =
        gw_known_or(gw_map_get(&j->operations, key_of(half->sample, ANY_MEMBER, ANY_MEMBER)),
                    gw_map_get(&j->operations, key_of(half->sample, chunk.sender, chunk.receiver)));
    int64_t sender = gw_map_get(&j->ranks, key_of(half->sample, chunk.sender, 0));
    int64_t receiver = gw_map_get(&j->ranks, key_of(half->sample, chunk.receiver, 0));
    if (at == GW_NULL || sender == GW_NULL || receiver == GW_NULL || sender == receiver ||
        chunk.done == GW_NULL || chunk.taken == GW_NULL)
        return;
    const gw_sampled_operation *operation = &j->result->operations.items[at];
    if (operation->parts != operation->members || llabs(chunk.done - chunk.taken) >= LARGEST ||
        !is_near(operation->arrival, chunk.done + LARGEST / 2))
        return;
    chunk.operation = (int32_t)at;
    chunk.began =
        gw_map_get(&j->starts, key_of(half->sample, j->input->ranks.items[sender].host, 0));
    if (gw_input_number(j->input, (size_t)chunk.relay) == gw_input_number(j->input, (size_t)sender))
        chunk.relay = (int32_t)sender;
    chunk.sender = (int32_t)sender;
    chunk.receiver = (int32_t)receiver;
    gw_push(&j->result->chunks, chunk);
}

static gw_rank_place place_of(const gw_input *input, size_t rank)
{
    const gw_clock_row *clock = gw_input_clock(input, rank);
    bool bounded = clock->below != GW_NULL && clock->above != GW_NULL;
    return (gw_rank_place){input->ranks.items[rank].host, input->ranks.items[rank].clock,
                           bounded ? gw_max(0, gw_min(LARGEST, gw_max(clock->below, clock->above)))
                                   : LARGEST};
}

gw_status gw_load_chunks(const gw_input *input, gw_chunks *chunks)
{
    *chunks = (gw_chunks){0};
    int64_t rows = 0, ranks = (int64_t)input->ranks.count;
    for (size_t rank = 0; rank < input->ranks.count; rank++) {
        gw_row_range range;
        if (gw_run_rows_between(input->run, GW_PROXY_STEPS, gw_input_number(input, rank),
                                input->from, input->to, &range) != GW_OK)
            return GW_FAILED;
        rows += has_proxies(input, rank) ? range.count : 0;
        gw_push(&chunks->places, place_of(input, rank));
    }
    if (rows == 0 || !input->aligned)
        return GW_OK;
    int64_t most = gw_max(gw_policy.chunk_rows, ranks * gw_policy.chunk_rows_of_a_rank);
    joining j = {input, chunks, .one_in = 1, .steps = INT64_MAX};
    gw_status status = rows > most ? thin_out(&j, rows, most) : GW_OK;
    for (size_t rank = 0; rank < input->ranks.count && status == GW_OK; rank++)
        status = has_proxies(input, rank) ? read_ends(&j, rank) : GW_OK;
    gw_map_free(&j.chunk_places);
    for (size_t rank = 0; rank < input->ranks.count && status == GW_OK; rank++)
        status = read_parts(&j, rank);
    GW_EACH (half, &j.chunks)
        join(&j, half);
    free(j.chunks.items);
    gw_map_free(&j.samples);
    gw_map_free(&j.operations);
    gw_map_free(&j.ranks);
    gw_map_free(&j.starts);
    return status;
}
