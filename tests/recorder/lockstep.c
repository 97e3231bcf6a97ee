/* lockstep RANK BOARD: one of two ranks that do all-reduces in step until they are killed. They
 * meet in the file BOARD, which also tells the test how far each had truly got. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/recorder/probe.h"

typedef struct {
    _Atomic int64_t entered, recorded, last_end;
} progress;

static const probe_table *gw;

static void record_member(int64_t rank)
{
    gw_member_row *row = gw->record_begin(GW_MEMBERS);
    row->time = gw_now();
    row->identity = 1;
    row->library = GW_LIBRARY_MPI;
    row->size = 2;
    row->member = rank;
    gw->record_commit();
}

static void all_reduce(int64_t rank, progress *board, int64_t name)
{
    gw_operation_row *operation = gw->record_begin(GW_OPERATIONS);
    operation->posted = operation->start = operation->interval_start = gw_now();
    operation->library = GW_LIBRARY_MPI;
    operation->kind = GW_OP_ALLREDUCE;
    operation->communicator = 1;
    operation->member = rank;
    operation->ordinal = board[rank].entered++;
    operation->bytes = 8;
    operation->thread = gw->record_thread();
    operation->basis = GW_MATCH_COUNTED;
    gw->call_enter(name, operation->start, operation, 1);
    while (board[1 - rank].entered < board[rank].entered)
        usleep(5000);
    gw->call_leave();
    operation->end = gw_now();
    gw_mpi_call_row call = {0, 0,      operation->start, operation->end, name, operation->thread,
                            1, GW_NULL};
    gw->record_commit();
    *(gw_mpi_call_row *)gw->record_begin(GW_MPI_CALLS) = call;
    gw->record_commit();
    board[rank].last_end = call.end;
    board[rank].recorded++;
}

int main(int argc, char **argv)
{
    gw = dlsym(RTLD_DEFAULT, "gw_probe");
    if (argc != 3 || !gw || !gw->recorder_wake())
        return 99;
    int64_t rank = strtol(argv[1], NULL, 10), name = gw->record_text("MPI_Allreduce");
    progress *board =
        mmap(NULL, 2 * sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[2], O_RDWR), 0);
    if (board == MAP_FAILED)
        return 99;
    record_member(rank);
    for (alarm(60);; usleep(10000))
        all_reduce(rank, board, name);
}
