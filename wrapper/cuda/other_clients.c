/* Stands between the program and the CUPTI functions by which a second client, such as the PyTorch
 * profiler, begins. gpuwrap gives way, and each call goes through unchanged. */
#include <dlfcn.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/libcupti.h"
#include "wrapper/cuda/loaded.h"
#include "wrapper/cuda/session.h"

static bool is_ours(const void *symbol)
{
    Dl_info theirs, ours;
    return dladdr(symbol, &theirs) && dladdr(&gw_cupti, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* The function that `caller` would have reached. Its CUPTI may be outside the global scope. */
static void *intended(const void *caller, const char *name)
{
    gw_cuda_stay_away();
    void *function = dlsym(RTLD_NEXT, name);
    if (!function)
        function = gw_loaded_symbol_near(caller, name);
    return function && !is_ours(function) ? function : gw_loaded_symbol("libcupti", name);
}

#define INTENDED(type, name) ((type)intended(__builtin_return_address(0), #name))

/* Counters and sensors were asked for by name, and are not given up. */
static void give_way(void)
{
    if (gw_cuda_is_client() && !gw_settings_measure_gpus(gw_recorder_settings()))
        gw_cuda_detach();
}

static CUptiResult explain(CUptiResult result)
{
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED && gw_cuda_is_attached())
        GW_RECORD_NOTE_ONCE(
            GW_NOTE_WARNING,
            "the program started a profiler of its own, but CUPTI serves one client: with "
            "--metrics or the like, gpuwrap gets the GPU records, and that profiler gets none");
    return result;
}

GW_EXPORT CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber,
                                     CUpti_CallbackFunc callback, void *userdata)
{
    __typeof__(&cuptiSubscribe) real = INTENDED(__typeof__(real), cuptiSubscribe);
    give_way();
    return real ? explain(real(subscriber, callback, userdata)) : CUPTI_ERROR_NOT_INITIALIZED;
}

/* Under another name in C, as only CUDA 13's headers declare it. */
GW_EXPORT CUptiResult gw_subscribe_v2(CUpti_SubscriberHandle *subscriber,
                                      CUpti_CallbackFunc callback, void *userdata,
                                      void *parameters) __asm__("cuptiSubscribe_v2");
CUptiResult gw_subscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                            void *userdata, void *parameters)
{
    __typeof__(&gw_subscribe_v2) real = INTENDED(__typeof__(real), cuptiSubscribe_v2);
    give_way();
    return real ? explain(real(subscriber, callback, userdata, parameters))
                : CUPTI_ERROR_NOT_INITIALIZED;
}

/* CUPTI lets these two replace what its subscriber has set. */
GW_EXPORT CUptiResult
cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                               CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    __typeof__(&cuptiActivityRegisterCallbacks) real =
        INTENDED(__typeof__(real), cuptiActivityRegisterCallbacks);
    if (real == gw_cupti.ActivityRegisterCallbacks)
        gw_cuda_hand_over();
    return real ? real(funcBufferRequested, funcBufferCompleted) : CUPTI_ERROR_NOT_INITIALIZED;
}

GW_EXPORT CUptiResult
cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    __typeof__(&cuptiActivityRegisterTimestampCallback) real =
        INTENDED(__typeof__(real), cuptiActivityRegisterTimestampCallback);
    if (real == gw_cupti.ActivityRegisterTimestampCallback)
        gw_cuda_hand_over();
    return real ? real(funcTimestamp) : CUPTI_ERROR_NOT_INITIALIZED;
}
