/* Sizes and names of MPI's datatypes. */
#ifndef GW_WRAPPER_MPI_DATATYPES_H
#define GW_WRAPPER_MPI_DATATYPES_H

#include "wrapper/mpi/abi.h"

/* Ranks must agree on a name. So it is GW_NULL for derived types, pairs and MPI_PACKED, each of
 * which may rightly meet a different type on another rank. */
typedef struct {
    int64_t size, name;
} gw_mpi_type;

typedef struct {
    gw_mpi_word handle;
    gw_mpi_type type;
    bool predefined;
} gw_mpi_known_type;

/* One thread's. Start it as {0}. */
typedef struct {
    gw_mpi_known_type slots[32];
} gw_mpi_type_cache;

/* Both are GW_NULL for a null handle, which is left for the real call to complain of. */
gw_mpi_type gw_mpi_type_of(gw_mpi_type_cache *cache, gw_mpi_word handle);

/* The size of `count` elements; GW_NULL if that is not known or makes no sense. */
int64_t gw_mpi_type_bytes(gw_mpi_type type, int64_t count);

#endif
