#include "wrapper/mpi/call.h"

#include <pthread.h>
#include <stdlib.h>

static _Thread_local gw_mpi_thread *this_thread;
static pthread_key_t thread_key;
static bool have_key;

static void end_thread(void *state)
{
    gw_mpi_thread *thread = state;
    this_thread = NULL;
    gw_mpi_loop_unregister(&thread->loop);
    free(thread->scratch.bytes);
    free(thread->set_aside.bytes);
    free(thread);
}

static void create_key(void)
{
    have_key = pthread_key_create(&thread_key, end_thread) == 0;
}

gw_mpi_thread *gw_mpi_this_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    gw_mpi_thread *thread = this_thread;
    if (thread)
        return thread;
    if (!(thread = calloc(1, sizeof *thread))) {
        gw_mpi_out_of_memory();
        return NULL;
    }
    thread->id = gw_record_thread();
    gw_mpi_loop_register(&thread->loop);
    pthread_once(&once, create_key);
    if (have_key)
        pthread_setspecific(thread_key, thread);
    return this_thread = thread;
}

gw_mpi_thread *gw_mpi_known_thread(void)
{
    return this_thread;
}

void gw_mpi_note_rare_comm(gw_mpi_comm *comm, gw_mpi_word handle)
{
    /* Every rank has this one and few use it, so it is recorded late. */
    if (comm)
        gw_mpi_comm_record(comm, "MPI_COMM_SELF");
    else if (handle != gw_mpi_abi.null_comm)
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_LOSS, "MPI calls on a communicator of unknown origin, such as one that reaches "
                          "another job, are timed but not matched with those of other ranks");
}

bool gw_mpi_call_may_wait(const gw_mpi_call *call)
{
    return call->function->form == GW_FORM_BLOCKING ||
           (call->function->form == GW_FORM_POLL && call->thread->loop.refresh);
}

void gw_mpi_call_await(gw_mpi_call *call, const gw_mpi_plan *plan)
{
    if (call->awaited_count < GW_MAX_AWAITED)
        gw_mpi_plan_describe(plan, &call->thread->awaited[call->awaited_count++]);
}

void gw_mpi_call_polled(gw_mpi_call *call, bool found)
{
    if (call->function->form == GW_FORM_POLL && !call->is_over)
        gw_mpi_loop_add(&call->thread->loop, call->function->text, call->caller, &call->interval,
                        found);
}

int gw_mpi_handle_timed(gw_mpi_call *call)
{
    int result = gw_mpi_forward(call);
    gw_mpi_call_polled(call, false);
    return result;
}
