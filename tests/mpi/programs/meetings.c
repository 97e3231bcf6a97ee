/* meetings WAY [STEPS [DELAY]]: the ranks meet in one way and no other, and the last of them is
 * DELAY milliseconds late in each step. Rank 0 prints the mean step, and what it would be without
 * the delay. */
#include <string.h>

#include "truth.h"
#ifdef WITH_HDF5
#include <hdf5.h>
#endif

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    WORK_MS = 20,
    COUNT = 1024,
    PARTITIONS = 4,
    BULK = 8 << 20
};

static int data[COUNT], *exposed, late, delay, done;
static MPI_Win window;
static MPI_File file;
static MPI_Group others;
static MPI_Request request, requests[2];

static void work(void)
{
    sleep_ms(WORK_MS + (rank == late ? delay : 0));
}

static void spin_us(int microseconds)
{
    for (double until = cpu_seconds() + microseconds * 1e-6; cpu_seconds() < until;)
        continue;
}

static void make_window(void)
{
    MPI_Win_allocate(sizeof data, sizeof(int), MPI_INFO_NULL, WORLD, &exposed, &window);
}

static void lock_window(void)
{
    make_window();
    MPI_Win_lock_all(0, window);
    *exposed = 0;
    MPI_Win_sync(window);
    MPI_Barrier(WORLD);
}

static void open_file(void)
{
    REQUIRE(!MPI_File_open(WORLD, "./data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
}

/* With the ranks' elements in turn, every MPI has them exchange data. */
static void open_interleaved(void)
{
    MPI_Datatype one_in_all;
    open_file();
    MPI_Type_create_resized(MPI_INT, 0, size * (MPI_Aint)sizeof(int), &one_in_all);
    MPI_Type_commit(&one_in_all);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, one_in_all, "native",
                      MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, data, COUNT, MPI_INT, IGNORE);
}

static void put_to(int target)
{
    MPI_Put(&rank, 1, MPI_INT, target, rank, 1, MPI_INT, window);
}

static void fence(void)
{
    work();
    MPI_Win_fence(0, window);
    put_to((rank + 1) % size);
    MPI_Win_fence(0, window);
}

static void begin_epoch(void)
{
    work();
    MPI_Win_post(others, 0, window);
    MPI_Win_start(others, 0, window);
    put_to((rank + 1) % size);
    MPI_Win_complete(window);
}

static void epoch(void)
{
    begin_epoch();
    MPI_Win_wait(window);
}

static void epoch_polled(void)
{
    MPI_Win_post(others, 0, window);
    MPI_Win_start(others, 0, window);
    work();
    put_to((rank + 1) % size);
    MPI_Win_complete(window);
    do
        MPI_Win_test(window, &done);
    while (!done);
}

/* Under some MPIs the next two wait for their target, and under others in the barrier. */
static void lock(void)
{
    work();
    MPI_Win_lock(MPI_LOCK_SHARED, late, 0, window);
    put_to(late);
    MPI_Win_unlock(late, window);
    MPI_Barrier(WORLD);
}

static void flush(void)
{
    work();
    MPI_Accumulate(data, COUNT, MPI_INT, late, 0, COUNT, MPI_INT, MPI_SUM, window);
    MPI_Win_flush_all(window);
    MPI_Barrier(WORLD);
}

/* The late rank works with the lock in its hands. */
static void held_lock(void)
{
    if (rank == late) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        put_to(0);
        MPI_Win_flush(0, window);
    }
    MPI_Bcast(data, 1, MPI_INT, late, WORLD);
    work();
    if (rank != late)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Win_unlock(0, window);
    MPI_Barrier(WORLD);
}

/* As OpenCoarrays waits for an event: it spins on its own window, and backs off now and then. */
static void event(void)
{
    static int events;
    work();
    MPI_Accumulate((int[]){1}, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_flush_all(window);
    events++;
    for (int spins = 1; *(volatile int *)exposed < events; spins++) {
        MPI_Win_sync(window);
        if (spins > 100) {
            sleep_ms(1);
            MPI_Win_flush(rank, window);
        }
    }
}

static void create(void)
{
    work();
    make_window();
    MPI_Win_free(&window);
}

static void release(void)
{
    MPI_Win_free(&window);
    make_window();
    work();
}

static void write_all(void)
{
    work();
    MPI_File_write_at_all(file, 0, data, COUNT, MPI_INT, IGNORE);
}

static void read_all(void)
{
    work();
    MPI_File_read_at_all(file, 0, data, COUNT, MPI_INT, IGNORE);
}

static void ordered(void)
{
    work();
    MPI_File_write_ordered(file, data, COUNT, MPI_INT, IGNORE);
    MPI_Barrier(WORLD);
}

static void split(void)
{
    work();
    MPI_File_write_at_all_begin(file, 0, data, COUNT, MPI_INT);
    MPI_File_write_at_all_end(file, data, IGNORE);
}

static void immediate(void)
{
    work();
    MPI_File_iwrite_at_all(file, 0, data, COUNT, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
}

static void synchronise(void)
{
    work();
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
}

static void reopen(void)
{
    work();
    MPI_File_close(&file);
    open_file();
}

static void exchange(void)
{
    MPI_Irecv(data, 1, MPI_INT, (rank + size - 1) % size, 0, WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
}

static void busy_test(void)
{
    work();
    exchange();
    while (MPI_Test(&request, &done, IGNORE), !done)
        spin_us(50);
}

static void busy_probe(void)
{
    work();
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
    while (MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &done, IGNORE), !done)
        spin_us(500);
    MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, IGNORE);
}

/* No delay: all ranks do the same work and poll on the side, and the message comes at some point in
 * it. With `always`, the polls go on after that. */
static void overlap_with(int always)
{
    static int step;
    int sent_at = rank == late ? 40 + step++ * 37 % 50 : 0;
    MPI_Irecv(data, 1, MPI_INT, (rank + size - 1) % size, 0, WORLD, &request);
    done = 0;
    for (int piece = 0; piece < 100; piece++) {
        if (piece == sent_at)
            MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
        spin_us(300);
        if (always || !done)
            MPI_Test(&request, &done, IGNORE);
    }
    MPI_Wait(&request, IGNORE);
    MPI_Barrier(WORLD);
}

static void overlap(void)
{
    overlap_with(0);
}

static void overlap_always(void)
{
    overlap_with(1);
}

/* No delay: the time goes to the file. */
static void checkpoint(void)
{
    static char bulk[BULK];
    MPI_File_write_at_all(file, rank * (MPI_Offset)BULK, bulk, BULK, MPI_BYTE, IGNORE);
    MPI_File_sync(file);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void send_partitions(void)
{
    static int received[COUNT], made;
    if (!made++) {
        MPI_Precv_init(received, PARTITIONS, COUNT / PARTITIONS, MPI_INT, (rank + size - 1) % size,
                       0, WORLD, MPI_INFO_NULL, &requests[0]);
        MPI_Psend_init(data, PARTITIONS, COUNT / PARTITIONS, MPI_INT, (rank + 1) % size, 0, WORLD,
                       MPI_INFO_NULL, &requests[1]);
    }
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[1]);
    work();
    MPI_Pready_range(1, PARTITIONS - 1, requests[1]);
}

static void partitioned(void)
{
    send_partitions();
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void arrived(void)
{
    send_partitions();
    for (int partition = 0; partition < PARTITIONS; partition += done)
        MPI_Parrived(requests[0], partition, &done);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}
#endif

#ifdef WITH_HDF5
static hid_t output;

static void create_hdf5(void)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, WORLD, MPI_INFO_NULL);
    output = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
}

static void hdf5(void)
{
    hsize_t all = (hsize_t)size * COUNT, own = COUNT, first = (hsize_t)rank * COUNT;
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    hid_t space = H5Screate_simple(1, &all, NULL), memory = H5Screate_simple(1, &own, NULL);
    hid_t set = H5Dcreate_anon(output, H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, NULL, &own, NULL);
    work();
    REQUIRE(H5Dwrite(set, H5T_NATIVE_INT, memory, space, transfer, data) >= 0);
}
#endif

static const struct way {
    const char *name;
    void (*step)(void), (*prepare)(void);
} ways[] = {
#define WAY(name, prepare)   \
    {                        \
#name, name, prepare \
    }
    WAY(fence, make_window),
    WAY(epoch, make_window),
    WAY(epoch_polled, make_window),
    WAY(lock, make_window),
    WAY(flush, lock_window),
    WAY(event, lock_window),
    WAY(held_lock, make_window),
    WAY(create, NULL),
    WAY(release, make_window),
    WAY(write_all, open_interleaved),
    WAY(read_all, open_interleaved),
    WAY(ordered, open_file),
    WAY(split, open_interleaved),
    WAY(immediate, open_interleaved),
    WAY(synchronise, open_file),
    WAY(reopen, open_file),
    WAY(checkpoint, open_file),
    WAY(busy_test, NULL),
    WAY(busy_probe, NULL),
    WAY(overlap, NULL),
    WAY(overlap_always, NULL),
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    WAY(partitioned, NULL),
    WAY(arrived, NULL),
#endif
#ifdef WITH_HDF5
    WAY(hdf5, create_hdf5),
#endif
    {0}};

static void run(const struct way *way, int steps)
{
    if (way->prepare)
        way->prepare();
    way->step();
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++)
        way->step();
    double step_ms = (MPI_Wtime() - start) * 1e3 / steps;
    if (rank == 0)
        printf("{\"step\": %f, \"without_delay\": %f}\n", step_ms, step_ms - delay);
    if (way->prepare == lock_window)
        MPI_Win_unlock_all(window);
    if (way->prepare == make_window || way->prepare == lock_window)
        MPI_Win_free(&window);
    if (way->prepare == open_file || way->prepare == open_interleaved)
        MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    begin(MPI_THREAD_SINGLE);
    late = size - 1;
    delay = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 60;
    MPI_Group all;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_excl(all, 1, &rank, &others);
    for (const struct way *way = ways; way->name; way++)
        if (strcmp(way->name, argv[1]) == 0)
            run(way, argc > 2 ? (int)strtol(argv[2], NULL, 10) : 8);
    return finish();
}
