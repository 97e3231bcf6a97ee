/* A user's own NCCL profiler plugin, with one version of the interface. It checks that it gets its
 * own context and handles, and prints what it saw when a communicator is destroyed.
 *
 * With PLUGIN_WANTS_STEPS=1 it also asks for the steps of the proxy.
 *
 * With PLUGIN_IS_GPUWRAP=1 it is instead gpuwrap's table of that version, which makes a new NCCL
 * speak an old interface. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/cuda/stand_in/plugin_abi.h"

#ifndef INTERFACE
#define INTERFACE 5
#endif

static atomic_int collectives, elements, messages, steps, tags, open_events, errors;
static int own_context;
static char handles[EVENT_KERNEL_LAUNCH + 1]; /* one for each type */

#if INTERFACE < 4
static int init(void **context, int *mask)
#elif INTERFACE == 4
static int init(void **context, int *mask, ...)
#else
static int init(void **context, __attribute__((unused)) uint64_t hash, int *mask, ...)
#endif
{
    *context = &own_context;
    *mask = EVENT_COLL | EVENT_P2P | (getenv("PLUGIN_WANTS_STEPS") ? EVENT_PROXY_STEP : 0);
    return 0;
}

static int start(void *context, void **handle, uintptr_t *event)
{
    size_t type = INTERFACE < 5 ? event[0] & 0xff : event[0];
    const char *parent = (const char *)event[1];
    errors += context != &own_context || type >= EVENT_KERNEL_LAUNCH;
    if (type == EVENT_COLL) {
        collectives++;
        elements += (int)event[COLL_COUNT(INTERFACE)];
        errors += parent != &handles[INTERFACE < 5 ? EVENT_GROUP : EVENT_COLL_API];
        errors += strcmp((const char *)event[COLL_ALGORITHM(INTERFACE)], "Unknown") == 0;
        tags += INTERFACE < 7 ? 0 : (int)event[COLL_TAG];
    } else if (type == EVENT_P2P) {
        messages += strcmp((const char *)event[P2P_FUNCTION(INTERFACE)], "Send") == 0;
        errors += parent != &handles[INTERFACE < 5 ? EVENT_GROUP : EVENT_P2P_API];
    } else if (type == EVENT_PROXY_OP) {
        bool is_own = parent == &handles[EVENT_COLL] || parent == &handles[EVENT_P2P];
        errors += (int)event[AT(24)] == getpid() ? !is_own : !parent;
    } else if (type == EVENT_PROXY_STEP) {
        steps++;
        errors += parent != &handles[EVENT_PROXY_OP];
    }
    open_events++;
    *handle = &handles[type % sizeof handles];
    return 0;
}

static int state(void *handle, int new_state, void *details)
{
    (void)new_state, (void)details;
    errors += (uintptr_t)handle - (uintptr_t)handles >= sizeof handles;
    return 0;
}

static int stop(void *handle)
{
    open_events--;
    return state(handle, 0, NULL);
}

static int finalize(void *context)
{
    printf("plugin saw %d collectives of %d elements, %d sends, %d errors\n", collectives, elements,
           messages, errors + open_events + (context != &own_context));
    printf("plugin saw %d proxy steps, and tags that add up to %d\n", steps, tags);
    return fflush(stdout);
}

#define JOINED(name, version) name##version
#define TABLE(version) JOINED(ncclProfiler_v, version)
#define QUOTED(name) #name
#define NAME(table) QUOTED(table)

static plugin_table table = {"user", (void (*)(void))init, start, stop, state, finalize};
extern plugin_table TABLE(INTERFACE) __attribute__((alias("table"), visibility("default")));

__attribute__((constructor)) static void become_gpuwrap(void)
{
    const plugin_table *preloaded = dlsym(RTLD_DEFAULT, NAME(TABLE(INTERFACE)));
    if (preloaded && getenv("PLUGIN_IS_GPUWRAP"))
        table = *preloaded;
}
