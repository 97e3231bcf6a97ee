#include "team/transport.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/units.h"
#include "job/mpi_abi.h"

#define LIBRARY_VARIABLE "GPUWRAP_MPI_LIBRARY"

enum {
    MAX_PIECE = 1 << 30, /* bytes; MPI counts in int */
    EAGER_POLLS = 200,
    POLLS_PER_NAP = 32,
    FIRST_NAP_NS = 20 * 1000,
    LONGEST_NAP_NS = 4000 * 1000,
};

static struct {
    int (*init_thread)(int *, char ***, int, int *);
    int (*finalize)(void);
    int (*comm_rank)(gw_mpi_word, int *);
    int (*comm_size)(gw_mpi_word, int *);
    int (*isend)(const void *, int, gw_mpi_word, int, int, gw_mpi_word, gw_mpi_word *);
    int (*irecv)(void *, int, gw_mpi_word, int, int, gw_mpi_word, gw_mpi_word *);
    int (*test)(gw_mpi_word *, int *, gw_mpi_word);
    void *library;
    gw_mpi_abi_table abi;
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

static void *find(const char *name)
{
    return dlsym(mpi.library, name);
}

#define FIND(member, name) (mpi.member = (__typeof__(mpi.member))find(name))

static bool find_functions(void)
{
    return FIND(init_thread, "MPI_Init_thread") && FIND(finalize, "MPI_Finalize") &&
           FIND(comm_rank, "MPI_Comm_rank") && FIND(comm_size, "MPI_Comm_size") &&
           FIND(isend, "MPI_Isend") && FIND(irecv, "MPI_Irecv") && FIND(test, "MPI_Test");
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
    const char *name;
    if (open_library(&mpi.library, &name) != GW_OK)
        return GW_FAILED;
    if (!find_functions() || !gw_mpi_abi_find(find, find, &mpi.abi))
        return gw_fail("--mpi: %s is no MPI library that we know; name one in " LIBRARY_VARIABLE,
                       name);
    int64_t launched = launched_processes();
    if (mpi.init_thread(NULL, NULL, mpi.abi.thread_funneled, &(int){0}) != 0)
        return gw_fail("--mpi: %s does not start; name another in " LIBRARY_VARIABLE, name);
    mpi.comm_rank(mpi.abi.world, rank);
    mpi.comm_size(mpi.abi.world, size);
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

/* Polls in bursts, since an MPI may move only a little of a message at each. */
static void await(gw_mpi_word *request)
{
    for (int64_t polls = 1, nap = FIRST_NAP_NS;; polls++) {
        int done = 0;
        mpi.test(request, &done, mpi.abi.status_ignore);
        if (done)
            return;
        if (polls >= EAGER_POLLS && polls % POLLS_PER_NAP == 0) {
            nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
            nap = gw_min(nap + nap / 8, LONGEST_NAP_NS);
        }
    }
}

void gw_transport_swap(int to, const void *sent, size_t sent_size, int from, void *received,
                       size_t received_size)
{
    for (size_t done = 0; done < sent_size || done < received_size; done += MAX_PIECE) {
        gw_mpi_word sending = 0, receiving = 0;
        if (done < received_size)
            mpi.irecv((char *)received + done,
                      (int)gw_min((int64_t)(received_size - done), MAX_PIECE), mpi.abi.byte, from,
                      0, mpi.abi.world, &receiving);
        if (done < sent_size) {
            mpi.isend((const char *)sent + done,
                      (int)gw_min((int64_t)(sent_size - done), MAX_PIECE), mpi.abi.byte, to, 0,
                      mpi.abi.world, &sending);
            await(&sending);
        }
        if (done < received_size)
            await(&receiving);
    }
}
