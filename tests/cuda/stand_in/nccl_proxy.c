/* The stand-in NCCL's proxy thread, which takes each chunk through the states of NCCL's network
 * transport. A collective is a ring all-reduce of two slices a round. The thread also plays the
 * kernel's part, which is to take a received chunk and to fill one to send.
 *
 *   STAND_IN_LINKS         MB/s of each rank's network card; without it there is no proxy
 *   SLOW_SEND, SLOW_RECV   MB/s of this rank's, in one direction
 *   SLOW_GPU               MB/s at which this rank's kernels handle chunks
 *   STAND_IN_SOCKETS       1: a send needs no posted receive, and is done once it is buffered
 *   STAND_IN_PXN           1: the events of sends look as they do in a relaying process */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/number.h"
#include "tests/cuda/stand_in/nccl_parts.h"
#include "tests/cuda/stand_in/plugin_abi.h"

enum {
    SLICES = 2,
    DEPTH = 4, /* chunks in NCCL's buffer, and as many in a socket's */
    MESSAGE_STEPS = 6,
};

/* One direction of one task. Each count is of the chunks that have reached that state. */
typedef struct {
    wire *wire;
    card *from, *to;
    int64_t base, steps, posted, filled, sent, done;
    void *handle, *step_handles[DEPTH];
} flow;

typedef struct operation {
    task *task;
    int run; /* of the task, from 1 */
    size_t chunk_bytes;
    flow out, in;
    int64_t handled, busy_until; /* the kernel's progress */
    struct operation *next;
} operation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static operation *first, *last;

/* When a chunk is through a card, after those before it. */
static int64_t pass(card *through, size_t bytes)
{
    int64_t free_from = through->free_from, end;
    do
        end = gw_max(free_from, common_now()) + (int64_t)bytes * 1000 / through->rate;
    while (!atomic_compare_exchange_weak(&through->free_from, &free_from, end));
    return end;
}

static void post(const operation *of, flow *one, int state)
{
    for (; one->posted < one->steps && one->posted < one->done + DEPTH; one->posted++) {
        void **handle = &one->step_handles[one->posted % DEPTH];
        *handle = events_start_step(of->task, one == &of->out, one->handle, (int)one->posted);
        events_change_step(*handle, state, 0);
    }
}

static void finish(flow *one)
{
    events_stop(one->step_handles[one->done++ % DEPTH]);
    if (one->done == one->steps)
        events_stop(one->handle);
}

static void progress_send(operation *of)
{
    flow *out = &of->out;
    bool sockets = number_in("STAND_IN_SOCKETS", 0);
    post(of, out, STATE_SEND_GPU_WAIT);
    while (out->sent < out->filled) {
        void *handle = out->step_handles[out->sent % DEPTH];
        events_change_step(handle, STATE_SEND_PEER_WAIT, 0);
        if (!sockets && out->wire->posted <= out->base + out->sent)
            break;
        events_change_step(handle, STATE_SEND_WAIT, of->chunk_bytes);
        out->sent++;
    }
    /* A connection has two chunks on the cards at most, so that connections take turns. */
    wire *on = out->wire;
    while (on->sent < out->base + out->sent && on->sent < on->received + DEPTH &&
           (on->sent < 2 || on->arrivals[(on->sent - 2) % MOST_ON_WIRE] <= common_now())) {
        on->arrivals[on->sent % MOST_ON_WIRE] =
            gw_max(pass(out->from, of->chunk_bytes), pass(out->to, of->chunk_bytes));
        on->sent++;
    }
    while (out->base + out->done < on->sent && out->done < out->sent &&
           (sockets || on->arrivals[(out->base + out->done) % MOST_ON_WIRE] <= common_now()))
        finish(out);
}

static void progress_receive(operation *of)
{
    flow *in = &of->in;
    post(of, in, STATE_RECV_WAIT);
    in->wire->posted = in->base + in->posted;
    while (in->filled < in->posted && in->base + in->filled < in->wire->sent &&
           in->wire->arrivals[(in->base + in->filled) % MOST_ON_WIRE] <= common_now()) {
        void *handle = in->step_handles[in->filled++ % DEPTH];
        events_change_step(handle, STATE_RECV_FLUSH_WAIT, of->chunk_bytes);
        events_change_step(handle, STATE_RECV_GPU_WAIT, of->chunk_bytes);
        in->wire->received++;
    }
}

static int64_t kernel_steps(const operation *of)
{
    return of->in.steps && of->out.steps ? of->in.steps + SLICES : MESSAGE_STEPS;
}

static void progress_kernel(operation *of)
{
    int64_t lead = of->out.steps ? SLICES : 0, rate = number_in("SLOW_GPU", 0);
    for (; of->task->begun >= of->run && of->handled < kernel_steps(of); of->handled++) {
        bool takes = of->in.steps && of->handled >= lead, gives = of->handled < of->out.steps;
        if ((takes && of->in.filled == of->in.done) || (gives && of->out.posted == of->out.filled))
            return;
        if (!of->busy_until)
            of->busy_until = gpu_now() + (rate ? (int64_t)of->chunk_bytes * 1000 / rate : 0);
        if (gpu_now() < of->busy_until)
            return;
        of->busy_until = 0;
        of->out.filled += gives;
        if (takes)
            finish(&of->in);
        if (of->handled + 1 == kernel_steps(of)) {
            of->task->finished_at = gpu_now();
            of->task->finished++;
        }
    }
}

/* A connection serves one operation at a time. */
static bool has_its_turn(const operation *of, bool sends)
{
    const flow *own = sends ? &of->out : &of->in;
    for (const operation *before = first; before != of; before = before->next) {
        const flow *other = sends ? &before->out : &before->in;
        if (other->wire == own->wire && other->done < other->steps)
            return false;
    }
    return own->done < own->steps;
}

static void *run(void *unused)
{
    for (;; usleep(200)) {
        pthread_mutex_lock(&lock);
        for (operation *each = first; each; each = each->next) {
            if (has_its_turn(each, false))
                progress_receive(each);
            progress_kernel(each);
            if (has_its_turn(each, true))
                progress_send(each);
        }
        while (first && first->in.done == first->in.steps && first->out.done == first->out.steps)
            first = first->next;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static flow open_flow(const task *one, void *task_handle, bool sends, int peer, int64_t steps)
{
    ncclComm_t comm = one->comm;
    int from = sends ? comm->rank : peer, to = sends ? peer : comm->rank;
    wire *between = &comm->network->wires[is_message(one)][from][to];
    int64_t *planned = sends ? &between->planned_sends : &between->planned_receives;
    *planned += steps;
    return (flow){between,
                  &comm->network->out[from],
                  &comm->network->in[to],
                  *planned - steps,
                  steps,
                  .handle = events_start_proxy(one, sends, task_handle, peer)};
}

void proxy_join(ncclComm_t comm)
{
    long usual = number_in("STAND_IN_LINKS", 0);
    comm->network->out[comm->rank].rate = number_in("SLOW_SEND", usual);
    comm->network->in[comm->rank].rate = number_in("SLOW_RECV", usual);
    if (usual)
        peers_connect(comm);
}

bool proxy_carries(const task *one)
{
    return number_in("STAND_IN_LINKS", 0) && one->comm->size > 1 &&
           !(is_message(one) && one->peer == one->comm->rank);
}

void proxy_append(task *one, void *task_handle)
{
    static pthread_t thread;
    int size = one->comm->size, rank = one->comm->rank;
    operation *added = keep(sizeof *added);
    *added = (operation){one, ++one->appended,
                         one->count * 4 / (is_message(one) ? MESSAGE_STEPS : SLICES * (size_t)size),
                         .next = NULL};
    pthread_mutex_lock(&lock);
    if (!is_message(one)) {
        int steps = 2 * (size - 1) * SLICES;
        added->in = open_flow(one, task_handle, false, (rank + size - 1) % size, steps);
        added->out = open_flow(one, task_handle, true, (rank + 1) % size, steps);
    } else if (one->function[0] == 'S') {
        added->out = open_flow(one, task_handle, true, one->peer, MESSAGE_STEPS);
    } else {
        added->in = open_flow(one, task_handle, false, one->peer, MESSAGE_STEPS);
    }
    *(first ? &last->next : &first) = added;
    last = added;
    if (!thread && pthread_create(&thread, NULL, run, NULL) != 0)
        abort();
    pthread_mutex_unlock(&lock);
}
