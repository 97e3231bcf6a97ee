/* Ties operations to the program's request and message handles. Under gw_mpi_lock.
 *
 * A handle does not identify a request. Both MPIs give one shared handle to all sends that finish
 * at once, and a handle that one thread's wait has freed can be another thread's before that wait
 * returns. So the time of the look-up and the address of the program's variable help to choose. */
#ifndef GW_WRAPPER_MPI_REQUESTS_H
#define GW_WRAPPER_MPI_REQUESTS_H

#include "wrapper/mpi/operations.h"

/* MPI_Sendrecv has two; a place that is not used is NULL. */
typedef struct {
    gw_mpi_operation *each[2];
} gw_mpi_operations;

typedef struct gw_mpi_request {
    gw_mpi_word handle;
    const void *variable;
    int64_t since;
    gw_mpi_operations active;
    gw_mpi_plan plan; /* of a persistent request; its `comm` is NULL in others */
    bool cancelling;
    struct gw_mpi_request *older; /* with the same handle */
} gw_mpi_request;

/* For the handle that the call `posting` has left in `variable`. NULL when memory runs out. */
gw_mpi_request *gw_mpi_request_add(const void *variable, const gw_mpi_interval *posting);

/* The request that had this handle at `time`, or NULL. */
gw_mpi_request *gw_mpi_request_find(gw_mpi_word handle, const void *variable, int64_t time);

/* Its operations must have been finished or taken over. */
void gw_mpi_request_remove(gw_mpi_request *request);

#endif
