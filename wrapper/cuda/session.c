#include "wrapper/cuda/session.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/cuda/gpu_clock.h"

static _Atomic pid_t client_pid; /* CUPTI does not survive a fork */
static atomic_bool program_is_client, handed_over, is_resting, has_launched_graph;
static CUpti_CallbackFunc own_callback;
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local bool is_detaching;

/* CUPTI fixes its clock when it gains a subscriber, and spoils records if it is changed later. */
CUptiResult gw_cuda_attach(CUpti_CallbackFunc callback)
{
    own_callback = callback;
    CUptiResult result = gw_cupti.ActivityRegisterTimestampCallback(gw_gpu_clock);
    return result == CUPTI_ERROR_NOT_INITIALIZED ? result : gw_cupti_subscribe(callback);
}

static void forget_client(void)
{
    client_pid = 0;
}

void gw_cuda_set_attached(void)
{
    client_pid = getpid();
    pthread_atfork(NULL, NULL, forget_client);
}

bool gw_cuda_is_client(void)
{
    return client_pid != 0;
}

bool gw_cuda_is_attached(void)
{
    return !is_resting && client_pid == getpid();
}

bool gw_cuda_is_resting(void)
{
    return is_resting && client_pid == getpid();
}

/* NCCL's operations get their times from kernels, so they need the activity records too. */
bool gw_cuda_owns_activity(void)
{
    return gw_cuda_is_attached() && !handed_over &&
           gw_recorder_traces(GW_TRACE_CUDA | GW_TRACE_NCCL);
}

void gw_cuda_hold(void)
{
    pthread_rwlock_rdlock(&in_use);
}

void gw_cuda_release(void)
{
    pthread_rwlock_unlock(&in_use);
}

void gw_cuda_suspend(bool suspended)
{
    if (gw_cuda_owns_activity())
        gw_activity_switch(!suspended && gw_recorder_is_on());
}

void gw_cuda_note_graph_launch(void)
{
    has_launched_graph = true;
}

void gw_cuda_stay_away(void)
{
    program_is_client = true;
}

bool gw_cuda_must_stay_away(void)
{
    return program_is_client;
}

void gw_cuda_hand_over(void)
{
    if (client_pid != getpid()) /* a forked child's lock may be in any state */
        return;
    pthread_rwlock_wrlock(&in_use);
    bool owned = gw_cuda_owns_activity(), was_resting = gw_cuda_is_resting();
    handed_over = handed_over || owned;
    client_pid = was_resting ? 0 : client_pid;
    pthread_rwlock_unlock(&in_use);
    if (!owned && !was_resting)
        return;
    gw_window_lose_gpu();
    if (owned)
        gw_activity_stop();
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "the program's own profiler took over CUPTI and gets the GPU records from here "
                   "on; switch it off to have them all in this trace");
}

static bool is_detaching_call(void *unused, CUpti_CallbackId id, const char *name)
{
    (void)unused, (void)id;
    return strcmp(name, "cuCtxGetCurrent") == 0;
}

/* Merely unsubscribing leaves launches slow, and CUPTI set to our clock. Finalizing is safe
 * while other threads use CUDA only in the exit callback of a call, so a harmless one is made. */
static void finalize(void)
{
    gw_cupti_enable_functions(CUPTI_CB_DOMAIN_DRIVER_API, is_detaching_call, NULL);
    is_detaching = true;
    GW_DRIVER(cuCtxGetCurrent, &(CUcontext){NULL});
    is_detaching = false;
}

/* After finalizing, graphs could fail: see detaching.h. */
void gw_cuda_detach(void)
{
    if (client_pid != getpid())
        return;
    gw_cuda_hand_over();
    pthread_rwlock_wrlock(&in_use);
    bool was_attached = gw_cuda_is_attached();
    client_pid = 0;
    pthread_rwlock_unlock(&in_use);
    if (was_attached && has_launched_graph)
        gw_cupti_unsubscribe();
    else if (was_attached)
        finalize();
}

void gw_cuda_rest(void)
{
    pthread_rwlock_wrlock(&in_use);
    if (gw_cuda_is_attached() && !handed_over && !program_is_client) {
        if (gw_cuda_owns_activity())
            gw_activity_stop();
        finalize();
        is_resting = true;
        has_launched_graph = false;
        gw_record_note(GW_NOTE_INFO, GW_NULL, GW_DETACHED_NOTE);
    }
    pthread_rwlock_unlock(&in_use);
}

void gw_cuda_resume(void)
{
    pthread_rwlock_wrlock(&in_use);
    CUptiResult result = gw_cuda_is_resting() ? gw_cuda_attach(own_callback) : CUPTI_SUCCESS;
    if (result == CUPTI_SUCCESS && atomic_exchange(&is_resting, false) && gw_cuda_owns_activity())
        result = gw_activity_prepare();
    client_pid = is_resting ? 0 : client_pid;
    pthread_rwlock_unlock(&in_use);
    if (result == CUPTI_SUCCESS)
        return;
    gw_window_lose_gpu();
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "GPU work is no longer recorded: CUPTI could not be attached again (%s)",
                   gw_cupti_result_name(result));
}

bool gw_cuda_is_detaching(const CUpti_CallbackData *call, CUpti_CallbackId id)
{
    if (!is_detaching)
        return false;
    if (call->callbackSite == CUPTI_API_EXIT) {
        gw_cupti_earlier_calls += call->correlationId;
        gw_cupti_enable(false, CUPTI_CB_DOMAIN_DRIVER_API, id);
        gw_cupti.Finalize();
    }
    return true;
}
