#include "wrapper/mpi/requests.h"

#include <stdlib.h>

enum {
    SEARCH_DEPTH = 64 /* requests of one handle among which the variable is looked for */
};

static gw_map newest_by_handle;

static gw_mpi_request *newest(gw_mpi_word handle)
{
    return (gw_mpi_request *)gw_known_or(gw_map_get(&newest_by_handle, handle), 0);
}

gw_mpi_request *gw_mpi_request_add(const void *variable, const gw_mpi_interval *posting)
{
    gw_mpi_word handle = gw_mpi_handle_at(variable, 0);
    gw_mpi_request *request = malloc(sizeof *request);
    if (request) {
        *request = (gw_mpi_request){
            .handle = handle, .variable = variable, .since = posting->end, .older = newest(handle)};
        if (gw_map_put(&newest_by_handle, handle, (int64_t)request))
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
        /* Removing first makes room, so that putting cannot fail. */
        gw_map_remove(&newest_by_handle, request->handle);
        if (request->older)
            gw_map_put(&newest_by_handle, request->handle, (int64_t)request->older);
    }
    if (request->plan.comm)
        gw_mpi_comm_release(request->plan.comm);
    free(request);
}
