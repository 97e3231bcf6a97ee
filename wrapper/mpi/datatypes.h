/* Sizes and names of MPI's datatypes. */
#ifndef GW_WRAPPER_MPI_DATATYPES_H
#define GW_WRAPPER_MPI_DATATYPES_H

#include "base/number.h"
#include "wrapper/mpi/abi.h"

enum {
    GW_MPI_TYPE_SLOT_BITS = 5
};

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
    gw_mpi_known_type slots[1 << GW_MPI_TYPE_SLOT_BITS];
} gw_mpi_type_cache;

/* For gw_mpi_type_of() alone. */
gw_mpi_type gw_mpi_type_ask(gw_mpi_known_type *known, gw_mpi_word handle);

/* Both are GW_NULL for a null handle, which is left for the real call to complain of. */
static inline gw_mpi_type gw_mpi_type_of(gw_mpi_type_cache *cache, gw_mpi_word handle)
{
    gw_mpi_known_type *known = &cache->slots[gw_mpi_handle_hash(handle, GW_MPI_TYPE_SLOT_BITS)];
    return known->handle == handle && known->predefined ? known->type
                                                        : gw_mpi_type_ask(known, handle);
}

/* The size of `count` elements; GW_NULL if that is not known or makes no sense. */
static inline int64_t gw_mpi_type_bytes(gw_mpi_type type, int64_t count)
{
    int64_t bytes;
    if (count == 0)
        return 0;
    if (count < 0 || type.size == GW_NULL || __builtin_mul_overflow(count, type.size, &bytes))
        return GW_NULL;
    return bytes;
}

#endif
