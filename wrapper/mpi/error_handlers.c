/* An error handler may jump or throw out of the MPI call that failed. So MPI is given a relay in
 * its place, which ends the call in our books before it runs the program's handler. */
#include "wrapper/mpi/call.h"
#include "wrapper/mpi/nesting.h"

/* MPI may add arguments of its own, as Open MPI does a message. These are all that fit in
 * registers. */
typedef void error_handler(gw_mpi_word object, int *error, ...);
#define MORE_PARAMETERS gw_mpi_word a, gw_mpi_word b, gw_mpi_word c, gw_mpi_word d

/* A function has no room for a context, so each of the program's takes a relay for good. */
/* clang-format off */
#define EACH_RELAY(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
/* clang-format on */
#define RELAY_NUMBER(number) RELAY_##number,
enum {
    EACH_RELAY(RELAY_NUMBER) RELAY_COUNT
};
static error_handler *_Atomic handlers[RELAY_COUNT];

static void relay(size_t number, uintptr_t caller, gw_mpi_word object, int *error, MORE_PARAMETERS)
{
    gw_mpi_thread *thread = gw_mpi_known_thread();
    gw_mpi_call *call = thread && thread->call && gw_mpi_is_nested(caller) ? thread->call : NULL;
    uintptr_t frame = call ? thread->call_frame : 0;
    if (call && call->is_in_mpi && !call->is_over)
        gw_mpi_call_fail(call, *error);
    if (call)
        gw_mpi_set_call_aside();
    handlers[number](object, error, a, b, c, d);
    if (call) {
        thread->call = call;
        thread->call_frame = frame;
    }
}

#define RELAY(number)                                                                     \
    static void relay_##number(gw_mpi_word object, int *error, MORE_PARAMETERS)           \
    {                                                                                     \
        relay(number, (uintptr_t)__builtin_return_address(0), object, error, a, b, c, d); \
    }
EACH_RELAY(RELAY)

#define RELAY_ADDRESS(number) relay_##number,
static void (*const relays[])(gw_mpi_word, int *, MORE_PARAMETERS) = {EACH_RELAY(RELAY_ADDRESS)};

int gw_mpi_handle_error_handler(gw_mpi_call *call)
{
    error_handler *wanted = (error_handler *)GW_WORD(call, callback);
    for (size_t i = 0; wanted && i < RELAY_COUNT; i++) {
        error_handler *found = NULL;
        if (atomic_compare_exchange_strong(&handlers[i], &found, wanted) || found == wanted) {
            GW_WORD(call, callback) = (gw_mpi_word)relays[i];
            break;
        }
    }
    return gw_mpi_pass_on(call);
}
