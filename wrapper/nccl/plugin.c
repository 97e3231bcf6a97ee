/* The tables that NCCL looks up in the library named by NCCL_PROFILER_PLUGIN, newest first. */
#include <stdatomic.h>
#include <stdio.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/detaching.h"
#include "wrapper/cuda/loaded.h"
#include "wrapper/nccl/chain.h"
#include "wrapper/nccl/events.h"
#include "wrapper/nccl/proxy.h"
#include "wrapper/network/sampling.h"

enum {
    NEWEST_VERSION = 7
};

static _Atomic int recorded_types;

/* The mask is a variable of NCCL's, so it leads to the library. A static NCCL may hide this. */
static void record_versions(const int *mask, int plugin_version)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done))
        return;
    char text[48];
    snprintf(text, sizeof text, "%d", plugin_version);
    gw_record_setting("NCCL profiler interface", text);
    int (*get_version)(int *) = (int (*)(int *))gw_loaded_symbol_near(mask, "ncclGetVersion");
    int code = 0;
    if (get_version && get_version(&code) == 0) {
        snprintf(text, sizeof text, "%d.%d.%d", code / 10000, code / 100 % 100, code % 100);
        gw_record_setting("NCCL version", text);
    }
}

static void keep_cupti_if_needed(int version, const gw_communicator *communicator)
{
    static _Atomic int64_t last_gpu = GW_NULL;
    if (!communicator || !recorded_types || !gw_nccl_tells_of_calls(version))
        gw_detaching_give_up("NCCL's calls are not recorded, as before NCCL 2.28");
    else if (gw_known_or(atomic_exchange(&last_gpu, communicator->gpu), communicator->gpu) !=
             communicator->gpu)
        gw_detaching_give_up(GW_STAYS_FOR_SEVERAL_GPUS);
}

/* Never fails: NCCL would go on sending events, with no context. */
static int init(int version, void **context, const gw_nccl_setup *setup)
{
    *context = gw_communicator_create(setup);
    gw_communicator *communicator = gw_communicator_of(*context);
    if (gw_recorder_wake() && gw_recorder_traces(GW_TRACE_NCCL)) {
        record_versions(setup->mask, version);
        gw_network_start();
        recorded_types = gw_nccl_events_start(version);
        gw_nccl_lock();
        if (!communicator)
            gw_record_note(GW_NOTE_LOSS, GW_NULL, "a communicator was left out for lack of memory");
        else if (version >= 4)
            gw_communicator_name(communicator, setup->naming, setup->size, setup->rank);
        gw_nccl_unlock();
    }
    keep_cupti_if_needed(version, communicator);
    gw_chain_init(communicator, setup, version, recorded_types);
    return 0;
}

static void *record_start(int version, gw_communicator *communicator, const void *given,
                          const void *slot)
{
    gw_nccl_event event;
    gw_nccl_event_copy(&event, given, version);
    if (!(event.type & (uint64_t)recorded_types))
        return NULL;
    gw_nccl_naming naming = {0};
    gw_nccl_event_convert(&event, version, NEWEST_VERSION, &naming);
    if (version < 4 && event.type != GW_NCCL_PLAN) {
        gw_nccl_lock();
        if (communicator->identity == GW_NULL)
            gw_communicator_name(communicator, naming, GW_NULL, event.rank);
        gw_nccl_unlock();
    }
    return gw_nccl_event_started(communicator, &event, slot);
}

/* Always sets the handle: NCCL would otherwise use an earlier event's. */
static int start(int version, void *context, void **handle, const void *event)
{
    /* Proxy events are many, and under PXN their context is another process's. */
    unsigned proxy_type = *(const uint8_t *)event & GW_NCCL_PROXY;
    void *ours = proxy_type & (unsigned)recorded_types ? gw_proxy_started(proxy_type, event) : NULL;
    gw_communicator *communicator =
        !proxy_type || gw_chain_has_plugin() ? gw_communicator_of(context) : NULL;
    if (communicator && !proxy_type)
        ours = record_start(version, communicator, event, handle);
    *handle = communicator ? gw_chain_start(communicator, event, version, ours) : ours;
    return 0;
}

static int stop(void *handle)
{
    gw_chain_stop(handle);
    gw_nccl_event_stopped(handle);
    gw_proxy_stopped(handle);
    return 0;
}

static int change_state(void *handle, int state, void *details)
{
    gw_proxy_changed(handle, state, details);
    gw_nccl_event_changed(handle, state);
    gw_chain_change_state(handle, state, details);
    return 0;
}

static int finalize(void *context)
{
    gw_communicator *communicator = gw_communicator_of(context);
    if (communicator)
        gw_chain_finalize(communicator);
    return 0;
}

#define INIT_V2(version)                                               \
    static int init_v##version(void **context, int *mask)              \
    {                                                                  \
        return init(version, context, &(gw_nccl_setup){.mask = mask}); \
    }
#define INIT_V4(version, ...)                                                              \
    static int init_v##version(void **context, __VA_ARGS__, int nodes, int size, int rank, \
                               void *logger)                                               \
    {                                                                                      \
        return init(version, context,                                                      \
                    &(gw_nccl_setup){mask, {name, hash}, nodes, size, rank, logger});      \
    }
INIT_V2(2)
INIT_V2(3)
INIT_V4(4, int *mask, const char *name, uint64_t hash)
INIT_V4(5, uint64_t hash, int *mask, const char *name)
INIT_V4(6, uint64_t hash, int *mask, const char *name)
INIT_V4(7, uint64_t hash, int *mask, const char *name)

#define PLUGIN(version, signature)                                         \
    static int start_v##version(void *context, void **handle, void *event) \
    {                                                                      \
        return start(version, context, handle, event);                     \
    }                                                                      \
    GW_EXPORT const gw_nccl_plugin ncclProfiler_v##version = {             \
        GW_NCCL_PLUGIN_NAME, {.signature = init_v##version},               \
        start_v##version,    stop,                                         \
        change_state,        finalize};
PLUGIN(2, v2)
PLUGIN(3, v2)
PLUGIN(4, v4)
PLUGIN(5, v5)
PLUGIN(6, v5)
PLUGIN(7, v5)
