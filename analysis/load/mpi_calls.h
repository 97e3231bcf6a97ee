/* A rank's MPI calls, summed by function and by the number of their call path. */
#ifndef GW_ANALYSIS_LOAD_MPI_CALLS_H
#define GW_ANALYSIS_LOAD_MPI_CALLS_H

#include "analysis/load/input.h"

typedef struct {
    int64_t calls, time;
    int64_t bytes, sent; /* of the operations that they post */
    int64_t matched;     /* those that complete an operation with a partner */
    int64_t wait;        /* in those */
} gw_mpi_figures;

typedef struct {
    int64_t name, process, path;
    gw_mpi_figures figures;
    int64_t longest;
} gw_mpi_calls;

typedef GW_VEC(gw_mpi_calls) gw_mpi_call_sums;

/* Fills a vector for each rank that is shown, with the calls that the model's segment owns. */
gw_status gw_load_mpi_calls(const gw_input *input, const gw_model *model, gw_mpi_call_sums *ranks);

#endif
