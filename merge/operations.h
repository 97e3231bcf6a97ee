/* A rank's operations in the order of their posting, each with the interval that carries it. */
#ifndef GW_MERGE_OPERATIONS_H
#define GW_MERGE_OPERATIONS_H

#include "merge/carriers.h"
#include "merge/stream.h"

/* For each process of the rank; NULL where it has none. */
typedef GW_VEC(gw_carriers *) gw_carriers_by_process;

/* Start one with `reader` and `first_process`. Add the kernels and calls, and then take the
 * operations. */
typedef struct {
    gw_reader *reader;
    size_t first_process; /* the rank's */
    gw_carriers_by_process kernels, calls;
    size_t kernel_count;
    GW_VEC(uint8_t) used; /* a bit for each kernel: whether an operation had it */
    gw_stream stream;
    GW_VEC(gw_operation_row) posted; /* those of one moment */
    size_t next;

    /* Of the operation that came last: its kernel, counted in the order of issue, or GW_NULL; and
     * whether an earlier one had that too. */
    int64_t kernel;
    bool shares_kernel;
} gw_operations;

/* `number` becomes the `interval` of the operations that it carries. */
void gw_operations_add_kernel(gw_operations *operations, const gw_kernel_row *kernel,
                              int64_t process, int64_t number);
void gw_operations_add_call(gw_operations *operations, const gw_mpi_call_row *call, int64_t number);

/* The next one, valid until the next call, or NULL. NCCL's have their kernel's times. A row that
 * was written while its operation was pending is left out if the finished one is there. */
gw_operation_row *gw_operations_next(gw_operations *operations);

static inline bool gw_operations_used(const gw_operations *operations, size_t kernel)
{
    return operations->used.items[kernel / 8] >> kernel % 8 & 1;
}

void gw_operations_close(gw_operations *operations);

#endif
