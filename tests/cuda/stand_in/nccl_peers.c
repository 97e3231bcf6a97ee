/* When a stand-in NCCL kernel ends: 20 us after the last of its peers has begun the same operation,
 * or when the proxy has brought its data. If they never do, or differ on what it is, only an abort
 * ends it. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/number.h"
#include "tests/cuda/stand_in/nccl_parts.h"

enum {
    REMEMBERED = 2 * MOST_TASKS
};

typedef struct {
    _Atomic int64_t begun;
    struct {
        int64_t time;
        size_t signature;
    } recent[REMEMBERED];
} series;

struct meeting {
    _Atomic int connected; /* a bit for each rank */
    series collectives[MOST_RANKS];
    series sends[MOST_RANKS][MOST_RANKS], receives[MOST_RANKS][MOST_RANKS]; /* by sender */
    network network;
};

void peers_join(ncclComm_t comm, int generation)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/meeting-%" PRIx64 "-%d", getenv("JOB_FOLDER"), comm->hash,
             generation);
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0 || comm->size > MOST_RANKS || ftruncate(file, sizeof *comm->meeting) != 0)
        abort();
    comm->meeting = mmap(NULL, sizeof *comm->meeting, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    comm->network = &comm->meeting->network;
}

void peers_connect(ncclComm_t comm)
{
    comm->meeting->connected |= 1 << comm->rank;
    while (comm->meeting->connected != (1 << comm->size) - 1)
        usleep(1000);
}

static series *series_of(const task *one, int rank)
{
    struct meeting *meeting = one->comm->meeting;
    if (!is_message(one))
        return &meeting->collectives[rank];
    bool sends = one->function[0] == 'S', own = rank == one->comm->rank;
    int from = sends ? one->comm->rank : one->peer, to = sends ? one->peer : one->comm->rank;
    return sends == own ? &meeting->sends[from][to] : &meeting->receives[from][to];
}

static size_t signature_of(const task *one)
{
    return one->count * 16 + (is_message(one) ? 0 : strlen(one->function));
}

static void begin(task *one, int64_t time)
{
    series *own = series_of(one, one->comm->rank);
    one->number = own->begun;
    own->recent[one->number % REMEMBERED].time = time - clock_ahead();
    own->recent[one->number % REMEMBERED].signature = signature_of(one);
    own->begun++;
    one->begun++;
}

int64_t peers_end_of(void *running_plan, int64_t start, bool first_poll)
{
    task_list *list = ((plan *)running_plan)->work;
    for (size_t i = 0; first_poll && i < list->count; i++)
        begin(&list->tasks[i], start);
    if (list->tasks[0].comm->aborted)
        return gpu_now();
    int64_t last = start;
    for (const task *one = list->tasks; one < list->tasks + list->count; one++) {
        for (int rank = 0; rank < one->comm->size; rank++) {
            if (is_message(one) && rank != one->peer)
                continue;
            const series *theirs = series_of(one, rank);
            if (theirs->begun <= one->number ||
                theirs->recent[one->number % REMEMBERED].signature != signature_of(one))
                return 0;
            last = gw_max(last, theirs->recent[one->number % REMEMBERED].time + clock_ahead());
        }
        if (proxy_carries(one) && one->finished < one->begun)
            return 0;
        last = gw_max(last, one->finished_at);
    }
    return last + 20000;
}
