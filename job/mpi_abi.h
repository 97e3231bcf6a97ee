/* What differs between MPI's ABIs, for the wrapper and for `gpuwrap-merge --mpi`. */
#ifndef GW_JOB_MPI_ABI_H
#define GW_JOB_MPI_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An argument or a handle. Where it stands for an int, its upper half is undefined. */
typedef uintptr_t gw_mpi_word;

typedef struct {
    const char *name;
    size_t handle_size, status_size;
    size_t source_offset; /* in a status; the tag and the error follow */
    gw_mpi_word status_ignore;
    int any_source, any_tag, proc_null;
    int error_truncate, thread_funneled;
    gw_mpi_word world, self, null_comm, null_request, null_type, null_group, byte;
    gw_mpi_word type_mask, type_bits; /* what every datatype's handle has in common */
} gw_mpi_abi_table;

/* A symbol's address, or NULL. */
typedef void *gw_mpi_finder(const char *name);

/* Tells an MPI by its symbols, also before it is started. False if we do not know its ABI. */
bool gw_mpi_abi_find(gw_mpi_finder *function, gw_mpi_finder *variable, gw_mpi_abi_table *abi);

#endif
