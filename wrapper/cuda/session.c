#include "wrapper/cuda/session.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/driver.h"

static _Atomic pid_t attached_pid; /* CUPTI does not survive a fork */
static atomic_bool program_is_client, handed_over;
static CUpti_SubscriberHandle own_subscriber;
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local bool is_detaching;

void gw_cuda_set_attached(CUpti_SubscriberHandle subscriber)
{
    own_subscriber = subscriber;
    attached_pid = getpid();
}

bool gw_cuda_is_attached(void)
{
    return attached_pid == getpid();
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
    if (!gw_cuda_is_attached()) /* a forked child's lock may be in any state */
        return;
    pthread_rwlock_wrlock(&in_use);
    bool owned = gw_cuda_owns_activity();
    handed_over = handed_over || owned;
    pthread_rwlock_unlock(&in_use);
    if (!owned)
        return;
    gw_window_lose_gpu();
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

/* Merely unsubscribing would leave CUPTI set to our clock. Finalizing is safe while other threads
 * use CUDA only in the exit callback of a call, so a harmless one is made for that. */
void gw_cuda_detach(void)
{
    if (!gw_cuda_is_attached())
        return;
    gw_cuda_hand_over();
    pthread_rwlock_wrlock(&in_use);
    is_detaching = gw_cuda_is_attached();
    attached_pid = 0;
    pthread_rwlock_unlock(&in_use);
    if (!is_detaching)
        return;
    gw_cupti_enable_functions(own_subscriber, CUPTI_CB_DOMAIN_DRIVER_API, is_detaching_call, NULL);
    GW_DRIVER(cuCtxGetCurrent, &(CUcontext){NULL});
    is_detaching = false;
}

bool gw_cuda_is_detaching(const CUpti_CallbackData *call)
{
    if (!is_detaching)
        return false;
    if (call->callbackSite == CUPTI_API_EXIT)
        gw_cupti.Finalize();
    return true;
}
