/* The windows and files that we know, by handle.
 *
 * Their operations belong to the communicator that they were made on. They all have the ordinal of
 * the call that made them, and differ in their round: so they keep an order of their own, and a
 * file that is opened in every step still looks like the same step. */
#ifndef GW_WRAPPER_MPI_OBJECTS_H
#define GW_WRAPPER_MPI_OBJECTS_H

#include "wrapper/mpi/call.h"

/* The partners of MPI_Win_post or MPI_Win_start, until the call that ends its epoch. */
typedef struct {
    int *members;
    int count;
    int64_t since;
} gw_mpi_epoch;

/* MPI forbids calls that would change one at the same time. */
typedef struct {
    gw_mpi_comm *comm;
    int64_t ordinal, rounds;
    /* A file's. */
    int64_t name;
    gw_mpi_operation *split; /* between the two calls of a split collective */
    /* A window's. */
    gw_mpi_epoch access, exposure;
    gw_map epochs; /* so far, by member and direction */
} gw_mpi_object;

/* The call's `window` or `file`; NULL if we do not know it. */
gw_mpi_object *gw_mpi_call_object(const gw_mpi_call *call);

/* A plan of the call's kind. If that is a collective, it takes the next round. */
gw_mpi_plan gw_mpi_object_plan(gw_mpi_object *object, const gw_mpi_call *call);

/* For one that is closed unrecorded, with its handle in `variable`. */
void gw_mpi_object_forget(bool is_file, const void *variable);

#endif
