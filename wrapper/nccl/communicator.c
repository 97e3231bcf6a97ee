#include "wrapper/nccl/communicator.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "format/operation.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"

enum {
    CONTEXT_TYPE = 1 << 15
};

static gw_map by_number, namesakes;
static gw_communicator *_Atomic first_unannounced;

void *gw_communicator_create(const gw_nccl_setup *setup)
{
    gw_communicator *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->identity = GW_NULL;
    made->gpu = gw_device_current();
    gw_nccl_lock();
    uint64_t number = by_number.count;
    bool kept = gw_map_put_pointer(&by_number, number, made);
    gw_nccl_unlock();
    if (!kept) {
        free(made);
        return NULL;
    }
    made->naming = setup->naming;
    return gw_nccl_handle(CONTEXT_TYPE, number);
}

gw_communicator *gw_communicator_of(const void *context)
{
    if (gw_nccl_handle_type(context) != CONTEXT_TYPE)
        return NULL;
    /* An operation has five events, all with one context. */
    static _Thread_local struct {
        const void *context;
        gw_communicator *found;
    } last;
    if (last.context != context || !last.found) {
        gw_nccl_lock();
        last.found = gw_map_get_pointer(&by_number, gw_nccl_handle_number(context));
        gw_nccl_unlock();
        last.context = context;
    }
    return last.found;
}

static int64_t count_up(gw_map *counts, uint64_t key)
{
    int64_t earlier = gw_known_or(gw_map_get(counts, key), 0);
    return gw_map_put(counts, key, earlier + 1) ? earlier : GW_NULL;
}

/* NCCL's hash repeats for some splits and shrinks. Every member makes them in the same order, so
 * the count of earlier namesakes tells them apart. It is kept by GPU, since one process may hold
 * several members. */
static int64_t identity_of(const gw_communicator *communicator, uint64_t hash)
{
    uint64_t name = gw_hash_mix(hash, (uint64_t)communicator->size);
    int64_t holder = gw_known_or(communicator->gpu, communicator->member);
    int64_t earlier = count_up(&namesakes, gw_hash_mix(name, (uint64_t)holder));
    return (int64_t)(gw_hash_mix(name, (uint64_t)earlier) >> 1);
}

void gw_communicator_name(gw_communicator *communicator, gw_nccl_naming naming, int64_t size,
                          int64_t member)
{
    communicator->size = size;
    communicator->member = member;
    communicator->identity = identity_of(communicator, naming.hash);
    int64_t name = naming.name && *naming.name ? gw_record_text(naming.name) : GW_NULL;
    gw_member_row *row = gw_record_begin(GW_MEMBERS);
    if (!row)
        return;
    row->time = gw_now();
    row->identity = communicator->identity;
    row->library = GW_LIBRARY_NCCL;
    row->name = name;
    row->size = size;
    row->member = member;
    gw_record_commit();
}

static uint64_t series_of(const gw_operation_row *operation)
{
    return gw_operation_is_message(operation->kind)
               ? ((uint64_t)operation->peer + 1) * 2 + (operation->kind == GW_OP_RECV)
               : 0;
}

int64_t gw_communicator_count(gw_communicator *communicator, const gw_operation_row *operation,
                              bool at_replay)
{
    return count_up(&communicator->counts, series_of(operation) * 2 + at_replay);
}

int64_t gw_communicator_count_alike(gw_communicator *communicator,
                                    const gw_operation_row *operation)
{
    uint64_t size = (uint64_t)__builtin_clzll((uint64_t)operation->bytes | 1);
    return gw_known_or(count_up(&communicator->alike, series_of(operation) * 64 + size), 0);
}

void gw_communicator_executes(gw_communicator *communicator)
{
    communicator->executed++;
    if (communicator->unannounced)
        return;
    communicator->unannounced = true;
    communicator->next_unannounced = first_unannounced;
    first_unannounced = communicator;
}

void gw_communicators_announce(void)
{
    while (first_unannounced) {
        gw_nccl_lock();
        gw_communicator *next = first_unannounced;
        int64_t executed = next ? next->executed : 0;
        if (next) {
            first_unannounced = next->next_unannounced;
            next->unannounced = false;
        }
        gw_nccl_unlock();
        if (next)
            gw_window_on_collective(next->size, executed - 1);
    }
}
