#include "wrapper/mpi/abi.h"

#include "base/number.h"
#include "wrapper/mpi/symbols.h"

_Static_assert(sizeof(gw_mpi_word) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "handles of both widths are kept in the low end of a 64-bit word");

gw_mpi_abi_table gw_mpi_abi;
gw_mpi_queries gw_pmpi;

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
    .world = 0x44000000,
    .self = 0x44000001,
    .null_comm = 0x04000000,
    .null_request = 0x2c000000,
    .null_type = 0x0c000000,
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
};

static const gw_mpi_abi_table standard = {
    .name = "MPI 5 standard",
    .handle_size = 8,
    .status_size = 32,
    .any_source = -1,
    .any_tag = -2,
    .proc_null = -3,
    .error_truncate = 15,
    .world = 0x101,
    .self = 0x102,
    .null_comm = 0x100,
    .null_request = 0x180,
    .null_type = 0x200,
    .byte = 0x247,
};

/* MPICH 5 has this function in its own ABI too, where it gives a negative version. */
static bool is_standard(void)
{
    int (*get_version)(int *, int *) = gw_next_definition("PMPI_Abi_get_version").address;
    int major = 0, minor = 0;
    return get_version && get_version(&major, &minor) == GW_MPI_SUCCESS && major == 1;
}

/* The first definition counts: the program may hold a copy of the library's variable. */
static bool find_variable(const char *name, gw_mpi_word *handle)
{
    *handle = (gw_mpi_word)gw_first_definition(name).address;
    return *handle;
}

static bool choose_table(gw_mpi_abi_table *abi)
{
    if (is_standard()) {
        *abi = standard;
        return true;
    }
    if (gw_next_definition("MPIR_Dup_fn").address) {
        *abi = mpich;
        return true;
    }
    *abi = open_mpi;
    return find_variable("ompi_mpi_comm_world", &abi->world) &&
           find_variable("ompi_mpi_comm_self", &abi->self) &&
           find_variable("ompi_mpi_comm_null", &abi->null_comm) &&
           find_variable("ompi_request_null", &abi->null_request) &&
           find_variable("ompi_mpi_datatype_null", &abi->null_type) &&
           find_variable("ompi_mpi_byte", &abi->byte);
}

bool gw_mpi_recognise(void)
{
    bool complete = true;
#define FIND(name, ...)                                       \
    gw_pmpi.name = gw_next_definition("PMPI_" #name).address; \
    complete = complete && gw_pmpi.name;
    GW_MPI_QUERIES(FIND)
    gw_pmpi.Group_from_session_pset = gw_next_definition("PMPI_Group_from_session_pset").address;
    return complete && choose_table(&gw_mpi_abi);
}

int64_t gw_mpi_received_bytes(const void *status)
{
    int count = GW_MPI_UNDEFINED;
    gw_pmpi.Get_count(status, gw_mpi_abi.byte, &count);
    int64_t bytes = count;
    if (count < 0)
        gw_pmpi.Get_elements_x(status, gw_mpi_abi.byte, &bytes);
    return bytes < 0 ? GW_NULL : bytes;
}

bool gw_mpi_was_cancelled(const void *status)
{
    int flag = 0;
    gw_pmpi.Test_cancelled(status, &flag);
    return flag;
}

bool gw_mpi_was_truncated(int result)
{
    int found = GW_MPI_SUCCESS;
    gw_pmpi.Error_class(result, &found);
    return found == gw_mpi_abi.error_truncate;
}
