#include "wrapper/nccl/proxy.h"

#include <stdlib.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"

/* Of like operations the first 16 are all sampled, of the next 16 one in two, then one in three,
 * and so on down to one in 32. A short run thus has enough samples, and a long one few rows. */
enum {
    OPERATIONS_PER_RATE = 16,
    LOWEST_RATE = 32,
    MOST_CHUNKS = 64, /* of one connection: the rest of a long operation would tell nothing new */
};

enum {
    SERIAL_BITS = GW_NCCL_NUMBER_BITS - GW_SAMPLE_BITS,
    MOST_IN_FLIGHT = 8, /* NCCL_STEPS */
};

typedef struct {
    const struct connection *connection;
    int64_t step, posted, filled, sent, bytes;
} chunk;

/* One operation's traffic with one peer, on one channel, in one direction. It lives on one thread,
 * from its event's start to its stop, and its chunks' events lie in between. */
typedef struct connection {
    int64_t sample, kind, member, peer, channel;
    chunk chunks[MOST_IN_FLIGHT];
} connection;

void *gw_proxy_sample(const gw_operation_row *operation, int64_t round, int64_t earlier)
{
    static uint64_t serial; /* a chained plugin needs a handle of its own for each task */
    if (operation->ordinal == GW_NULL)
        return NULL;
    int64_t sample =
        gw_operation_sample(operation->communicator, operation->kind, operation->ordinal, round);
    int64_t rate = gw_min(1 + earlier / OPERATIONS_PER_RATE, LOWEST_RATE);
    if ((sample * rate) >> GW_SAMPLE_BITS)
        return NULL;
    return gw_nccl_handle(GW_NCCL_COLLECTIVE_TASK,
                          (uint64_t)sample << SERIAL_BITS | serial++ % (1U << SERIAL_BITS));
}

static void *object_of(const void *handle, unsigned type)
{
    return gw_nccl_handle_type(handle) == type ? (void *)(uintptr_t)gw_nccl_handle_number(handle)
                                               : NULL;
}

static void *start_connection(const gw_nccl_event *event)
{
    if (gw_nccl_handle_type(event->parent) != GW_NCCL_COLLECTIVE_TASK || !gw_recorder_is_on())
        return NULL;
    connection *made = malloc(sizeof *made);
    /* A tagged address does not fit in a handle. */
    if (!made || (uintptr_t)(made + 1) >> GW_NCCL_NUMBER_BITS) {
        free(made);
        return NULL;
    }
    made->sample = (int64_t)(gw_nccl_handle_number(event->parent) >> SERIAL_BITS);
    made->kind = event->proxy_operation.is_send ? GW_OP_SEND : GW_OP_RECV;
    made->member = event->rank;
    made->peer = event->proxy_operation.peer;
    made->channel = event->proxy_operation.channel;
    return gw_nccl_handle(GW_NCCL_PROXY_OPERATION, (uintptr_t)made);
}

/* NCCL starts a receive's event again each time that it fails to post the buffer. */
static void *start_chunk(const gw_nccl_event *event)
{
    connection *on = object_of(event->parent, GW_NCCL_PROXY_OPERATION);
    if (!on || event->proxy_step.number >= MOST_CHUNKS)
        return NULL;
    chunk *next = &on->chunks[(unsigned)event->proxy_step.number % MOST_IN_FLIGHT];
    *next = (chunk){on, event->proxy_step.number, GW_NULL, GW_NULL, GW_NULL, GW_NULL};
    return gw_nccl_handle(GW_NCCL_PROXY_STEP, (uintptr_t)next);
}

void *gw_proxy_started(unsigned type, const gw_nccl_event *event)
{
    return type == GW_NCCL_PROXY_STEP ? start_chunk(event) : start_connection(event);
}

void gw_proxy_changed(const void *handle, int state, const void *details)
{
    chunk *moving = object_of(handle, GW_NCCL_PROXY_STEP);
    if (!moving)
        return;
    if (state == GW_NCCL_SEND_AWAITS_GPU || state == GW_NCCL_RECEIVE_AWAITS_NETWORK)
        moving->posted = gw_now();
    /* The first of these comes at every attempt to send. */
    if ((state == GW_NCCL_SEND_AWAITS_PEER || state == GW_NCCL_RECEIVE_AWAITS_FLUSH) &&
        moving->filled == GW_NULL)
        moving->filled = gw_now();
    if (state == GW_NCCL_SEND_AWAITS_NETWORK)
        moving->sent = gw_now();
    /* In other states the size is still that of an earlier chunk. */
    if (details && (state == GW_NCCL_SEND_AWAITS_NETWORK || state == GW_NCCL_RECEIVE_AWAITS_FLUSH))
        moving->bytes = (int64_t) * (const size_t *)details;
}

void gw_proxy_stopped(const void *handle)
{
    free(object_of(handle, GW_NCCL_PROXY_OPERATION));
    const chunk *moved = object_of(handle, GW_NCCL_PROXY_STEP);
    gw_proxy_step_row *row = moved ? gw_record_begin(GW_PROXY_STEPS) : NULL;
    if (!row)
        return;
    row->done = gw_now();
    row->posted = moved->posted;
    row->filled = moved->filled;
    row->sent = moved->sent;
    row->sample = moved->connection->sample;
    row->kind = moved->connection->kind;
    row->member = moved->connection->member;
    row->peer = moved->connection->peer;
    row->channel = moved->connection->channel;
    row->step = moved->step;
    row->bytes = moved->bytes;
    gw_record_commit();
}
