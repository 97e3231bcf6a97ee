#include "wrapper/metrics/quiescence.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"
#include "wrapper/core/threads.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/metrics/host_locks.h"

#define OWN_WORK_WAIT (2 * GW_SECOND)
#define NEIGHBOUR_WAIT (600 * GW_MILLISECOND) /* two of their heartbeats */
#define GLANCE (5 * GW_MILLISECOND)
#define TURN_WAIT (60 * GW_SECOND)
/* Long enough for any replay, but a rank that was stopped in one does not hold the job for ever. */
#define REPLAY_WAIT (600 * GW_SECOND)

enum {
    POLL_MICROSECONDS = 200
};

typedef struct context {
    LIST_ENTRY(context) link;
    CUcontext handle;
    CUevent mark; /* behind all its work, when that was last waited for */
} context;

/* Shared by calls that give work; a replay has it alone. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int captures;
static atomic_bool is_communicating;
static bool is_stuck; /* the marks were not reached in time; under the gate */

static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, context) contexts = LIST_HEAD_INITIALIZER(contexts);
static bool has_unknown_context;

/* Of CUDA 12.5. */
CUresult cuCtxRecordEvent(CUcontext, CUevent); /* NOLINT(readability-*) */

gw_status gw_quiescence_start(void)
{
    if (!gw_loaded_symbol("libcuda.so", "cuCtxRecordEvent"))
        return gw_fail("they need the driver of CUDA 12.6 or later");
    return gw_host_locks_open();
}

static context *find_context(CUcontext handle)
{
    context *each = LIST_FIRST(&contexts);
    while (each && each->handle != handle)
        each = LIST_NEXT(each, link);
    return each;
}

void gw_quiescence_add_context(CUcontext handle)
{
    pthread_mutex_lock(&contexts_lock);
    if (handle && !find_context(handle)) {
        context *added = calloc(1, sizeof *added);
        has_unknown_context |= !added;
        if (added) {
            added->handle = handle;
            LIST_INSERT_HEAD(&contexts, added, link);
        }
    }
    pthread_mutex_unlock(&contexts_lock);
}

void gw_quiescence_remove_context(CUcontext handle)
{
    pthread_mutex_lock(&contexts_lock);
    context *gone = find_context(handle);
    if (gone)
        LIST_REMOVE(gone, link);
    pthread_mutex_unlock(&contexts_lock);
    free(gone);
}

void gw_quiescence_count_capture(int change)
{
    captures += change;
}

bool gw_quiescence_is_capturing(void)
{
    return captures > 0;
}

/* For loops that poll: false once the deadline has passed. */
static bool pause_until(int64_t deadline)
{
    if (gw_now() >= deadline)
        return false;
    usleep(POLL_MICROSECONDS);
    return true;
}

static bool set_mark(context *own)
{
    if (!own->mark && GW_DRIVER(cuCtxPushCurrent_v2, own->handle) == CUDA_SUCCESS) {
        (void)GW_DRIVER(cuEventCreate, &own->mark, CU_EVENT_DISABLE_TIMING);
        (void)GW_DRIVER(cuCtxPopCurrent_v2, &(CUcontext){0});
    }
    return own->mark && GW_DRIVER(cuCtxRecordEvent, own->handle, own->mark) == CUDA_SUCCESS;
}

static bool has_reached_mark(context *own)
{
    return !own->mark || GW_DRIVER(cuEventQuery, own->mark) == CUDA_SUCCESS;
}

static bool for_all_contexts(bool (*holds)(context *))
{
    pthread_mutex_lock(&contexts_lock);
    bool all = !has_unknown_context;
    for (context *each = LIST_FIRST(&contexts); each && all; each = LIST_NEXT(each, link))
        all = holds(each);
    pthread_mutex_unlock(&contexts_lock);
    return all;
}

/* Under the gate. What could not be waited for once is not waited for again. */
static bool finish_own_work(int64_t deadline)
{
    if (captures > 0 || (is_stuck && !for_all_contexts(has_reached_mark)) ||
        !for_all_contexts(set_mark))
        return false;
    while (!for_all_contexts(has_reached_mark))
        if (!pause_until(deadline))
            return false;
    is_stuck = false;
    is_communicating = false;
    gw_host_flag_set(GW_FLAG_COMMUNICATING, false);
    return true;
}

/* Leaves the gate shut if it succeeds. */
static bool come_to_rest(int64_t patience)
{
    int64_t deadline = gw_now() + patience;
    while (pthread_rwlock_trywrlock(&gate) != 0)
        if (!pause_until(deadline))
            return false;
    if (finish_own_work(deadline))
        return true;
    is_stuck |= patience == OWN_WORK_WAIT;
    pthread_rwlock_unlock(&gate);
    return false;
}

void gw_quiescence_serve_others(void)
{
    if (is_communicating && gw_host_flag_is_raised(GW_FLAG_MEASURING) && come_to_rest(GLANCE))
        pthread_rwlock_unlock(&gate);
}

/* Each side raises its own flag before it looks at the other's, so they cannot both go ahead. */
void gw_quiescence_enter_work(bool communicates)
{
    pthread_rwlock_rdlock(&gate);
    if (!communicates)
        return;
    for (int64_t deadline = gw_now() + REPLAY_WAIT;;) {
        gw_host_flag_set(GW_FLAG_COMMUNICATING, true);
        is_communicating = true;
        if (!gw_host_flag_is_raised(GW_FLAG_MEASURING) || gw_now() >= deadline)
            return;
        pthread_rwlock_unlock(&gate);
        do
            gw_quiescence_serve_others();
        while (gw_host_flag_is_raised(GW_FLAG_MEASURING) && pause_until(deadline));
        pthread_rwlock_rdlock(&gate);
    }
}

void gw_quiescence_leave_work(void)
{
    pthread_rwlock_unlock(&gate);
}

static gw_status wait_for_neighbours(const char *bus_id)
{
    int64_t begun = gw_now();
    while (gw_host_flag_is_raised(GW_FLAG_COMMUNICATING))
        if (!pause_until(begun + NEIGHBOUR_WAIT))
            return gw_fail("another rank of the host had communication in flight");
    while (!gw_host_take_turn(bus_id))
        if (!pause_until(begun + TURN_WAIT))
            return gw_fail("other ranks on the same GPU kept its counters for a minute");
    return GW_OK;
}

gw_status gw_quiescence_begin(const char *bus_id)
{
    if (!come_to_rest(OWN_WORK_WAIT))
        return gw_fail("communication or other work of the rank was still in flight");
    gw_host_flag_set(GW_FLAG_MEASURING, true);
    gw_status status = wait_for_neighbours(bus_id);
    if (status != GW_OK)
        gw_quiescence_end();
    return status;
}

void gw_quiescence_end(void)
{
    gw_host_end_turn();
    gw_host_flag_set(GW_FLAG_MEASURING, false);
    pthread_rwlock_unlock(&gate);
}
