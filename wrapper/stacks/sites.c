/* A native path is unwound once. After that, the thread only checks that the same return addresses
 * still lie in the same places on its stack, which takes a load for each frame. */
#include "wrapper/stacks/sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"
#include "wrapper/stacks/budget.h"
#include "wrapper/stacks/new_sites.h"
#include "wrapper/stacks/private_library.h"

enum {
    BUCKET_BITS = 10,
    BUCKETS = 1 << BUCKET_BITS,
    LONGEST_CHAIN = 32,
    MOST_NEW_THREADS = 16,
    FIRST_OF_A_KIND = 2,
    SAMPLED_ONE_IN = 32,
    KIND_BITS = 12,
};

typedef struct {
    const uintptr_t *slot;
    uintptr_t value;
} return_address;

typedef struct native_site {
    struct native_site *next;
    uintptr_t caller, frame;
    int64_t path;
    size_t count;
    return_address returns[]; /* innermost first */
} native_site;

typedef struct {
    uint32_t epoch;
    uint64_t random;
    gw_budget budget;
    native_site *native[BUCKETS];
    gw_map_slot python[BUCKETS];
    uint8_t calls_by_kind[1 << KIND_BITS];
    gw_python_stack stack;
} thread_sites;

/* One walk up the stack. */
typedef struct {
    uintptr_t frame, caller, last_sp;
    gw_new_site *site;
    return_address returns[GW_MAX_NATIVE_FRAMES];
} walk;

static atomic_bool is_on;
static _Thread_local thread_sites *own;
static pthread_key_t own_key;
static _Atomic int64_t new_threads[MOST_NEW_THREADS];

/* Linked in, it would be loaded before a newer one that the program brings along. */
static struct {
    __typeof__(_Unwind_Backtrace) *backtrace;
    __typeof__(_Unwind_GetIP) *ip;
    __typeof__(_Unwind_GetCFA) *sp;
} libgcc;

static void forget_chain(native_site **chain)
{
    for (native_site *site; (site = *chain); free(site))
        *chain = site->next;
}

static void forget_sites(thread_sites *sites)
{
    for (size_t i = 0; i < BUCKETS; i++)
        forget_chain(&sites->native[i]);
    memset(sites->python, 0, sizeof sites->python);
}

static void end_thread(void *sites)
{
    own = NULL;
    forget_sites(sites);
    free(sites);
}

void gw_sites_start(void)
{
    void *library = gw_private_library_open("libgcc_s.so.1", NULL, NULL);
    if (library && (libgcc.ip = dlsym(library, "_Unwind_GetIP")) &&
        (libgcc.sp = dlsym(library, "_Unwind_GetCFA")))
        libgcc.backtrace = dlsym(library, "_Unwind_Backtrace");
    is_on = pthread_key_create(&own_key, end_thread) == 0;
}

void gw_sites_stop(void)
{
    is_on = false;
}

__attribute__((cold)) static thread_sites *renew_own(void)
{
    int saved = errno;
    if (!own && (own = calloc(1, sizeof *own))) {
        pthread_setspecific(own_key, own);
        int64_t id = gw_thread_id(), nobody = 0;
        for (size_t i = 0;
             i < MOST_NEW_THREADS && !atomic_compare_exchange_strong(&new_threads[i], &nobody, id);
             i++)
            nobody = 0;
    }
    if (own) {
        own->epoch = gw_site_epoch;
        forget_sites(own);
    }
    errno = saved;
    return own;
}

GW_INLINE thread_sites *own_sites(void)
{
    if (!atomic_load_explicit(&is_on, memory_order_acquire))
        return NULL;
    thread_sites *sites = own;
    return sites && sites->epoch == atomic_load_explicit(&gw_site_epoch, memory_order_relaxed)
               ? sites
               : renew_own();
}

__attribute__((cold)) static int64_t number_python_site(const gw_python_stack *stack, uint64_t hash,
                                                        uintptr_t caller)
{
    int saved = errno;
    gw_new_site *site = malloc(sizeof *site);
    if (site) {
        *site = (gw_new_site){.count = caller != 0, .returns = {caller}};
        gw_python_own_path(stack, &site->python); /* now, while its code is sure to be there */
    }
    int64_t path = site ? gw_new_site_number(hash, site) : GW_NULL;
    errno = saved;
    return path;
}

/* x86-64 pushes it last, and Arm keeps it near the bottom of the frame of the function called. */
__attribute__((no_sanitize_address)) static const uintptr_t *slot_of(uintptr_t address,
                                                                     uintptr_t from, uintptr_t to)
{
#ifdef __x86_64__
    from = to - sizeof(uintptr_t);
#endif
    for (const uintptr_t *slot = (const uintptr_t *)from; (uintptr_t)slot < to; slot++)
        if (gw_code_address(*slot) == address)
            return slot;
    return NULL;
}

__attribute__((no_sanitize_address)) static _Unwind_Reason_Code
see_frame(struct _Unwind_Context *context, void *argument)
{
    walk *state = argument;
    gw_new_site *site = state->site;
    uintptr_t address = libgcc.ip(context), sp = libgcc.sp(context), below = state->last_sp;
    state->last_sp = sp;
    site->is_whole = address == 0;
    if (site->count == 0 && (sp <= state->frame || (state->caller && address != state->caller)))
        return _URC_NO_REASON;
    const uintptr_t *slot = address && sp > below ? slot_of(address, below, sp) : NULL;
    if (!slot || site->count == GW_MAX_NATIVE_FRAMES)
        return _URC_END_OF_STACK;
    state->returns[site->count] = (return_address){slot, *slot};
    site->returns[site->count++] = address;
    return _URC_NO_REASON;
}

static int64_t unwind_site(native_site **chain, uintptr_t caller, uintptr_t frame)
{
    walk state = {.frame = frame, .caller = caller, .site = calloc(1, sizeof *state.site)};
    if (!state.site)
        return GW_NULL;
    if (libgcc.backtrace)
        libgcc.backtrace(see_frame, &state);
    size_t count = state.site->count;
    if (count == 0 && caller)
        state.site->returns[state.site->count++] = caller;
    int64_t path = gw_new_site_number(
        gw_hash_bytes(state.site->returns, state.site->count * sizeof(uintptr_t)), state.site);
    native_site *site = malloc(sizeof *site + count * sizeof *site->returns);
    if (site) {
        *site = (native_site){*chain, caller, frame, path, count};
        memcpy(site->returns, state.returns, count * sizeof *site->returns);
        *chain = site;
    }
    return path;
}

__attribute__((cold, noinline)) static int64_t
add_native_site(thread_sites *sites, native_site **chain, uintptr_t caller, uintptr_t frame)
{
    int64_t began = gw_now();
    if (gw_budget_wait(&sites->budget, began) > 0)
        return GW_NULL;
    int saved = errno;
    native_site **rest = chain;
    for (size_t i = 1; *rest && i < LONGEST_CHAIN; i++)
        rest = &(*rest)->next;
    forget_chain(rest);
    int64_t path = unwind_site(chain, caller, frame);
    gw_budget_spend(&sites->budget, began, gw_now() - began);
    errno = saved;
    return path;
}

/* From the inside out: each address that matches vouches for the frame that holds the next. */
__attribute__((no_sanitize_address)) static inline bool is_on_stack(const native_site *site)
{
    for (const return_address *each = site->returns; each < site->returns + site->count; each++)
        if (*each->slot != each->value)
            return false;
    return true;
}

static size_t bucket_of(uint64_t key, int bits)
{
    return key * 0x9e3779b97f4a7c15U >> (64 - bits);
}

__attribute__((noinline)) int64_t gw_call_path(uintptr_t caller)
{
    thread_sites *sites = own_sites();
    if (!sites)
        return GW_NULL;
    uint64_t hash = gw_python.minor ? gw_python_own_stack(&sites->stack) : 0;
    if (hash) {
        hash += caller;
        gw_map_slot *known = &sites->python[bucket_of(hash, BUCKET_BITS)];
        if (known->key != hash)
            *known = (gw_map_slot){hash, number_python_site(&sites->stack, hash, caller)};
        return known->value;
    }
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    native_site **chain = &sites->native[bucket_of(caller ^ frame << 16, BUCKET_BITS)];
    for (const native_site *site = *chain; site; site = site->next)
        if (site->caller == caller && site->frame == frame && is_on_stack(site))
            return site->path;
    int64_t path = add_native_site(sites, chain, caller, frame);
    __asm__ volatile(""); /* no tail call: `frame` must still be there */
    return path;
}

int64_t gw_sampled_call_path(uintptr_t kind)
{
    thread_sites *sites = own_sites();
    if (!sites)
        return GW_NULL;
    /* At random, as a fixed stride could meet the same launches in every step. */
    uint8_t *calls = &sites->calls_by_kind[bucket_of(kind, KIND_BITS)];
    if (*calls < FIRST_OF_A_KIND)
        ++*calls;
    else if (gw_hash_mix(0, ++sites->random) % SAMPLED_ONE_IN != 0)
        return GW_NULL;
    return gw_call_path(0);
}

void gw_sites_each_new_thread(void (*see)(int64_t id))
{
    for (size_t i = 0; i < MOST_NEW_THREADS; i++)
        if (new_threads[i])
            see(atomic_exchange(&new_threads[i], 0));
}
