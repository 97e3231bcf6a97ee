#include "wrapper/mpi/datatypes.h"

#include <string.h>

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

gw_mpi_type gw_mpi_type_ask(gw_mpi_known_type *known, gw_mpi_word handle)
{
    if (!handle || handle == gw_mpi_abi.null_type ||
        (handle & gw_mpi_abi.type_mask) != gw_mpi_abi.type_bits)
        return (gw_mpi_type){GW_NULL, GW_NULL};
    if (known->handle != handle)
        *known = learn(handle);
    else
        known->type.size = size_of(handle); /* it may have been freed, and its handle reused */
    return known->type;
}
