#include "wrapper/cuda/session.h"

#include <stdatomic.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"

static _Atomic pid_t attached_pid; /* CUPTI does not survive a fork */
static atomic_bool program_is_client, handed_over;

void gw_cuda_set_attached(void)
{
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
    if (!gw_cuda_owns_activity() || atomic_exchange(&handed_over, true))
        return;
    gw_activity_stop();
    gw_record_note(GW_NOTE_LOSS, GW_NULL,
                   "the program's own profiler took over CUPTI and gets the GPU records from here "
                   "on; switch it off to have them all in this trace");
}
