/* Rank 0 prints what MPI tells it of mistakes and odd cases, to be compared with a plain run. With
 * an argument, MPI has threads, and errors go through a handler that returns. */
#include <string.h>

#include "truth.h"

#define WORLD MPI_COMM_WORLD

static void show(const char *what, int result)
{
    int class;
    MPI_Error_class(result, &class);
    printf("%s: class %d\n", what, class);
}

static void show_status(const char *what, int result, const MPI_Status *status)
{
    int count;
    MPI_Get_count(status, MPI_INT, &count);
    show(what, result);
    printf("  source %d, tag %d, count %d\n", status->MPI_SOURCE, status->MPI_TAG, count);
}

static void refused(void)
{
    int data = 0;
    MPI_Request request;
    show("null type", CALL(Send, &data, 1, MPI_DATATYPE_NULL, 1, 0, WORLD));
    show("negative count", CALL(Isend, &data, -1, MPI_INT, 1, 0, WORLD, &request));
    show("no such rank", CALL(Send, &data, 1, MPI_INT, 99, 0, WORLD));
    show("null communicator", CALL(Barrier, MPI_COMM_NULL));
    show("no such root", CALL(Bcast, &data, 1, MPI_INT, 99, WORLD));
    show("null type", CALL(Recv, &data, 1, MPI_DATATYPE_NULL, 1, 0, WORLD, MPI_STATUS_IGNORE));
    show("no request", CALL(Wait, NULL, MPI_STATUS_IGNORE));
}

static void null_requests(void)
{
    MPI_Request requests[] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status status;
    int index, count, indices[2];
    memset(&status, 1, sizeof status);
    show_status("null request", CALL(Wait, requests, &status), &status);
    show("null requests", CALL(Waitany, 2, requests, &index, MPI_STATUS_IGNORE));
    show("null requests", CALL(Waitsome, 2, requests, &count, indices, MPI_STATUSES_IGNORE));
    show("no requests", CALL(Waitall, 0, NULL, MPI_STATUSES_IGNORE));
    printf("  index %d, count %d\n", index, count);
}

/* Three messages are too long, and the fourth must still get its own ordinal. */
static void truncated(void)
{
    int data[8];
    MPI_Request request;
    MPI_Status status;
    show("truncated", CALL(Recv, data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE));
    CALL(Irecv, data, 1, MPI_INT, 1, 0, WORLD, &request);
    show("truncated", CALL(Wait, &request, MPI_STATUS_IGNORE));
    CALL(Irecv, data, 1, MPI_INT, 1, 0, WORLD, &request);
    show("truncated", CALL(Waitall, 1, &request, &status));
    show_status("whole", CALL(Recv, data, 8, MPI_INT, 1, MPI_ANY_TAG, WORLD, &status), &status);
}

static void handle(MPI_Comm *comm, int *error, ...)
{
    show(*comm == WORLD ? "handler of the world" : "another handler", *error);
}

int main(int argc, char **argv)
{
    (void)argv;
#ifdef OPEN_MPI /* with threads, 4.1 hangs over these errors */
    begin(MPI_THREAD_SINGLE);
#else
    begin(argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
#endif
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    if (argc > 1)
        MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    if (rank == 0) {
        refused();
        null_requests();
        truncated();
    }
    for (int count = 2; rank == 1 && count <= 5; count++)
        CALL(Send, (int[8]){0}, count, MPI_INT, 0, 0, WORLD);
    CALL(Barrier, WORLD);
    return finish();
}
