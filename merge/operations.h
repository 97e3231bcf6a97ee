/* A rank's operations in the order of their posting, each with the interval that carries it. */
#ifndef GW_MERGE_OPERATIONS_H
#define GW_MERGE_OPERATIONS_H

#include "merge/stream.h"

/* An NCCL kernel or an MPI call. */
typedef struct {
    int64_t key[2]; /* correlation and graph node, or start and thread */
    int64_t start, end;
    int64_t number; /* the caller's own */
    int32_t process;
    bool used; /* the caller's own */
} gw_carrier;

typedef GW_VEC(gw_carrier) gw_carriers;

void gw_carriers_add_kernel(gw_carriers *carriers, const gw_kernel_row *kernel, int64_t process,
                            int64_t number);
void gw_carriers_add_call(gw_carriers *carriers, const gw_mpi_call_row *call, int64_t number);

typedef struct {
    gw_stream stream;
    gw_carriers *kernels, *calls;
    GW_VEC(gw_operation_row) posted; /* those of one moment */
    size_t next;
} gw_operations;

/* Sorts the carriers, which must outlive the operations. */
void gw_operations_open(gw_operations *operations, gw_reader *reader, gw_carriers *kernels,
                        gw_carriers *calls);

/* The next one, valid until the next call, or NULL. NCCL's have their kernel's times. `carrier`
 * becomes NULL if none was recorded. A row that was written while its operation was pending is
 * left out if the finished one is there. */
gw_operation_row *gw_operations_next(gw_operations *operations, gw_carrier **carrier);

void gw_operations_close(gw_operations *operations);

#endif
