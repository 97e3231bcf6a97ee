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
#include "wrapper/core/parts.h"
#include "wrapper/core/sampler.h"
#include "wrapper/core/tables.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/writer.h"

/* What all steps of one ending may take together, and how much of that is kept for the disk. */
#define PATIENCE (1800 * GW_MILLISECOND)
#define KEPT_FOR_WRITING (600 * GW_MILLISECOND)

static struct {
    _Atomic int64_t pid, rank;
    _Atomic int64_t waited;
    _Atomic int64_t abort_code;
    atomic_bool has_woken, has_aborted, is_ending, is_exiting, has_told_of_stall, has_no_threads;
} life;

void gw_life_begin(void)
{
    life.has_woken = true;
}

void gw_life_set_identity(const gw_identity *identity)
{
    life.pid = identity->pid;
    life.rank = identity->job.rank;
}

void gw_life_forget(void)
{
    life = (__typeof__(life)){0};
}

bool gw_life_is_recording(void)
{
    return life.pid == getpid();
}

/* False if the writer did not answer in time. */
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
    bool at_disk = gw_buffers_reader_is_at_disk;
    if (!is_written && !atomic_exchange(&life.has_told_of_stall, true))
        gw_log("rank %" PRId64 ": %s, so the trace is cut short: at least %" PRId64
               " records were lost%s",
               (int64_t)life.rank,
               at_disk ? "the output folder does not respond"
                       : "the thread that writes did not finish in time, as on an overloaded host",
               gw_buffers_dropped() + gw_buffers_homeless() + gw_buffers_waiting(),
               at_disk ? "; choose a faster folder with -o" : "");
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
    if (!gw_family_leave() && !life.has_woken)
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

void gw_life_exit_if_threads_ended(void)
{
    /* Counted first, so that a thread of the program's never passes for one that we start. */
    int64_t ours = gw_threads_started();
    if (!life.has_no_threads && gw_sampler_threads_after_main() == ours && !life.is_exiting)
        life.has_no_threads = gw_thread_start("gpuwrap-exit", exit_for_program, NULL);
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
