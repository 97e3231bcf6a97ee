/* What the stand-in NCCL tells its profiler plugin. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/cuda/stand_in/nccl_parts.h"
#include "tests/cuda/stand_in/plugin_abi.h"

static const plugin_table *plugin;
static int version, mask;

static void load_plugin(void)
{
    static const int newest_of_release[] = {0, 1, 2, 2, 3, 4, 5, 6, 6, 7, 7};
    const char *path = getenv("NCCL_PROFILER_PLUGIN");
    /* 2.27.3 takes anything but libNAME.so for the end of a name. */
    if (path && number_in("STAND_IN_NCCL", 28) == 27 && fnmatch("lib*.so", path, 0) != 0)
        path = NULL;
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    for (int each = newest_of_release[number_in("STAND_IN_NCCL", 28) - 22];
         library && !plugin && each > 1; each--) {
        char name[32];
        snprintf(name, sizeof name, "ncclProfiler_v%d", each);
        plugin = dlsym(library, name);
        version = each;
    }
}

void events_init(ncclComm_t comm)
{
    if (!plugin)
        load_plugin();
    void **context = &comm->plugin_context;
    if (plugin && version < 4)
        ((init_v2 *)plugin->init)(context, &mask);
    else if (plugin && version == 4)
        ((init_v4 *)plugin->init)(context, &mask, NULL, comm->hash, 1, comm->size, comm->rank,
                                  NULL);
    else if (plugin)
        ((init_v5 *)plugin->init)(context, comm->hash, &mask, NULL, 1, comm->size, comm->rank,
                                  NULL);
}

void events_finalize(ncclComm_t comm)
{
    if (plugin)
        plugin->finalize(comm->plugin_context);
}

static void start(void *context, void **handle, int type, const void *parent, event_words event)
{
    *handle = NULL;
    if (!plugin || !mask ||
        (type >= EVENT_GROUP_API &&
         (version < 5 || (type < EVENT_KERNEL_LAUNCH && number_in("STAND_IN_NO_CALLS", 0)))))
        return;
    /* Before version 5 the type is one byte, and padding follows. */
    event[0] = (uintptr_t)type | (version < 5 ? 0x5500 : 0);
    event[1] = (uintptr_t)parent;
    plugin->start(context, handle, event);
}

void events_stop(void *handle)
{
    if (handle)
        plugin->stop(handle);
}

void events_change(void *handle, int state)
{
    if (handle)
        plugin->state(handle, state, NULL);
}

static uintptr_t name_of(ncclDataType_t datatype)
{
    return (uintptr_t)(datatype == ncclFloat32 ? "ncclFloat32" : "Unknown");
}

void *events_start_group(const task *first, int depth)
{
    void *handle;
    start(first->comm->plugin_context, &handle, EVENT_GROUP_API, NULL,
          (event_words){[AT(24)] = (first->stream->capturing != NULL) | (uintptr_t)depth << 32});
    events_change(handle, 23);
    return handle;
}

void *events_call(const task *called)
{
    event_words event = {
        [AT(24)] = (uintptr_t)called->function, called->count, name_of(called->datatype)};
    size_t stream = is_message(called) ? AT(48) : AT(56);
    event[AT(48)] = (uintptr_t)called->peer;
    event[stream] = (uintptr_t)called->stream;
    event[stream + 1] = called->stream->capturing != NULL;
    void *handle;
    start(called->comm->plugin_context, &handle,
          is_message(called) ? EVENT_P2P_API : EVENT_COLL_API, called->group_handle, event);
    events_stop(handle);
    return handle;
}

void *events_start_launch(const task *first)
{
    void *handle = NULL;
    if (mask & EVENT_KERNEL_LAUNCH)
        start(first->comm->plugin_context, &handle, EVENT_KERNEL_LAUNCH, first->group_handle,
              (event_words){[AT(24)] = (uintptr_t)first->stream});
    return handle;
}

void *events_start_copies(const task *one)
{
    void *handle = NULL;
    if (version >= 6 && mask & EVENT_CE_COLL)
        start(one->comm->plugin_context, &handle, EVENT_CE_COLL, one->call_handle,
              (event_words){[AT(104)] = (uintptr_t)one->stream});
    return handle;
}

static bool is_relayed(bool sends)
{
    return sends && number_in("STAND_IN_PXN", 0);
}

static void *context_of(const task *one, bool sends)
{
    return (char *)one->comm->plugin_context + (is_relayed(sends) ? 1000 : 0);
}

void *events_start_proxy(const task *one, bool sends, void *task_handle, int peer)
{
    void *handle = NULL;
    if (mask & (EVENT_PROXY_OP | EVENT_PROXY_STEP))
        start(context_of(one, sends), &handle, EVENT_PROXY_OP, task_handle,
              (event_words){[AT(16)] = (uintptr_t)one->comm->rank,
                            (uintptr_t)(getpid() + is_relayed(sends)),
                            (uintptr_t)peer,
                            (uintptr_t)sends << 32});
    return handle;
}

void *events_start_step(const task *one, bool sends, void *proxy_handle, int step)
{
    void *handle = NULL;
    if (mask & EVENT_PROXY_STEP)
        start(context_of(one, sends), &handle, EVENT_PROXY_STEP, proxy_handle,
              (event_words){[AT(16)] = (uintptr_t)one->comm->rank, (uintptr_t)step});
    return handle;
}

void events_change_step(void *handle, int state, size_t bytes)
{
    if (handle)
        plugin->state(handle, state, &bytes);
}

static void describe_collective(const task *one, event_words event)
{
    uintptr_t *count = &event[COLL_COUNT(version)];
    bool in_bytes = one->datatype == ncclFloat32 && (strcmp(one->function, "Broadcast") == 0 ||
                                                     strcmp(one->function, "AllGather") == 0);
    count[-3] = (uintptr_t)one->function;
    count[0] = in_bytes ? one->count * 4 : one->count;
    count[1] = (uintptr_t)one->peer;
    count[2] = in_bytes ? (uintptr_t) "ncclInt8" : name_of(one->datatype);
    event[COLL_ALGORITHM(version)] = (uintptr_t) "RING";
    event[COLL_ALGORITHM(version) + 1] = (uintptr_t) "LL";
    event[COLL_TAG] = 1;
}

static void tell_of_task(task *one, void *plan_handle)
{
    event_words event = {[AT(16)] = (uintptr_t)one->comm->rank};
    if (version < 4)
        event[AT(32)] = one->comm->hash;
    if (is_message(one)) {
        uintptr_t *function = &event[P2P_FUNCTION(version)];
        function[0] = (uintptr_t)one->function;
        function[2] = name_of(one->datatype);
        function[3] = one->count;
        function[4] = (uintptr_t)one->peer;
    } else {
        describe_collective(one, event);
    }
    if (version >= 5)
        event[is_message(one) ? AT(64) : AT(104)] = (uintptr_t)plan_handle;
    void *handle, *foreign;
    start(one->comm->plugin_context, &handle, is_message(one) ? EVENT_P2P : EVENT_COLL,
          version >= 5 ? one->call_handle : plan_handle, event);
    /* Under PXN, a proxy event has the context and the parent of another process. */
    start((void *)8, &foreign, EVENT_PROXY_OP, (void *)16, (event_words){0});
    if (proxy_carries(one))
        proxy_append(one, handle);
    events_stop(handle);
}

void events_of_plan(void *whole_plan)
{
    plan *told = whole_plan;
    task_list *list = told->work;
    start(list->tasks[0].comm->plugin_context, &told->handle, EVENT_GROUP, NULL, (event_words){0});
    /* NCCL sorts collectives, so they do not come in the order of their calls. */
    for (size_t i = list->count; i-- > 0;)
        if (!is_message(&list->tasks[i]))
            tell_of_task(&list->tasks[i], told->handle);
    for (size_t i = 0; i < list->count; i++)
        if (is_message(&list->tasks[i]))
            tell_of_task(&list->tasks[i], told->handle);
    events_stop(told->handle);
}
