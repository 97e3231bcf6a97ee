#include "wrapper/mpi/exports.h"

#include "wrapper/core/recorder.h"

/* clang-format off */
#define EACH_1(F) F(a)
#define EACH_2(F) EACH_1(F), F(b)
#define EACH_3(F) EACH_2(F), F(c)
#define EACH_4(F) EACH_3(F), F(d)
#define EACH_5(F) EACH_4(F), F(e)
#define EACH_6(F) EACH_5(F), F(f)
#define EACH_7(F) EACH_6(F), F(g)
#define EACH_8(F) EACH_7(F), F(h)
#define EACH_9(F) EACH_8(F), F(i)
#define EACH_10(F) EACH_9(F), F(j)
#define EACH_11(F) EACH_10(F), F(k)
#define EACH_12(F) EACH_11(F), F(l)
#define EACH_13(F) EACH_12(F), F(m)
#define FOURTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define EACH_OF(...) FOURTEENTH(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, \
                                EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, _)
/* clang-format on */
#define PARAMETER(name) gw_mpi_word name
#define ARGUMENT(name) name

#define ONE(name) 1
#define IS_WIDE(EACH) (sizeof((char[]){EACH(ONE)}) > GW_MPI_FEW_ARGUMENTS)

#define WRAPPER(symbol, name, large, EACH)                                                     \
    GW_EXPORT int symbol(EACH(PARAMETER))                                                      \
    {                                                                                          \
        gw_mpi_word arguments[IS_WIDE(EACH) ? GW_MPI_MAX_ARGUMENTS : GW_MPI_FEW_ARGUMENTS] = { \
            EACH(ARGUMENT)};                                                                   \
        return gw_mpi_intercept(GW_EXPORT_##symbol, arguments,                                 \
                                (uintptr_t)__builtin_return_address(0));                       \
    }                                                                                          \
    static void *resolve_##symbol(void)                                                        \
    {                                                                                          \
        return gw_mpi_resolve_export(GW_EXPORT_##symbol);                                      \
    }
#define WRAPPERS(name, counts, handler, kind, form, ...) \
    GW_MPI_SYMBOLS_##counts(WRAPPER, name, EACH_OF(__VA_ARGS__))
GW_MPI_FUNCTIONS(WRAPPERS)

#define ROW(symbol, name, large, EACH) \
    {#symbol, GW_MPI_##name, large, IS_WIDE(EACH), resolve_##symbol},
#define ROWS(name, counts, handler, kind, form, ...) \
    GW_MPI_SYMBOLS_##counts(ROW, name, EACH_OF(__VA_ARGS__))
const gw_mpi_export gw_mpi_exports[GW_MPI_EXPORT_COUNT] = {GW_MPI_FUNCTIONS(ROWS)};
