/* The symbols that stand in front of MPI's, made from functions.h.
 *
 * Every argument of MPI's is an integer or a pointer, and takes one register or stack slot. So a
 * wrapper can take them as words and pass them on without knowing the ABI. Each function is also
 * exported as PMPI_NAME, which is what most Fortran bindings call. */
#ifndef GW_WRAPPER_MPI_EXPORTS_H
#define GW_WRAPPER_MPI_EXPORTS_H

#include <stdbool.h>
#include <stddef.h>

#include "wrapper/mpi/abi.h"
#include "wrapper/mpi/functions.h"

enum {
    GW_MPI_FEW_ARGUMENTS = 8,
    GW_MPI_MAX_ARGUMENTS = 13
};

#define GW_MPI_FUNCTION_ID(name, ...) GW_MPI_##name,
typedef enum {
    GW_MPI_FUNCTIONS(GW_MPI_FUNCTION_ID) GW_MPI_FUNCTION_COUNT
} gw_mpi_function_id;

typedef struct {
    const char *symbol;
    gw_mpi_function_id function;
    bool large;             /* its counts are 64 bits wide */
    bool wide;              /* it has more than GW_MPI_FEW_ARGUMENTS */
    void *(*resolve)(void); /* calls gw_mpi_resolve_export() for it */
} gw_mpi_export;

#define GW_MPI_SYMBOLS_INT(X, name, ...) \
    X(MPI_##name, name, false, __VA_ARGS__) X(PMPI_##name, name, false, __VA_ARGS__)
#define GW_MPI_SYMBOLS_LARGE(X, name, ...)   \
    GW_MPI_SYMBOLS_INT(X, name, __VA_ARGS__) \
    X(MPI_##name##_c, name, true, __VA_ARGS__) X(PMPI_##name##_c, name, true, __VA_ARGS__)

#define GW_MPI_EXPORT_ID(symbol, ...) GW_EXPORT_##symbol,
#define GW_MPI_EXPORT_IDS(name, counts, ...) GW_MPI_SYMBOLS_##counts(GW_MPI_EXPORT_ID, name, _)
typedef enum {
    GW_MPI_FUNCTIONS(GW_MPI_EXPORT_IDS) GW_MPI_EXPORT_COUNT
} gw_mpi_export_id;

extern const gw_mpi_export gw_mpi_exports[GW_MPI_EXPORT_COUNT];

/* Where every wrapper leads. `caller` is its return address. `arguments` is filled up with zeros
 * to the next of the two numbers above. */
int gw_mpi_intercept(gw_mpi_export_id id, gw_mpi_word *arguments, uintptr_t caller);

/* The wrapper's address if an MPI that is loaded has the function too, and NULL otherwise. */
void *gw_mpi_resolve_export(gw_mpi_export_id id);

#endif
