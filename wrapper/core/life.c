/* Waking, forking and ending. */
#include "wrapper/core/life.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "wrapper/core/auto_merge.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/family.h"
#include "wrapper/core/notes.h"
#include "wrapper/core/parts.h"
#include "wrapper/core/sampler.h"
#include "wrapper/core/signals.h"
#include "wrapper/core/tables.h"
#include "wrapper/core/texts.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/window.h"
#include "wrapper/core/writer.h"

/* What all steps of one ending may take together, and how much of that is kept for the disk. */
#define PATIENCE (1800 * GW_MILLISECOND)
#define KEPT_FOR_WRITING (600 * GW_MILLISECOND)

typedef enum {
    ASLEEP,
    RECORDING,
    LEFT_OUT,
} life_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gw_identity identity; /* under the lock */

static struct {
    _Atomic life_state state;
    _Atomic int64_t pid, rank;
    _Atomic int64_t waited;
    _Atomic int64_t abort_code;
    atomic_bool has_aborted, is_ending, is_exiting, has_told_of_stall, is_deserted;
} life;

static pthread_once_t settings_once = PTHREAD_ONCE_INIT;
static gw_settings settings;
static atomic_bool has_settings;

static void read_settings(void)
{
    int saved = errno;
    if (gw_settings_read(&settings) != GW_OK)
        gw_log("%s; going on without it", gw_error_message());
    has_settings = true;
    errno = saved;
}

const gw_settings *gw_recorder_settings(void)
{
    if (!has_settings)
        pthread_once(&settings_once, read_settings);
    return &settings;
}

static void spread_identity(void)
{
    life.rank = identity.job.rank;
    gw_notes_set_rank(identity.job.rank);
    gw_window_set_identity(&identity);
}

static life_state start_recording(void)
{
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
    if (!gw_writer_start(&identity)) {
        gw_log("rank %" PRId64 ": nothing is recorded: no thread could be started; raise the "
               "limits on memory and processes (ulimit -v, ulimit -u)",
               identity.job.rank);
        return LEFT_OUT;
    }
    life.pid = identity.pid;
    spread_identity();
    gw_signals_watch();
    return RECORDING;
}

bool gw_recorder_wake(void)
{
    if (life.state == ASLEEP) {
        int saved = errno;
        pthread_mutex_lock(&lock);
        if (life.state == ASLEEP)
            life.state = start_recording();
        pthread_mutex_unlock(&lock);
        errno = saved;
    }
    return life.state == RECORDING;
}

void gw_recorder_set_rank(int rank, int size)
{
    int saved = errno;
    pthread_mutex_lock(&lock);
    gw_identity corrected = identity;
    if (life.state == RECORDING && (rank != identity.job.rank || size != identity.job.size) &&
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
    life = (__typeof__(life)){.state = ASLEEP};
    errno = saved;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

bool gw_life_is_recording(void)
{
    return life.pid == getpid();
}

/* False if the disk did not answer in time. */
static bool end_trace(gw_writer_ending ending)
{
    bool is_exit = ending.kind == GW_ENDING_EXIT;
    if (life.has_aborted) {
        ending.kind = GW_ENDING_MPI_ABORT;
        ending.code = life.abort_code;
    }
    life.is_ending = ending.kind != GW_ENDING_REPLACED; /* an exec may fail */
    int64_t began = gw_now(), deadline = began + PATIENCE - life.waited;
    /* A SIGKILL may be close behind, so the host's records do not wait for the parts. */
    gw_writer_sync(NULL, began);
    gw_flush flush = gw_parts_begin_flush(true);
    ending.parts_failed = !gw_parts_wait(&flush, deadline - KEPT_FOR_WRITING);
    if (is_exit)
        gw_parts_retire();
    bool is_written = gw_writer_sync(&ending, deadline);
    life.waited += gw_now() - began;
    if (!is_written && !atomic_exchange(&life.has_told_of_stall, true))
        gw_log("rank %" PRId64 ": the output folder does not respond, so the trace is cut short: "
               "at least %" PRId64 " records were lost; choose a faster folder with -o",
               (int64_t)life.rank, gw_buffers_dropped() + gw_buffers_waiting());
    return is_written;
}

bool gw_recorder_is_ending(void)
{
    return life.is_ending;
}

void gw_recorder_end(gw_ending_kind how, int code)
{
    if (!gw_life_is_recording())
        return;
    int saved = errno;
    if (how == GW_ENDING_MPI_ABORT) {
        life.abort_code = code;
        life.has_aborted = true;
    }
    gw_writer_ending ending = {.kind = how, .code = how == GW_ENDING_EXIT ? code & 0xff : code};
    if (how == GW_ENDING_REPLACED)
        ending.code = GW_NULL;
    end_trace(ending);
    errno = saved;
}

void gw_life_resume(void)
{
    if (!gw_life_is_recording())
        return;
    int saved = errno;
    life.is_ending = false;
    gw_writer_sync(&(gw_writer_ending){.kind = GW_NULL, .code = GW_NULL}, 0);
    /* Unless the disk is stalled: a search of the PATH would wait anew at each step. */
    if (!life.has_told_of_stall)
        life.waited = 0;
    errno = saved;
}

static void *leave_for_family(void *bell)
{
    uint32_t ticket;
    gw_bell_listen(bell, GW_NEVER, &ticket);
    if (!gw_family_leave() && life.state == ASLEEP)
        gw_family_say_why_idle();
    gw_bell_answer(bell, ticket);
    return NULL;
}

/* On a thread, as the disk may be stalled. */
static bool end_idle_root(void)
{
    static gw_bell bell;
    return gw_thread_start("gpuwrap", leave_for_family, &bell) &&
           gw_bell_wait(&bell, gw_bell_ring(&bell), gw_now() + PATIENCE);
}

static void show_results(void)
{
    gw_tables_print();
    gw_auto_merge_run();
}

void gw_life_exit(int64_t status)
{
    bool is_done = false;
    if (gw_life_is_recording())
        life.is_exiting = true;
    if (gw_life_is_recording())
        is_done =
            end_trace((gw_writer_ending){.kind = GW_ENDING_EXIT, .code = status, .closes = true});
    else if (gw_family_is_root() && !atomic_exchange(&life.is_exiting, true))
        is_done = end_idle_root();
    if (is_done && !life.has_aborted)
        show_results();
}

/* Alone, the program would be gone by now, so no pending signal may reach it. Only those by which
 * people end a process are let in, in case an exit handler hangs. */
static void *exit_for_program(void *unused)
{
    (void)unused;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    while (sigtimedwait(&stops, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    exit(0);
}

void gw_life_exit_if_deserted(void)
{
    /* Counted first, so that a thread of the program's never passes for one that we start. */
    int64_t ours = gw_threads_started();
    if (!life.is_deserted && gw_sampler_threads_after_main() == ours && !life.is_exiting)
        life.is_deserted = gw_thread_start("gpuwrap-exit", exit_for_program, NULL);
}

bool gw_life_is_exiting(void)
{
    return life.is_exiting;
}

void gw_life_stop(int signal)
{
    if (gw_life_is_recording() &&
        end_trace((gw_writer_ending){.kind = GW_ENDING_SIGNAL, .code = signal, .closes = true}))
        show_results();
}
