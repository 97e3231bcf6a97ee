/* Rank 0's error handler leaves calls of each form: by longjmp(), or built as C++ by throwing. With
 * the argument `callback`, an attribute's callback leaves one instead. The calls that follow are
 * made from further down the stack. */
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#include "truth.h"

#define WORLD MPI_COMM_WORLD

static sigjmp_buf back;
static int escapes, data[8];

#ifdef __cplusplus
#define LEAVE throw 1
#define FAILS(...)   \
    try {            \
        __VA_ARGS__; \
    } catch (int) {  \
        escapes++;   \
    }
#else
#define LEAVE siglongjmp(back, 1)
#define FAILS(...)               \
    if (sigsetjmp(back, 1) == 0) \
        __VA_ARGS__;             \
    else                         \
        escapes++;
#endif

static void leave(MPI_Comm *comm, int *error, ...)
{
    REQUIRE(*comm == WORLD && *error != MPI_SUCCESS);
    LEAVE;
}

static void stay(MPI_Comm *comm, int *error, ...)
{
    REQUIRE(*comm == WORLD && *error != MPI_SUCCESS);
    CALL(Barrier, MPI_COMM_SELF);
}

static int refuse_to_copy(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)extra, (void)value, (void)copy, (void)flag;
    MPI_Barrier(MPI_COMM_SELF); /* within a call, and so not counted */
    LEAVE;
}

static void handle_with(MPI_Comm_errhandler_function *function)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
}

static void fail_in_each_form(void)
{
    static MPI_Request request;
    handle_with(stay);
    REQUIRE(CALL(Bcast, data, 1, MPI_INT, 99, WORLD) != MPI_SUCCESS);
    handle_with(leave);
    FAILS(CALL(Send, data, -1, MPI_INT, 1, 0, WORLD))
    FAILS(CALL(Isend, data, -1, MPI_INT, 1, 0, WORLD, &request))
    FAILS(CALL(Bcast, data, 1, MPI_INT, 99, WORLD))
    FAILS(CALL(Iprobe, 99, 0, WORLD, data, MPI_STATUS_IGNORE))
    FAILS(CALL(Recv, data, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE))
    FAILS(CALL(Recv, data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE))
    CALL(Irecv, data, 1, MPI_INT, 1, 0, WORLD, &request);
    FAILS(CALL(Wait, &request, MPI_STATUS_IGNORE))
    REQUIRE(escapes == 7);
}

static void go_on(void)
{
    volatile char room[1 << 16];
    room[0] = 0;
    for (int i = (unsigned char)room[0]; i < 5; i++) {
        CALL(Sendrecv, data, 1, MPI_INT, 1 - rank, 0, data + 4, 1, MPI_INT, 1 - rank, 0, WORLD,
             MPI_STATUS_IGNORE);
        CALL(Barrier, WORLD);
    }
}

int main(int count, char **arguments)
{
    bool by_callback = count > 1 && strcmp(arguments[1], "callback") == 0;
    begin(MPI_THREAD_SINGLE);
    if (rank == 0 && by_callback) {
        int key;
        MPI_Comm copy;
        MPI_Comm_create_keyval(refuse_to_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        FAILS(MPI_Comm_dup(MPI_COMM_SELF, &copy))
    }
    if (rank == 0 && !by_callback)
        fail_in_each_form();
    for (int i = 0; rank == 1 && !by_callback && i < 3; i++)
        CALL(Send, data, 2, MPI_INT, 0, 0, WORLD);
    go_on();
    return finish();
}
