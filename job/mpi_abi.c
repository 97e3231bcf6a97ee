#include "job/mpi_abi.h"

/* Also Intel MPI, MVAPICH and Cray MPICH. */
static const gw_mpi_abi_table mpich = {
    .name = "MPICH",
    .handle_size = 4,
    .status_size = 20,
    .source_offset = 8,
    .status_ignore = 1,
    .any_source = -2,
    .any_tag = -1,
    .proc_null = -1,
    .error_truncate = 14,
    .thread_funneled = 1,
    .world = 0x44000000,
    .self = 0x44000001,
    .null_comm = 0x04000000,
    .null_request = 0x2c000000,
    .null_type = 0x0c000000,
    .null_group = 0x08000000,
    .byte = 0x4c00010d,
    .type_mask = 0x3c000000,
    .type_bits = 0x0c000000,
};

/* Its handles are the addresses of variables. */
static const gw_mpi_abi_table open_mpi = {
    .name = "Open MPI",
    .handle_size = 8,
    .status_size = 24,
    .any_source = -1,
    .any_tag = -1,
    .proc_null = -2,
    .error_truncate = 15,
    .thread_funneled = 1,
};

static const gw_mpi_abi_table standard = {
    .name = "MPI 5 standard",
    .handle_size = 8,
    .status_size = 32,
    .any_source = -1,
    .any_tag = -2,
    .proc_null = -3,
    .error_truncate = 15,
    .thread_funneled = 1024,
    .world = 0x101,
    .self = 0x102,
    .null_comm = 0x100,
    .null_request = 0x180,
    .null_type = 0x200,
    .null_group = 0x108,
    .byte = 0x247,
};

/* MPICH 5 has this function in its own ABI too, where it gives a negative version. */
static bool is_standard(gw_mpi_finder *function)
{
    int (*get_version)(int *, int *) = function("PMPI_Abi_get_version");
    int major = 0, minor = 0;
    return get_version && get_version(&major, &minor) == 0 && major == 1;
}

static bool take(void *address, gw_mpi_word *handle)
{
    *handle = (gw_mpi_word)address;
    return address;
}

bool gw_mpi_abi_find(gw_mpi_finder *function, gw_mpi_finder *variable, gw_mpi_abi_table *abi)
{
    if (is_standard(function)) {
        *abi = standard;
        return true;
    }
    if (function("MPIR_Dup_fn")) {
        *abi = mpich;
        return true;
    }
    *abi = open_mpi;
    return take(variable("ompi_mpi_comm_world"), &abi->world) &&
           take(variable("ompi_mpi_comm_self"), &abi->self) &&
           take(variable("ompi_mpi_comm_null"), &abi->null_comm) &&
           take(variable("ompi_request_null"), &abi->null_request) &&
           take(variable("ompi_mpi_datatype_null"), &abi->null_type) &&
           take(variable("ompi_mpi_group_null"), &abi->null_group) &&
           take(variable("ompi_mpi_byte"), &abi->byte);
}
