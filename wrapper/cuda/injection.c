/* The life of CUDA recording in a process: it starts when the driver calls InitializeInjection(),
 * follows the window, and ends with the process or when another client takes CUPTI over. */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "wrapper/core/recorder.h"
#include "wrapper/core/tables.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/calls.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/cuda/devices.h"
#include "wrapper/cuda/direct_calls.h"
#include "wrapper/cuda/gpu_clock.h"
#include "wrapper/cuda/libcupti.h"
#include "wrapper/cuda/nvtx.h"
#include "wrapper/cuda/session.h"
#include "wrapper/metrics/measuring.h"
#include "wrapper/nccl/hook.h"
#include "wrapper/stacks/stacks.h"

static void flush(bool last)
{
    gw_cuda_hold();
    if (gw_cuda_owns_activity())
        gw_activity_flush(last);
    if (last && gw_recorder_is_ending())
        gw_nvtx_close_ranges();
    if (gw_cuda_is_client())
        gw_devices_flush();
    if (gw_cuda_is_attached())
        gw_calls_follow_window();
    gw_cuda_release();
    if (last)
        return;
    gw_direct_calls_catch();
    gw_detaching_consider();
}

static void window_changed(bool on)
{
    gw_cuda_hold();
    if (gw_cuda_owns_activity())
        gw_activity_switch(on);
    if (gw_cuda_is_attached())
        gw_calls_follow_window();
    gw_cuda_release();
}

static CUptiResult attach(void)
{
    bool measures = gw_settings_measure_gpus(gw_recorder_settings());
    return gw_cuda_attach(measures ? gw_measuring_callback : gw_calls_callback);
}

/* Handlers run last in, first out, so this one runs while the driver and CUPTI still work. */
static void at_exit(int status, void *unused)
{
    (void)unused;
    if (gw_cuda_is_client())
        gw_recorder_end(GW_ENDING_EXIT, status);
}

static gw_status start(void)
{
    if (gw_cuda_must_stay_away())
        return gw_fail("the program's own profiler came to CUPTI first and gets the GPU records; "
                       "switch it off to have them in this trace");
    gw_gpu_clock_start();
    if (gw_cupti_open(gw_recorder_settings()->cupti, attach) != GW_OK)
        return GW_FAILED;
    gw_calls_start();
    if (gw_recorder_traces(GW_TRACE_CUDA | GW_TRACE_NCCL) && gw_activity_start() != GW_OK)
        return GW_FAILED;

    static const gw_recorder_part part = {flush, window_changed, gw_detaching_prepare_window};
    gw_cuda_set_attached();
    gw_detaching_start();
    gw_direct_calls_catch();
    gw_recorder_add_part(&part);
    if (gw_settings_measure_gpus(gw_recorder_settings()))
        gw_measuring_start();
    window_changed(gw_recorder_is_on());
    on_exit(at_exit, NULL);
    return GW_OK;
}

/* The driver calls this inside cuInit(), so nothing here may call CUDA. */
GW_EXPORT int InitializeInjection(void);
int InitializeInjection(void)
{
    static atomic_flag called = ATOMIC_FLAG_INIT;
    int saved_errno = errno;
    bool is_first = !atomic_flag_test_and_set(&called);
    if (is_first) {
        gw_timeout_start();
        gw_nccl_hook_drop_path();
    }
    if (is_first && gw_recorder_wake()) {
        gw_tables_see_cuda();
        gw_stacks_start();
        bool wanted = gw_recorder_traces(GW_TRACE_CUDA | GW_TRACE_API | GW_TRACE_NCCL) ||
                      !gw_recorder_settings()->profile_from_start;
        if (wanted && start() != GW_OK)
            gw_record_note(GW_NOTE_LOSS, GW_NULL, "GPU work is not recorded: %s",
                           gw_error_message());
    }
    errno = saved_errno;
    return 1;
}
