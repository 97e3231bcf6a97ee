#include "wrapper/mpi/datatypes.h"

#include <string.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"

enum {
    LONGEST_NAME = 128 /* MPI_MAX_OBJECT_NAME, in any ABI */
};

static int64_t size_of(gw_mpi_word handle)
{
    int64_t size = -1;
    gw_pmpi.Type_size_x(handle, &size);
    return size < 0 ? GW_NULL : size;
}

static gw_mpi_known_type learn(gw_mpi_word handle)
{
    char name[LONGEST_NAME + 1] = "";
    int length = 0;
    gw_pmpi.Type_get_name(handle, name, &length);
    bool predefined = strncmp(name, "MPI_", 4) == 0;
    bool comparable = predefined && name[4] != '2' && strcmp(name, "MPI_PACKED") != 0;
    return (gw_mpi_known_type){
        handle, {size_of(handle), comparable ? gw_record_text(name) : GW_NULL}, predefined};
}

gw_mpi_type gw_mpi_type_of(gw_mpi_type_cache *cache, gw_mpi_word handle)
{
    if (!handle || handle == gw_mpi_abi.null_type ||
        (handle & gw_mpi_abi.type_mask) != gw_mpi_abi.type_bits)
        return (gw_mpi_type){GW_NULL, GW_NULL};
    gw_mpi_known_type *known = &cache->slots[gw_hash_mix(0, handle) % GW_COUNT_OF(cache->slots)];
    if (known->handle != handle)
        *known = learn(handle);
    else if (!known->predefined)
        known->type.size = size_of(handle); /* it may have been freed, and its handle reused */
    return known->type;
}

int64_t gw_mpi_type_bytes(gw_mpi_type type, int64_t count)
{
    int64_t bytes;
    if (count == 0)
        return 0;
    if (count < 0 || type.size == GW_NULL || __builtin_mul_overflow(count, type.size, &bytes))
        return GW_NULL;
    return bytes;
}
