#include "wrapper/mpi/abi.h"

#include "base/number.h"
#include "wrapper/mpi/symbols.h"

_Static_assert(sizeof(gw_mpi_word) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "handles of both widths are kept in the low end of a 64-bit word");

gw_mpi_abi_table gw_mpi_abi;
gw_mpi_queries gw_pmpi;

static void *find_function(const char *name)
{
    return gw_next_definition(name).address;
}

/* The first definition counts: the program may hold a copy of the library's variable. */
static void *find_variable(const char *name)
{
    return gw_first_definition(name).address;
}

bool gw_mpi_recognise(void)
{
    bool complete = true;
#define FIND(name, ...)                                       \
    gw_pmpi.name = gw_next_definition("PMPI_" #name).address; \
    complete = complete && gw_pmpi.name;
    GW_MPI_QUERIES(FIND)
    gw_pmpi.Group_from_session_pset = gw_next_definition("PMPI_Group_from_session_pset").address;
    return complete && gw_mpi_abi_find(find_function, find_variable, &gw_mpi_abi);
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
