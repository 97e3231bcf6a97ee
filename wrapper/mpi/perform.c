/* Makes the real call, and does what blocking, non-blocking and persistent calls do with their
 * operations. */
#include "wrapper/mpi/call.h"
#include "wrapper/mpi/matching.h"

GW_INLINE int invoke_timed(gw_mpi_call *call)
{
    call->interval.recorded = gw_recorder_is_on();
    call->is_in_mpi = true;
    int result = gw_mpi_pass_on(call);
    call->is_in_mpi = false;
    call->interval.end = gw_mpi_stamp(&call->thread->stamps);
    return result;
}

GW_INLINE void record_call(const gw_mpi_call *call)
{
    gw_call_leave();
    gw_count_progress(1, call->interval.end - call->interval.start);
    gw_mpi_record_call(call->function->text, &call->interval, 1);
}

/* For any call but a poll. */
GW_INLINE int forward(gw_mpi_call *call, const gw_operation_row *awaited, size_t count)
{
    gw_call_enter(call->function->text, call->interval.start, awaited, count);
    int result = invoke_timed(call);
    if (!call->is_over)
        record_call(call);
    return result;
}

static int forward_poll(gw_mpi_call *call)
{
    const gw_mpi_loop *loop = &call->thread->loop;
    if (!loop->engaged || loop->refresh)
        gw_call_enter(loop->engaged ? loop->name : call->function->text,
                      loop->engaged ? loop->since : call->interval.start, call->thread->awaited,
                      call->awaited_count);
    return invoke_timed(call);
}

int gw_mpi_forward(gw_mpi_call *call)
{
    if (call->function->form == GW_FORM_POLL)
        return forward_poll(call);
    return forward(call, call->thread->awaited, call->awaited_count);
}

void gw_mpi_call_fail(gw_mpi_call *call, int error)
{
    call->interval.end = gw_mpi_stamp(&call->thread->stamps);
    if (call->function->form != GW_FORM_POLL)
        record_call(call);
    if (call->conclusion)
        call->conclusion(call, error, call->context);
    else
        gw_mpi_call_polled(call, false);
    call->is_over = true;
}

static bool was_probed(const gw_mpi_call *call, const gw_mpi_plan *plan)
{
    const gw_mpi_plan *message = &call->thread->probed.message;
    return plan->kind == GW_OP_RECV && message->comm == plan->comm &&
           gw_mpi_plan_accepts(plan, message->peer, message->tag);
}

gw_mpi_operation *gw_mpi_call_post(gw_mpi_call *call, const gw_mpi_plan *plan)
{
    gw_mpi_operation *operation = gw_mpi_operation_post(plan, &call->interval);
    if (!operation)
        return NULL;
    if (was_probed(call, plan)) {
        operation->probe = call->thread->probed.interval;
        call->thread->probed.message.comm = NULL;
    }
    if (call->function->form == GW_FORM_BLOCKING)
        gw_mpi_call_await(call, &operation->plan);
    return operation;
}

void gw_mpi_call_attach(gw_mpi_call *call, const void *variable, gw_mpi_operations operations)
{
    gw_mpi_request *request = gw_mpi_request_add(variable, &call->interval);
    if (request)
        request->active = operations;
    for (size_t i = 0; i < GW_COUNT_OF(operations.each); i++) {
        if (!operations.each[i])
            continue;
        gw_mpi_operation_keep(operations.each[i], &call->interval);
        if (!request)
            gw_mpi_operation_finish(operations.each[i], NULL);
    }
}

/* Persistent collectives may be started in any order, but are made in the same one everywhere. So
 * each takes its ordinal here, and counts its starts as rounds. Partitioned messages do likewise.
 */
static int make_persistent(gw_mpi_call *call, const gw_mpi_plan *plan)
{
    int result = gw_mpi_forward(call);
    if (result != GW_MPI_SUCCESS)
        return result;
    gw_lock_take(&gw_mpi_lock);
    gw_mpi_request *request = gw_mpi_request_add(GW_POINTER(call, request), &call->interval);
    gw_mpi_plan lasting = *plan;
    if (gw_mpi_plan_is_partitioned(plan)) {
        lasting.ordinal = gw_mpi_matching_count(plan, 1);
        lasting.round = 1; /* a plain message with that ordinal has round 0 */
    } else if (!gw_mpi_plan_is_plain_message(plan)) {
        lasting.ordinal = plan->comm->collectives++;
        lasting.round = 0;
    }
    if (request) {
        request->plan = lasting;
        plan->comm->references++;
    }
    gw_lock_release(&gw_mpi_lock);
    return result;
}

/* Where a file is at fault, ranks have met all the same, and the others may see no error. */
static bool took_place(const gw_mpi_call *call, int result)
{
    return result == GW_MPI_SUCCESS ||
           (call->function->form == GW_FORM_BLOCKING &&
            (gw_operation_is_file_io(call->function->kind) || gw_mpi_was_truncated(result)));
}

typedef struct {
    gw_mpi_operations posted;
    const void *status;
    bool locking;
} tracked_call;

static void conclude_tracked(gw_mpi_call *call, int result, void *context)
{
    const tracked_call *tracked = context;
    const gw_mpi_operations *posted = &tracked->posted;
    bool done = took_place(call, result), blocking = call->function->form == GW_FORM_BLOCKING;
    bool locking = tracked->locking || result != GW_MPI_SUCCESS || !blocking;
    gw_mpi_lock_if(locking);
    if (done && !blocking)
        gw_mpi_call_attach(call, GW_POINTER(call, request), *posted);
    for (size_t i = 0; i < GW_COUNT_OF(posted->each) && posted->each[i]; i++) {
        if (!done) {
            gw_mpi_operation_withdraw(posted->each[i]);
        } else if (blocking) {
            if (tracked->status)
                gw_mpi_operation_resolve(posted->each[i], tracked->status);
            gw_mpi_operation_finish(posted->each[i], &call->interval);
        }
    }
    gw_mpi_unlock_if(locking);
}

/* The way that suits every case: each plan becomes an operation, which can be queued and can
 * outlive the call. Only then does it matter to the thread that flushes. Inlined, it would slow
 * down the short way. */
static __attribute__((noinline)) int perform_tracked(gw_mpi_call *call, const gw_mpi_plan *plans,
                                                     size_t count)
{
    gw_mpi_comm *comm = plans->comm;
    gw_mpi_operations posted = {0};
    bool locking = !gw_mpi_is_serial || !TAILQ_EMPTY(&comm->unnumbered);
    gw_mpi_lock_if(locking);
    int64_t ordinal = comm->collectives;
    for (size_t i = 0, used = 0; i < count; i++)
        used += (posted.each[used] = gw_mpi_call_post(call, &plans[i])) != NULL;
    gw_mpi_unlock_if(locking);
    gw_mpi_plan_tell_window(plans, ordinal);

    gw_mpi_status own;
    tracked_call tracked = {posted, gw_mpi_call_status(call, &own), locking};
    return gw_mpi_forward_then(call, conclude_tracked, &tracked);
}

/* Numbers the plans and holds their communicator. False, with nothing done, for a receive that has
 * to be queued or that a probe may stand for. Only the last plan can be a receive. */
GW_INLINE bool post_directly(const gw_mpi_call *call, gw_mpi_plan *plans, size_t count,
                             bool locking)
{
    const gw_mpi_plan *last = &plans[count - 1];
    if (last->kind == GW_OP_RECV && (!gw_mpi_plan_is_specific(last) || was_probed(call, last)))
        return false;
    gw_mpi_lock_if(locking);
    bool direct = last->kind != GW_OP_RECV || TAILQ_EMPTY(&last->comm->unnumbered);
    for (size_t i = 0; direct && i < count; i++)
        if (gw_mpi_plan_is_plain_message(&plans[i]))
            gw_mpi_matching_number(&plans[i]);
        else
            gw_mpi_plan_number(&plans[i]);
    last->comm->references += direct;
    gw_mpi_unlock_if(locking);
    return direct;
}

typedef struct {
    gw_mpi_plan *plans;
    size_t count;
} direct_call;

GW_INLINE void finish_direct(gw_mpi_call *call, int result, direct_call direct, const void *status,
                             bool locking)
{
    gw_mpi_plan *last = &direct.plans[direct.count - 1];
    bool done = took_place(call, result);
    if (result != GW_MPI_SUCCESS && gw_operation_is_file_io(last->kind))
        last->bytes = GW_NULL;
    else if (done && status)
        gw_mpi_plan_read_status(last, status);

    gw_mpi_lock_if(locking || !done);
    for (size_t i = 0; i < direct.count; i++)
        if (done)
            gw_mpi_plan_record(&direct.plans[i], call->interval.start, call->interval.start,
                               call->interval.path, &call->interval);
        else
            gw_mpi_return_ordinal(&direct.plans[i]);
    gw_mpi_comm_release(last->comm);
    gw_mpi_unlock_if(locking || !done);
}

static void conclude_direct(gw_mpi_call *call, int result, void *direct)
{
    finish_direct(call, result, *(direct_call *)direct, GW_POINTER(call, status), true);
}

/* The short way, for the commonest calls: those that block for plans with known ordinals. Nothing
 * else ever refers to those plans, so they need no operations. */
GW_INLINE int perform_blocking(gw_mpi_call *call, gw_mpi_plan *plans, size_t count)
{
    bool locking = !gw_mpi_is_serial;
    if (!post_directly(call, plans, count, locking))
        return perform_tracked(call, plans, count);
    gw_mpi_plan_tell_window(plans, plans->ordinal);
    gw_mpi_status own;
    const void *status = gw_mpi_call_status(call, &own);
    gw_operation_row awaited[2];
    for (size_t i = 0; i < count; i++)
        gw_mpi_plan_describe(&plans[i], &awaited[i]);
    direct_call direct = {plans, count};
    call->conclusion = conclude_direct;
    call->context = &direct;
    int result = forward(call, awaited, count);
    if (!call->is_over)
        finish_direct(call, result, (direct_call){plans, count}, status, locking);
    return result;
}

int gw_mpi_perform(gw_mpi_call *call, gw_mpi_plan *plans, size_t count)
{
    if (count == 0)
        return gw_mpi_forward(call);
    /* Each count gets code of its own. */
    if (call->function->form == GW_FORM_BLOCKING)
        return count == 1 ? perform_blocking(call, plans, 1) : perform_blocking(call, plans, 2);
    if (call->function->form == GW_FORM_PERSISTENT)
        return make_persistent(call, plans);
    return perform_tracked(call, plans, count);
}
