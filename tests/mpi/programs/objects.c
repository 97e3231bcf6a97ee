/* Every call on windows, files and partitioned requests, with the operations that each must give.
 */
#include "truth.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define GIVES(kind, bytes) fprintf(truth, "collective " kind " %d\n", (int)(bytes))
#define DO(kind, bytes, ...) (GIVES(kind, bytes), REQUIRE(CALL(__VA_ARGS__) == MPI_SUCCESS))
#define AND_WAIT(...) (DO(__VA_ARGS__, &request), CALL(Wait, &request, IGNORE))

static int data[64], result[64], next, before, flag;
static MPI_Request request;

static MPI_Group group_of(int member)
{
    MPI_Group all, one;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &member, &one);
    return one;
}

static void epochs(MPI_Win window)
{
    for (int i = 0; i < 3; i++) {
        DO("WinPost", -1, Win_post, group_of(i == 1 ? next : before), 0, window);
        GIVES("WinWait", -1);
        DO("WinStart", -1, Win_start, group_of(i == 1 ? before : next), 0, window);
        DO("WinComplete", -1, Win_complete, window);
        if (i < 2)
            CALL(Win_wait, window);
        else
            POLL(flag, Win_test, window, &flag);
    }
    CALL(Win_start, MPI_GROUP_EMPTY, 0, window);
    CALL(Win_complete, window);
}

static void passive(MPI_Win window)
{
    DO("WinLock", -1, Win_lock, MPI_LOCK_EXCLUSIVE, next, 0, window);
    DO("Get", 8, Get, result, 2, MPI_INT, next, 0, 2, MPI_INT, window);
    DO("WinFlush", -1, Win_flush_local, next, window);
    REQUIRE(result[0] == rank);
    AND_WAIT("Put", 12, Rput, data, 3, MPI_INT, next, 8, 3, MPI_INT, window);
    AND_WAIT("Get", 16, Rget, result, 4, MPI_INT, next, 0, 4, MPI_INT, window);
    DO("WinFlush", -1, Win_flush, next, window);
    DO("WinUnlock", -1, Win_unlock, next, window);
    DO("Barrier", 0, Barrier, WORLD);
    DO("WinLock", -1, Win_lock_all, 0, window);
    DO("Accumulate", 20, Accumulate, data, 5, MPI_INT, next, 0, 5, MPI_INT, MPI_SUM, window);
    AND_WAIT("Accumulate", 24, Raccumulate, data, 6, MPI_INT, next, 0, 6, MPI_INT, MPI_SUM, window);
    DO("Accumulate", 28, Get_accumulate, NULL, 0, MPI_INT, result, 7, MPI_INT, next, 0, 7, MPI_INT,
       MPI_NO_OP, window);
    DO("WinFlush", -1, Win_flush_local_all, window);
    AND_WAIT("Accumulate", 4, Rget_accumulate, data, 1, MPI_INT, result, 1, MPI_INT, next, 0, 1,
             MPI_INT, MPI_SUM, window);
    REQUIRE(result[0] == 3 * rank);
    DO("Accumulate", 4, Fetch_and_op, data, result, MPI_INT, next, 0, MPI_SUM, window);
    DO("Accumulate", 4, Compare_and_swap, data, data + 1, result + 1, MPI_INT, next, 9, window);
    DO("WinFlush", -1, Win_flush_all, window);
    CALL(Win_sync, window);
    DO("WinUnlock", -1, Win_unlock_all, window);
}

static void windows(void)
{
    MPI_Win window, other;
    int *base;
    DO("WinCreate", -1, Win_allocate, sizeof data, sizeof(int), MPI_INFO_NULL, WORLD, &base,
       &window);
    DO("WinCreate", -1, Win_allocate_shared, 8, 1, MPI_INFO_NULL, WORLD, &base, &other);
    DO("WinFence", -1, Win_fence, 0, window);
    DO("Put", 4, Put, data, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    CALL(Put, data, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    DO("WinFence", -1, Win_fence, MPI_MODE_NOSUCCEED, window);
    epochs(other);
    epochs(window);
    DO("WinFree", -1, Win_free, &other);
    passive(window);
    DO("WinFree", -1, Win_free, &window);
}

#define ACCESS(verb, alone, all)                                             \
    DO(alone, 4, File_##verb, file, data, 1, MPI_INT, IGNORE);               \
    DO(alone, 8, File_##verb##_at, file, 8, data, 2, MPI_INT, IGNORE);       \
    DO(alone, 12, File_##verb##_shared, file, data, 3, MPI_INT, IGNORE);     \
    AND_WAIT(alone, 16, File_i##verb, file, data, 4, MPI_INT);               \
    AND_WAIT(alone, 20, File_i##verb##_at, file, 8, data, 5, MPI_INT);       \
    AND_WAIT(alone, 24, File_i##verb##_shared, file, data, 6, MPI_INT);      \
    DO(all, 4 * rank, File_##verb##_all, file, data, rank, MPI_INT, IGNORE); \
    DO(all, 8, File_##verb##_at_all, file, 8, data, 2, MPI_INT, IGNORE);     \
    DO(all, 12, File_##verb##_ordered, file, data, 3, MPI_INT, IGNORE);      \
    AND_WAIT(all, 16, File_i##verb##_all, file, data, 4, MPI_INT);           \
    AND_WAIT(all, 20, File_i##verb##_at_all, file, 8, data, 5, MPI_INT);     \
    DO(all, 24, File_##verb##_all_begin, file, data, 6, MPI_INT);            \
    CALL(File_##verb##_all_end, file, data, IGNORE);                         \
    DO(all, 28, File_##verb##_at_all_begin, file, 8, data, 7, MPI_INT);      \
    CALL(File_##verb##_at_all_end, file, data, IGNORE);                      \
    DO(all, 32, File_##verb##_ordered_begin, file, data, 8, MPI_INT);        \
    CALL(File_##verb##_ordered_end, file, data, IGNORE)

static void files(void)
{
    MPI_File file;
    GIVES("FileOpen", -1);
    REQUIRE(CALL(File_open, WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    DO("FileOpen", -1, File_open, WORLD, "./data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
       &file);
    DO("FileSet", -1, File_set_size, file, 4096);
    DO("FileSet", -1, File_preallocate, file, 4096);
    DO("FileSet", -1, File_set_atomicity, file, 0);
    DO("FileSet", -1, File_set_view, file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    ACCESS(write, "FileWrite", "FileWriteAll");
    DO("FileSync", -1, File_sync, file);
    DO("FileSet", -1, File_seek_shared, file, 0, MPI_SEEK_SET);
    ACCESS(read, "FileRead", "FileReadAll");
    MPI_Offset end;
    MPI_File_get_size(file, &end);
    DO("FileRead", 96, File_read_at, file, end - 96, data, 64, MPI_INT, IGNORE);
    DO("FileClose", -1, File_close, &file);
}

/* A plain message with the same tag keeps an order of its own. */
static void partitions(void)
{
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Request in, out;
    CALL(Psend_init, data, 4, 2, MPI_INT, next, 7, WORLD, MPI_INFO_NULL, &out);
    CALL(Precv_init, result, 4, 2, MPI_INT, before, 7, WORLD, MPI_INFO_NULL, &in);
    for (int i = 0; i < 3; i++) {
        DO("PRecv", 32, Start, &in);
        DO("PSend", 32, Start, &out);
        CALL(Pready, 0, out);
        CALL(Pready_range, 1, 2, out);
        CALL(Pready_list, 1, (int[]){3}, out);
        CALL(Wait, &out, IGNORE);
        POLL(flag, Parrived, in, 3, &flag);
        CALL(Wait, &in, IGNORE);
    }
    CALL(Request_free, &in);
    CALL(Request_free, &out);
#endif
    fputs("message\n", truth);
    DO("Send", 4, Sendrecv, data, 1, MPI_INT, next, 7, result, 1, MPI_INT, before, 7, WORLD,
       IGNORE);
    GIVES("Recv", 4);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    GIVES("Setup", -1);
    next = (rank + 1) % size;
    before = (rank + size - 1) % size;
    data[0] = rank;
    windows();
    files();
    partitions();
    GIVES("Finalize", -1);
    return finish();
}
