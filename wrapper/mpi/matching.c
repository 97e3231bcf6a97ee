#include "wrapper/mpi/matching.h"

enum {
    MOST_HELD = 16384
};

int64_t gw_mpi_matching_count(const gw_mpi_plan *message, int step)
{
    if (!gw_mpi_plan_is_specific(message))
        return GW_NULL;
    return gw_tag_counts_add(&message->comm->messages, gw_mpi_matching_channel(message),
                             (int32_t)message->tag, step);
}

void gw_mpi_matching_warn(void)
{
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS,
                        "some MPI messages could not be numbered, so waiting for them is not "
                        "attributed: too many tags were in use, or a receive from any source was "
                        "left open for too long");
}

static void number(gw_mpi_operation *message)
{
    gw_mpi_matching_number(&message->plan);
    if (message->spoiled) {
        message->plan.ordinal = GW_NULL;
        gw_mpi_matching_warn();
    }
}

static bool is_blocked(const gw_mpi_operation *receive)
{
    const gw_mpi_operation *earlier = TAILQ_FIRST(&receive->plan.comm->unnumbered);
    for (; earlier && earlier != receive; earlier = TAILQ_NEXT(earlier, in_queue))
        if (gw_mpi_plan_accepts(&earlier->plan, receive->plan.peer, receive->plan.tag))
            return true;
    return false;
}

static void dequeue(gw_mpi_operation *receive)
{
    TAILQ_REMOVE(&receive->plan.comm->unnumbered, receive, in_queue);
    receive->plan.comm->held -= gw_mpi_plan_is_specific(&receive->plan);
    receive->queued = false;
}

/* Numbers what it can from `receive` on. The caller's own operation keeps `comm` alive. */
static void settle(gw_mpi_comm *comm, gw_mpi_operation *receive, gw_mpi_numbered *numbered)
{
    for (gw_mpi_operation *next; receive && comm->held > 0; receive = next) {
        next = TAILQ_NEXT(receive, in_queue);
        if (gw_mpi_plan_is_specific(&receive->plan) && !is_blocked(receive)) {
            dequeue(receive);
            number(receive);
            numbered(receive);
        }
    }
}

/* Bounds the queue. The oldest receive that is held, and those that hold it, are still counted, so
 * that later ordinals are right; but their own order is unknown. */
static void give_up_oldest(gw_mpi_comm *comm, gw_mpi_numbered *numbered)
{
    gw_mpi_operation *receive = TAILQ_FIRST(&comm->unnumbered);
    for (; !gw_mpi_plan_is_specific(&receive->plan); receive = TAILQ_NEXT(receive, in_queue))
        receive->spoiled = true;
    receive->spoiled = true;
    dequeue(receive);
    number(receive);
    numbered(receive);
}

void gw_mpi_matching_post(gw_mpi_operation *message, gw_mpi_numbered *numbered)
{
    gw_mpi_comm *comm = message->plan.comm;
    bool specific = gw_mpi_plan_is_specific(&message->plan);
    if (message->plan.kind == GW_OP_SEND || (specific && !is_blocked(message))) {
        number(message);
        return;
    }
    if (comm->held >= MOST_HELD)
        give_up_oldest(comm, numbered);
    TAILQ_INSERT_TAIL(&comm->unnumbered, message, in_queue);
    comm->held += specific;
    message->queued = true;
}

void gw_mpi_matching_resolve(gw_mpi_operation *receive, int64_t peer, int64_t tag,
                             gw_mpi_numbered *numbered)
{
    if (gw_mpi_plan_is_specific(&receive->plan))
        return;
    receive->plan.peer = peer;
    receive->plan.tag = tag;
    receive->plan.comm->held++;
    settle(receive->plan.comm, receive, numbered);
}

void gw_mpi_matching_remove(gw_mpi_operation *receive, gw_mpi_numbered *numbered)
{
    gw_mpi_operation *next = TAILQ_NEXT(receive, in_queue);
    dequeue(receive);
    settle(receive->plan.comm, next, numbered);
}
