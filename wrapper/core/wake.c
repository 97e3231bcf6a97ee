/* Starts recording at the first use of CUDA, NCCL or MPI, and stops it in the child of a fork. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>

#include "base/log.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/life.h"
#include "wrapper/core/notes.h"
#include "wrapper/core/parts.h"
#include "wrapper/core/sampler.h"
#include "wrapper/core/signals.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/window.h"
#include "wrapper/core/writer.h"

typedef enum {
    ASLEEP,
    RECORDING,
    LEFT_OUT,
} wake_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_identity identity; /* under the lock */
static _Atomic wake_state state;

static void spread_identity(void)
{
    gw_life_set_identity(&identity);
    gw_notes_set_rank(identity.job.rank);
    gw_window_set_identity(&identity);
}

static wake_state start_recording(void)
{
    gw_life_begin();
    if (gw_identity_find(&identity) != GW_OK) {
        gw_log("nothing is recorded: %s", gw_error_message());
        return LEFT_OUT;
    }
    /* One that seems alone may yet hear another rank from MPI. */
    if (!identity.selected && !identity.job.alone)
        return LEFT_OUT;
    gw_record_thread();
    gw_identity_record(&identity);
    gw_identity_record_settings();
    if (!gw_writer_start(&identity, gw_life_exit_if_threads_ended)) {
        gw_log("rank %" PRId64 ": nothing is recorded: no thread could be started; raise the "
               "limits on memory and processes (ulimit -v, ulimit -u)",
               identity.job.rank);
        return LEFT_OUT;
    }
    spread_identity();
    gw_signals_watch();
    return RECORDING;
}

bool gw_recorder_wake(void)
{
    if (state == ASLEEP) {
        int saved = errno;
        pthread_mutex_lock(&lock);
        if (state == ASLEEP)
            state = start_recording();
        pthread_mutex_unlock(&lock);
        errno = saved;
    }
    return state == RECORDING;
}

void gw_recorder_set_rank(int rank, int size)
{
    int saved = errno;
    pthread_mutex_lock(&lock);
    gw_identity corrected = identity;
    if (state == RECORDING && (rank != identity.job.rank || size != identity.job.size) &&
        gw_identity_correct(&corrected, rank, size) == GW_OK) {
        identity = corrected;
        gw_identity_record(&identity);
        gw_writer_set_identity(&identity);
        spread_identity();
    }
    pthread_mutex_unlock(&lock);
    errno = saved;
}

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
    gw_texts_lock();
}

static void after_fork(void)
{
    gw_texts_unlock();
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    int saved = errno;
    after_fork();
    gw_buffers_forget();
    gw_sampler_forget();
    gw_parts_forget();
    gw_window_forget();
    gw_threads_forget();
    gw_life_forget();
    state = ASLEEP;
    errno = saved;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}
