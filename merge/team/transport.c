#include "merge/team/transport.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"

#define LIBRARY_VARIABLE "GPUWRAP_MPI_LIBRARY"

/* An int for MPICH and a pointer for Open MPI; either travels in one register. */
typedef uintptr_t handle;

enum {
    THREAD_FUNNELED = 1,
    MPICH_WORLD = 0x44000000,
    MPICH_BYTE = 0x4c00010d,
    MPICH_STATUS_IGNORE = 1,
    MAX_PIECE = 1 << 30, /* bytes; MPI counts in int */
    EAGER_POLLS = 200,
    FIRST_NAP_NS = 20 * 1000,
    LONGEST_NAP_NS = 1000 * 1000,
};

static struct {
    int (*init_thread)(int *, char ***, int, int *);
    int (*finalize)(void);
    int (*comm_rank)(handle, int *);
    int (*comm_size)(handle, int *);
    int (*isend)(const void *, int, handle, int, int, handle, handle *);
    int (*irecv)(void *, int, handle, int, int, handle, handle *);
    int (*test)(handle *, int *, handle);
    handle world, byte, status_ignore;
} mpi;

#define OPEN_MPI_NAMES "libmpi.so.40"
#define MPICH_NAMES "libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"

/* The first whose variable is set counts. */
static const struct {
    const char *variable;
    const char *libraries[6];
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", {OPEN_MPI_NAMES, "libmpi.so"}},
    {"PMI_SIZE", {MPICH_NAMES, "libmpi.so"}},
    {NULL, {"libmpi.so", OPEN_MPI_NAMES, MPICH_NAMES}},
};

static void *open_named(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_GLOBAL); /* Open MPI's plug-ins need its symbols */
}

static gw_status open_library(void **library, const char **name)
{
    *name = getenv(LIBRARY_VARIABLE);
    if (*name && **name)
        return (*library = open_named(*name))
                   ? GW_OK
                   : gw_fail("--mpi: %s; check " LIBRARY_VARIABLE, dlerror());
    size_t launcher = 0;
    while (launchers[launcher].variable && !getenv(launchers[launcher].variable))
        launcher++;
    for (const char *const *each = launchers[launcher].libraries; *each; each++)
        if ((*library = open_named(*name = *each)))
            return GW_OK;
    return gw_fail("--mpi: cannot open %s or another MPI; add its folder to LD_LIBRARY_PATH, or "
                   "name the library in " LIBRARY_VARIABLE,
                   launchers[launcher].libraries[0]);
}

#define FIND(member, name) (mpi.member = (__typeof__(mpi.member))dlsym(library, name))

static bool find_functions(void *library)
{
    return FIND(init_thread, "MPI_Init_thread") && FIND(finalize, "MPI_Finalize") &&
           FIND(comm_rank, "MPI_Comm_rank") && FIND(comm_size, "MPI_Comm_size") &&
           FIND(isend, "MPI_Isend") && FIND(irecv, "MPI_Irecv") && FIND(test, "MPI_Test");
}

static void find_handles(void *library)
{
    if (FIND(world, "ompi_mpi_comm_world") && FIND(byte, "ompi_mpi_byte"))
        return;
    mpi.world = MPICH_WORLD;
    mpi.byte = MPICH_BYTE;
    mpi.status_ignore = MPICH_STATUS_IGNORE;
}

/* Under a launcher that it does not know, an MPI makes each process a job of its own. */
static int64_t launched_processes(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                            "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < GW_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value)
            return gw_scan_count(&value);
    }
    return 1;
}

gw_status gw_transport_open(int *rank, int *size)
{
    void *library;
    const char *name;
    if (open_library(&library, &name) != GW_OK)
        return GW_FAILED;
    if (!find_functions(library))
        return gw_fail("--mpi: %s is no MPI library; name one in " LIBRARY_VARIABLE, name);
    find_handles(library);
    int64_t launched = launched_processes();
    if (mpi.init_thread(NULL, NULL, THREAD_FUNNELED, &(int){0}) != 0)
        return gw_fail("--mpi: %s does not start; name another in " LIBRARY_VARIABLE, name);
    mpi.comm_rank(mpi.world, rank);
    mpi.comm_size(mpi.world, size);
    if (*size > 1 || launched <= 1)
        return GW_OK;
    gw_transport_close();
    return gw_fail("--mpi: %s sees 1 of the %" PRId64 " processes, so it is not this launcher's "
                   "MPI; name the right one in " LIBRARY_VARIABLE,
                   name, launched);
}

void gw_transport_close(void)
{
    mpi.finalize();
}

static void await(handle *request)
{
    int64_t nap = FIRST_NAP_NS;
    for (int64_t polls = 0;; polls++) {
        int done = 0;
        mpi.test(request, &done, mpi.status_ignore);
        if (done)
            return;
        if (polls % EAGER_POLLS == EAGER_POLLS - 1) {
            nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
            nap = gw_min(nap + nap / 4, LONGEST_NAP_NS);
        }
    }
}

static int piece_of(size_t left)
{
    return left < MAX_PIECE ? (int)left : MAX_PIECE;
}

void gw_transport_send(int to, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += MAX_PIECE) {
        handle request = 0;
        mpi.isend((const char *)bytes + done, piece_of(size - done), mpi.byte, to, 0, mpi.world,
                  &request);
        await(&request);
    }
}

void gw_transport_receive(int from, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += MAX_PIECE) {
        handle request = 0;
        mpi.irecv((char *)bytes + done, piece_of(size - done), mpi.byte, from, 0, mpi.world,
                  &request);
        await(&request);
    }
}
