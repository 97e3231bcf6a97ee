/* MPI's calls, and the operations that they post and complete. */
#include <string.h>

#include "format/operation.h"
#include "merge/import/communicators.h"
#include "merge/import/nsight/export.h"

typedef enum {
    FROM_COMMUNICATORS,
    FROM_MESSAGES,
    FROM_COLLECTIVES,
    FROM_REQUESTS, /* a row for each request that a call starts or completes */
    FROM_OTHERS,
} table;

/* A row of any of those tables; the setting up of a communicator has its handle, and its parent's
 * in `request`. */
typedef struct {
    const gw_nsight_process *process;
    table from;
    const char *name;
    gw_extent time;
    int64_t thread, handle, request;
    union {
        struct {
            int64_t peer, tag, sent, received;
        };
        struct {
            int64_t member, size, root, root_count;
        };
    };
    size_t position;
} event;

typedef GW_VEC(event) events;

typedef struct {
    gw_operation_row row;
    int64_t next; /* with the same request handle, or GW_NULL */
} pending;

/* Goes through one process's events in their order. */
typedef struct {
    const gw_nsight_export *in;
    gw_builder *builder;
    gw_map identities;                  /* by handle */
    gw_map counts;                      /* of communicators and messages like a given one */
    gw_map persistent;                  /* from a request to the event that made it */
    gw_map first_pending, last_pending; /* by request */
    GW_VEC(pending) pending;
    bool saw_init;
} call_state;

static int compare_events(const void *left, const void *right)
{
    const event *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->time.first != b->time.first)
        return gw_compare(a->time.first, b->time.first);
    return gw_compare((int64_t)a->position, (int64_t)b->position);
}

static void read_calls(const gw_nsight_export *in, const char *name, table from,
                       const char *columns, events *all)
{
    GW_EACH_ROW (row, in->database, name, columns) {
        const int64_t *numbers = row.numbers;
        const gw_nsight_process *process = gw_nsight_process_of(in, numbers[2]);
        const char *function = gw_nsight_string(in, numbers[3]);
        if (!process || !function || strncmp(function, "MPI_", 4) != 0)
            continue;
        gw_extent time = gw_nsight_time(in, process->ranks->builder, numbers[0], numbers[1]);
        if (time.first != GW_NULL)
            gw_push(all, {process,
                          from,
                          function,
                          time,
                          gw_nsight_thread(numbers[2]),
                          numbers[4],
                          numbers[5],
                          {{numbers[6], numbers[7], numbers[8], numbers[9]}},
                          all->count});
    }
}

/* MPI_COMM_WORLD has no parent, and is there from the start. */
static void read_communicators(const gw_nsight_export *in, events *all)
{
    GW_EACH_ROW (row, in->database, "MPI_COMMUNICATORS",
                 "rank timestamp commHandle parentHandle localRank size groupRoot groupRootUid") {
        const int64_t *numbers = row.numbers;
        GW_EACH (process, &in->processes) {
            if (process->mpi_rank != numbers[0] || numbers[0] == GW_NULL ||
                process->rank_count == 0)
                continue;
            int64_t time =
                numbers[3] == 0 || numbers[3] == GW_NULL || numbers[1] <= 0
                    ? GW_NULL
                    : gw_nsight_time(in, process->ranks->builder, numbers[1], numbers[1]).first;
            gw_push(all, {process,
                          FROM_COMMUNICATORS,
                          NULL,
                          {time, time},
                          GW_NULL,
                          numbers[2],
                          numbers[3],
                          {{numbers[4], numbers[5], numbers[6], numbers[7]}},
                          all->count});
        }
    }
}

static gw_membership *join(const call_state *state, int64_t identity)
{
    return gw_capture_join(state->builder->capture, identity, GW_LIBRARY_MPI);
}

static int64_t count_another(call_state *state, uint64_t key)
{
    return gw_add_to_sum(&state->counts, key, 1) - 1;
}

/* Handles differ between ranks. All members agree on the parent, and on the first member and its
 * own count of communicators; a duplicate has only its parent. */
static void add_communicator(call_state *state, const event *made)
{
    gw_capture *capture = state->builder->capture;
    int64_t parent = gw_map_get(&state->identities, (uint64_t)made->request);
    int64_t size = gw_below(made->size, GW_IMPORT_MAX_RANKS + 1),
            member = gw_below(made->member, size);
    bool is_world =
        made->time.first == GW_NULL && made->root == GW_NULL && state->identities.count == 0;
    if (size == GW_NULL && parent != GW_NULL) {
        size = join(state, parent)->size;
        member = join(state, parent)->member;
    }
    uint64_t hash = gw_hash_bytes((const int64_t[]){parent, size, made->root, made->root_count},
                                  4 * sizeof(int64_t));
    hash = gw_hash_mix(hash, (uint64_t)count_another(state, hash));
    int64_t identity = is_world ? GW_IMPORT_MPI_WORLD : (int64_t)(hash >> 2) + 2;
    gw_map_remove(&state->identities, (uint64_t)made->handle);
    if (member == GW_NULL || made->handle == GW_NULL)
        return;
    gw_map_set(&state->identities, (uint64_t)made->handle, identity);
    gw_membership *own = join(state, identity);
    own->size = size;
    own->member = member;
    own->from_start = state->saw_init;
    if (is_world)
        capture->size = size;
}

static int64_t collective_kind(const char *function)
{
    static const struct {
        const char *name;
        gw_operation_kind kind;
    } kinds[] = {
        /* The first that the name begins with wins. */
        {"barrier", GW_OP_BARRIER},
        {"bcast", GW_OP_BROADCAST},
        {"allreduce", GW_OP_ALLREDUCE},
        {"reduce_scatter_block", GW_OP_REDUCE_SCATTER},
        {"reduce_scatter", GW_OP_REDUCE_SCATTERV},
        {"reduce", GW_OP_REDUCE},
        {"allgatherv", GW_OP_ALLGATHERV},
        {"allgather", GW_OP_ALLGATHER},
        {"alltoallv", GW_OP_ALLTOALLV},
        {"alltoallw", GW_OP_ALLTOALLV},
        {"alltoall", GW_OP_ALLTOALL},
        {"gatherv", GW_OP_GATHERV},
        {"gather", GW_OP_GATHER},
        {"scatterv", GW_OP_SCATTERV},
        {"scatter", GW_OP_SCATTER},
        {"scan", GW_OP_SCAN},
        {"exscan", GW_OP_SCAN},
        {"neighbor", GW_OP_NEIGHBOR},
    };
    function += strlen("MPI_");
    function += *function == 'I';
    for (size_t i = 0; i < GW_COUNT_OF(kinds); i++)
        if (strncasecmp(function, kinds[i].name, strlen(kinds[i].name)) == 0)
            return kinds[i].kind;
    return GW_OP_UNKNOWN;
}

/* The export counts what a rank exchanges with all members, or with all others if the call is in
 * place. Which of the two it was shows only if the other does not divide it. */
static int64_t share_of(int64_t total, int64_t members)
{
    if (total <= 0 || members < 2)
        return total == 0 && members > 1 ? 0 : GW_NULL;
    bool by_all = total % members == 0, by_others = total % (members - 1) == 0;
    return by_all == by_others ? GW_NULL : total / (by_all ? members : members - 1);
}

static int64_t collective_bytes(const event *call, int64_t kind, int64_t members)
{
    int64_t own = kind == GW_OP_BROADCAST || kind == GW_OP_SCATTER ? call->received : call->sent;
    if (kind == GW_OP_BARRIER)
        return 0;
    if (gw_operation_order(kind, GW_NULL) == GW_ORDER_ALL)
        return share_of(call->received, members);
    return gw_operation_order(kind, GW_NULL) != GW_ORDER_NONE && own > 0 ? own : GW_NULL;
}

static void describe_collective(gw_membership *own, const event *call, gw_extent time,
                                gw_operation_row *row)
{
    row->kind = call->from == FROM_COLLECTIVES            ? collective_kind(call->name)
                : strcmp(call->name, "MPI_Finalize") == 0 ? GW_OP_FINALIZE
                                                          : GW_OP_SETUP;
    row->peer = gw_below(call->peer, own->size);
    row->bytes = collective_bytes(call, row->kind, own->size);
    row->ordinal = gw_membership_add_collective(own, row->kind, row->bytes,
                                                call->request == GW_NULL ? time : GW_NO_EXTENT);
}

/* A receive that does not block gives what it asked for, which may be any source or tag, and the
 * size of its buffer. */
static void describe_message(call_state *state, gw_membership *own, const event *call,
                             gw_operation_row *row)
{
    bool sends = strcasestr(call->name, "send") != NULL;
    row->kind = sends ? GW_OP_SEND : GW_OP_RECV;
    row->peer = gw_below(call->peer, own->size);
    row->tag = gw_below(call->tag, INT32_MAX);
    row->bytes = sends || call->request == GW_NULL ? gw_below(call->sent, INT64_MAX) : GW_NULL;
    if (row->peer == GW_NULL || row->tag == GW_NULL) {
        own->has_hidden_ends |= !sends;
    } else if (strcasestr(call->name, "sendrecv")) {
        own->has_hidden_ends = true;
        row->ordinal = GW_FIRST_EXCHANGE + (int64_t)own->exchanges.count;
        gw_push(&own->exchanges, {row->peer, row->tag});
    } else {
        uint64_t channel = gw_channel_of(row);
        row->ordinal = count_another(state, gw_hash_mix(channel, sends));
        gw_add_to_sum(&state->builder->capture->channels, channel, sends ? 1 : -1);
    }
}

static void complete(const call_state *state, gw_operation_row row, const event *call)
{
    row.interval_start = call->time.first;
    row.end = call->time.last;
    row.thread = call->thread;
    gw_spill_put_row(&state->builder->spill, GW_OPERATIONS, &row);
}

/* MPICH gives all sends that are already done the same handle, so each handle has a queue. */
static void enqueue(call_state *state, uint64_t request, const gw_operation_row *row)
{
    int64_t index = (int64_t)state->pending.count;
    gw_push(&state->pending, {*row, GW_NULL});
    if (gw_map_get(&state->first_pending, request) == GW_NULL)
        gw_map_set(&state->first_pending, request, index);
    else
        state->pending.items[gw_map_get(&state->last_pending, request)].next = index;
    gw_map_set(&state->last_pending, request, index);
}

static void dequeue(call_state *state, const event *call)
{
    int64_t index = gw_map_get(&state->first_pending, (uint64_t)call->request);
    if (index == GW_NULL || !state->pending.items)
        return;
    complete(state, state->pending.items[index].row, call);
    if (state->pending.items[index].next == GW_NULL)
        gw_map_remove(&state->first_pending, (uint64_t)call->request);
    else
        gw_map_set(&state->first_pending, (uint64_t)call->request,
                   state->pending.items[index].next);
    if (state->first_pending.count == 0)
        state->pending.count = 0;
}

/* `call` describes the operation, and `posting` posts it: they differ for a persistent request. */
static void post(call_state *state, int64_t identity, const event *call, const event *posting)
{
    if (identity == GW_NULL)
        return;
    gw_membership *own = join(state, identity);
    gw_operation_row row;
    gw_row_clear(GW_OPERATIONS, &row);
    row.posted = row.start = posting->time.first;
    row.library = GW_LIBRARY_MPI;
    row.communicator = identity;
    row.member = own->member;
    if (call->from == FROM_MESSAGES)
        describe_message(state, own, call, &row);
    else
        describe_collective(own, call, posting->time, &row);
    if (call->request == GW_NULL)
        complete(state, row, posting);
    else
        enqueue(state, (uint64_t)call->request, &row);
}

static bool is_init(const event *call)
{
    return call->from == FROM_OTHERS &&
           (strcmp(call->name, "MPI_Init") == 0 || strcmp(call->name, "MPI_Init_thread") == 0);
}

static void follow(call_state *state, const event *all, const event *call)
{
    int64_t made = gw_map_get(&state->persistent, (uint64_t)call->request);
    if (call->from == FROM_REQUESTS && strncmp(call->name, "MPI_Start", strlen("MPI_Start")) != 0) {
        dequeue(state, call);
    } else if (call->from == FROM_REQUESTS) {
        if (made != GW_NULL)
            post(state, gw_map_get(&state->identities, (uint64_t)all[made].handle), &all[made],
                 call);
    } else if (call->from == FROM_OTHERS) {
        if ((is_init(call) || strcmp(call->name, "MPI_Finalize") == 0) &&
            gw_capture_membership(state->builder->capture, GW_IMPORT_MPI_WORLD))
            post(state, GW_IMPORT_MPI_WORLD, call, call);
    } else if (strstr(call->name, "_init") && call->request != GW_NULL) {
        gw_map_set(&state->persistent, (uint64_t)call->request, call - all);
    } else if (!strcasestr(call->name, "probe")) {
        post(state, gw_map_get(&state->identities, (uint64_t)call->handle), call, call);
    }
}

static void add_call(const call_state *state, const event *call)
{
    gw_mpi_call_row row;
    gw_row_clear(GW_MPI_CALLS, &row);
    row.start = call->time.first;
    row.end = call->time.last;
    row.name = gw_nsight_text(state->in, state->builder, call->name);
    row.thread = call->thread;
    row.calls = 1;
    gw_builder_add_mpi_call(state->builder, &row);
}

/* A process that is several ranks makes its MPI calls as the first of them. */
static void convert_process(const gw_nsight_export *in, const event *all, size_t count)
{
    call_state state = {.in = in, .builder = all->process->ranks->builder};
    for (size_t i = 0; i < count; i++)
        state.saw_init |= is_init(&all[i]);
    const event *previous = NULL;
    for (const event *call = all; call < all + count; call++) {
        if (call->from == FROM_COMMUNICATORS) {
            add_communicator(&state, call);
            continue;
        }
        bool is_new = !previous || previous->time.first != call->time.first ||
                      previous->thread != call->thread;
        if (is_new)
            add_call(&state, call);
        if (is_new || call->from == FROM_REQUESTS)
            follow(&state, all, call);
        previous = call;
    }
    if (previous && state.identities.count == 0)
        gw_capture_warn(state.builder->capture,
                        "The export does not describe MPI's communicators, so "
                        "MPI calls are timed but not matched across ranks.");
    for (size_t i = 1; i < all->process->rank_count; i++)
        all->process->ranks[i].builder->capture->size = state.builder->capture->size;
    gw_map_free(&state.identities);
    gw_map_free(&state.counts);
    gw_map_free(&state.persistent);
    gw_map_free(&state.first_pending);
    gw_map_free(&state.last_pending);
    free(state.pending.items);
}

#define CALL_COLUMNS "start end globalTid textId commHandle requestHandle "

void gw_nsight_read_mpi(gw_nsight_export *in)
{
    events all = {0};
    read_communicators(in, &all);
    read_calls(in, "MPI_P2P_EVENTS", FROM_MESSAGES, CALL_COLUMNS "remoteRank tag size recvSize",
               &all);
    read_calls(in, "MPI_COLLECTIVES_EVENTS", FROM_COLLECTIVES,
               CALL_COLUMNS "rootRank tag size recvSize", &all);
    read_calls(in, "MPI_START_WAIT_EVENTS", FROM_REQUESTS,
               CALL_COLUMNS "rootRank tag size recvSize", &all);
    read_calls(in, "MPI_OTHER_EVENTS", FROM_OTHERS, CALL_COLUMNS "rootRank tag size recvSize",
               &all);
    gw_sort(all.items, all.count, sizeof *all.items, compare_events);
    for (size_t first = 0, last = 0; first < all.count; first = last) {
        while (last < all.count && all.items[last].process == all.items[first].process)
            last++;
        convert_process(in, &all.items[first], last - first);
    }
    free(all.items);
}
