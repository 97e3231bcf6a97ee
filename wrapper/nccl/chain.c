#include "wrapper/nccl/chain.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "wrapper/nccl/user_plugin.h"

/* NCCL names parents after their stop, so pairs of handles are kept until this many have followed.
 * Those of captured calls are kept for good: each replay names them. Those of proxy events end
 * with their stop. */
enum {
    REMEMBERED = 1 << 16
};

static const gw_nccl_plugin *_Atomic plugin;
static int plugin_version;
static int plugin_mask; /* the plugin keeps its address, and may change it at any time */
static int *_Atomic nccl_mask;
static _Atomic int own_mask;

static gw_map theirs_by_ours;
static uint64_t *oldest_first;
static size_t pair_count;

static void open_plugin(int version)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (plugin_version == 0) {
        plugin_version = version;
        const gw_nccl_plugin *found = gw_user_plugin_open(&plugin_version);
        oldest_first = found ? calloc(REMEMBERED, sizeof *oldest_first) : NULL;
        plugin = oldest_first ? found : NULL;
    }
    pthread_mutex_unlock(&lock);
}

static int types_of_version(void)
{
    static const int first_unknown[] = {
        [2] = GW_NCCL_CHANNEL,     [3] = GW_NCCL_GROUP,        [4] = GW_NCCL_GROUP,
        [5] = GW_NCCL_LAUNCH << 1, [6] = GW_NCCL_KERNEL_PHASE, [7] = GW_NCCL_KERNEL_PHASE << 1};
    return first_unknown[plugin_version] - 1;
}

/* Passes the plugin's wishes on to NCCL, and returns them with the ancestors that they bring. */
static int update_mask(void)
{
    int mask = __atomic_load_n(&plugin_mask, __ATOMIC_RELAXED) & types_of_version();
    if (mask & GW_NCCL_KERNEL_PHASE)
        mask |= GW_NCCL_CHANNEL; /* as NCCL does, but only when a communicator is set up */
    if (__atomic_load_n(nccl_mask, __ATOMIC_RELAXED) != (mask | own_mask))
        __atomic_store_n(nccl_mask, mask | own_mask, __ATOMIC_RELAXED);

    static const struct {
        int children, parents;
    } families[] = {
        {GW_NCCL_NETWORK, GW_NCCL_PROXY_STEP},
        {GW_NCCL_PROXY_STEP, GW_NCCL_PROXY_OPERATION},
        {GW_NCCL_PROXY_OPERATION | GW_NCCL_CHANNEL, GW_NCCL_COLLECTIVE_TASK | GW_NCCL_MESSAGE_TASK},
        {GW_NCCL_COLLECTIVE_TASK, GW_NCCL_PLAN | GW_NCCL_COLLECTIVE_CALL},
        {GW_NCCL_MESSAGE_TASK, GW_NCCL_PLAN | GW_NCCL_MESSAGE_CALL},
        {GW_NCCL_COPY_ENGINE, GW_NCCL_COPY_ENGINE | GW_NCCL_COLLECTIVE_CALL},
        {GW_NCCL_PLAN | GW_NCCL_COLLECTIVE_CALL | GW_NCCL_MESSAGE_CALL | GW_NCCL_LAUNCH,
         GW_NCCL_GROUP},
    };
    for (size_t i = 0; i < GW_COUNT_OF(families); i++)
        if (mask & families[i].children)
            mask |= families[i].parents;
    return mask & types_of_version();
}

static int init_plugin(void **context, const gw_nccl_setup *setup)
{
    if (plugin_version < 4)
        return plugin->init.v2(context, &plugin_mask);
    if (plugin_version == 4)
        return plugin->init.v4(context, &plugin_mask, setup->naming.name, setup->naming.hash,
                               setup->nodes, setup->size, setup->rank, setup->logger);
    return plugin->init.v5(context, setup->naming.hash, &plugin_mask, setup->naming.name,
                           setup->nodes, setup->size, setup->rank, setup->logger);
}

void gw_chain_init(gw_communicator *communicator, const gw_nccl_setup *setup, int version,
                   int our_mask)
{
    nccl_mask = setup->mask;
    own_mask = our_mask;
    open_plugin(version);
    if (plugin && communicator)
        communicator->chained = init_plugin(&communicator->chained_context, setup) == 0;
    update_mask();
}

void gw_chain_finalize(gw_communicator *communicator)
{
    if (communicator->chained)
        plugin->finalize(communicator->chained_context);
    communicator->chained = false;
}

bool gw_chain_has_plugin(void)
{
    return plugin;
}

static void *their_handle(void *handle)
{
    if (!gw_nccl_handle_type(handle))
        return handle;
    gw_nccl_lock();
    void *theirs = gw_map_get_pointer(&theirs_by_ours, (uintptr_t)handle);
    gw_nccl_unlock();
    return theirs;
}

static void pair(void *ours, void *theirs, bool for_good)
{
    gw_nccl_lock();
    if (gw_map_put_pointer(&theirs_by_ours, (uintptr_t)ours, theirs) && !for_good) {
        uint64_t *slot = &oldest_first[pair_count++ % REMEMBERED];
        gw_map_remove(&theirs_by_ours, *slot);
        *slot = (uintptr_t)ours;
    }
    gw_nccl_unlock();
}

void *gw_chain_start(gw_communicator *communicator, const void *event, int version, void *ours)
{
    if (!communicator->chained)
        return ours;
    gw_nccl_event copy;
    gw_nccl_event_copy(&copy, event, version);
    if (!(copy.type & (uint64_t)update_mask()))
        return ours;

    if (gw_nccl_tells_of_calls(version) && copy.type == GW_NCCL_COLLECTIVE_TASK)
        copy.collective.plan = their_handle(copy.collective.plan);
    if (gw_nccl_tells_of_calls(version) && copy.type == GW_NCCL_MESSAGE_TASK)
        copy.message.plan = their_handle(copy.message.plan);
    if (copy.type != GW_NCCL_PROXY_OPERATION || copy.proxy_operation.pid == getpid())
        copy.parent = their_handle(copy.parent);
    gw_nccl_naming naming = communicator->naming;
    gw_nccl_event_convert(&copy, version, plugin_version, &naming);
    bool captured = (copy.type == GW_NCCL_COLLECTIVE_CALL && copy.collective_call.captured) ||
                    (copy.type == GW_NCCL_MESSAGE_CALL && copy.message_call.captured);

    void *theirs = NULL;
    plugin->start(communicator->chained_context, &theirs, &copy);
    if (ours && theirs)
        pair(ours, theirs, captured || copy.type & GW_NCCL_PROXY);
    return ours ? ours : theirs;
}

void gw_chain_change_state(void *handle, int state, void *details)
{
    void *theirs = plugin ? their_handle(handle) : NULL;
    if (theirs && (plugin_version >= 4 || state <= GW_NCCL_LAST_STATE_OF_V2))
        plugin->change_state(theirs, state, details);
}

void gw_chain_stop(void *handle)
{
    void *theirs = plugin ? their_handle(handle) : NULL;
    if (!theirs)
        return;
    plugin->stop(theirs);
    if (gw_nccl_handle_type(handle) & GW_NCCL_PROXY) {
        gw_nccl_lock();
        gw_map_remove(&theirs_by_ours, (uintptr_t)handle);
        gw_nccl_unlock();
    }
}
