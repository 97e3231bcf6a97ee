/* The questions that we ask of the program's MPI. All of them
 * are local: none sends a message. */
#ifndef GW_WRAPPER_MPI_ABI_H
#define GW_WRAPPER_MPI_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "job/mpi_abi.h"

/* The same in every ABI. */
enum {
    GW_MPI_SUCCESS = 0,
    GW_MPI_UNDEFINED = -32766,
    GW_MPI_SERIAL_LEVELS = 3, /* no thread level below this is MPI_THREAD_MULTIPLE */
};

/* Room for a status of any ABI. */
typedef struct {
    int64_t opaque[4];
} gw_mpi_status;

/* clang-format off */
#define GW_MPI_QUERIES(X) \
    X(Initialized, int *flag) \
    X(Query_thread, int *level) \
    X(Finalized, int *flag) \
    X(Get_library_version, char *text, int *length) \
    X(Error_class, int code, int *class) \
    X(Comm_size, gw_mpi_word comm, int *size) \
    X(Comm_test_inter, gw_mpi_word comm, int *flag) \
    X(Comm_group, gw_mpi_word comm, gw_mpi_word *group) \
    X(Comm_remote_group, gw_mpi_word comm, gw_mpi_word *group) \
    X(Win_get_group, gw_mpi_word window, gw_mpi_word *group) \
    X(Group_rank, gw_mpi_word group, int *rank) \
    X(Group_size, gw_mpi_word group, int *size) \
    X(Group_translate_ranks, gw_mpi_word from, int count, const int *ranks, gw_mpi_word to, \
      int *translated) \
    X(Group_free, gw_mpi_word *group) \
    X(Type_size_x, gw_mpi_word type, int64_t *size) \
    X(Type_get_name, gw_mpi_word type, char *name, int *length) \
    X(Get_count, const void *status, gw_mpi_word type, int *count) \
    X(Get_elements_x, const void *status, gw_mpi_word type, int64_t *count) \
    X(Test_cancelled, const void *status, int *flag) \
    X(Request_get_status, gw_mpi_word request, int *flag, void *status)
/* clang-format on */

/* A handle that a query returns goes into a word that is zero beforehand. */
#define GW_MPI_QUERY_MEMBER(name, ...) int (*name)(__VA_ARGS__);
typedef struct {
    GW_MPI_QUERIES(GW_MPI_QUERY_MEMBER)
    /* NULL before MPI 4. */
    int (*Group_from_session_pset)(gw_mpi_word session, const char *name, gw_mpi_word *group);
} gw_mpi_queries;

/* Both are valid once gw_mpi_recognise() has returned true. */
extern gw_mpi_abi_table gw_mpi_abi;
extern gw_mpi_queries gw_pmpi;

/* False if the MPI that is loaded has an ABI that we do not know. */
bool gw_mpi_recognise(void);

/* A handle that was passed by value, fit for comparing. */
static inline gw_mpi_word gw_mpi_handle(gw_mpi_word argument)
{
    return gw_mpi_abi.handle_size == sizeof(uint32_t) ? (uint32_t)argument : argument;
}

static inline gw_mpi_word gw_mpi_handle_at(const void *handles, size_t index)
{
    return gw_mpi_abi.handle_size == sizeof(uint32_t) ? ((const uint32_t *)handles)[index]
                                                      : ((const gw_mpi_word *)handles)[index];
}

/* A number of so many bits that depends on all of the handle, for a slot in a cache. */
static inline size_t gw_mpi_handle_hash(gw_mpi_word handle, int bits)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

typedef struct {
    int source, tag, error;
} gw_mpi_envelope;

static inline const gw_mpi_envelope *gw_mpi_envelope_of(const void *status)
{
    return (const gw_mpi_envelope *)((const char *)status + gw_mpi_abi.source_offset);
}

int64_t gw_mpi_received_bytes(const void *status);
bool gw_mpi_was_cancelled(const void *status);

/* Such a receive has failed, but has used up its message. */
bool gw_mpi_was_truncated(int result);

#endif
