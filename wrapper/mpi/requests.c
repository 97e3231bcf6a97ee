#include "wrapper/mpi/requests.h"

#include <stdlib.h>

enum {
    SEARCH_DEPTH = 64, /* requests of one handle among which the variable is looked for */
    SLOT_BITS = 8,
};

/* A handle's newest request is in its slot, or in the map if another handle had that slot. */
static gw_mpi_request *slots[1 << SLOT_BITS];
static gw_map crowded_out;
static gw_mpi_request *spare; /* a list, through `older` */

static gw_mpi_request **slot_of(gw_mpi_word handle)
{
    return &slots[gw_mpi_handle_hash(handle, SLOT_BITS)];
}

static inline gw_mpi_request *newest(gw_mpi_word handle)
{
    gw_mpi_request *request = *slot_of(handle);
    if (request && request->handle == handle)
        return request;
    return crowded_out.count ? gw_map_get_pointer(&crowded_out, handle) : NULL;
}

/* Either request may be NULL. Only a handle's first request can fail, for lack of memory. */
static inline bool replace_newest(gw_mpi_word handle, const gw_mpi_request *old,
                                  gw_mpi_request *request)
{
    if (*slot_of(handle) == old) {
        *slot_of(handle) = request;
        return true;
    }
    /* Removing first makes room. */
    gw_map_remove(&crowded_out, handle);
    return !request || gw_map_put_pointer(&crowded_out, handle, request);
}

gw_mpi_request *gw_mpi_request_add(const void *variable, const gw_mpi_interval *posting)
{
    gw_mpi_word handle = gw_mpi_handle_at(variable, 0);
    gw_mpi_request *request = spare ? spare : calloc(1, sizeof *request);
    if (request) {
        spare = request->older;
        request->handle = handle;
        request->variable = variable;
        request->since = posting->end;
        request->active = (gw_mpi_operations){0};
        request->plan.comm = NULL;
        request->cancelling = false;
        request->older = newest(handle);
        if (replace_newest(handle, request->older, request))
            return request;
    }
    free(request);
    gw_mpi_out_of_memory();
    return NULL;
}

gw_mpi_request *gw_mpi_request_find(gw_mpi_word handle, const void *variable, int64_t time)
{
    gw_mpi_request *first = newest(handle);
    while (first && first->since > time)
        first = first->older;
    gw_mpi_request *request = first;
    for (int depth = 0; request && depth < SEARCH_DEPTH; depth++, request = request->older)
        if (request->variable == variable && request->since <= time)
            return request;
    return first;
}

void gw_mpi_request_remove(gw_mpi_request *request)
{
    gw_mpi_request *newer = newest(request->handle);
    if (newer != request) {
        while (newer->older != request)
            newer = newer->older;
        newer->older = request->older;
    } else {
        replace_newest(request->handle, request, request->older);
    }
    if (request->plan.comm)
        gw_mpi_comm_release(request->plan.comm);
    request->older = spare;
    spare = request;
}
