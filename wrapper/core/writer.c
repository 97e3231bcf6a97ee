#include "wrapper/core/writer.h"

#include <pthread.h>
#include <string.h>

#include "wrapper/core/buffers.h"
#include "wrapper/core/family.h"
#include "wrapper/core/hang.h"
#include "wrapper/core/parts.h"
#include "wrapper/core/sampler.h"
#include "wrapper/core/threads.h"
#include "wrapper/core/trace.h"
#include "wrapper/core/watching.h"
#include "wrapper/core/window.h"

/* Threads that record never wake the writer, so it looks in long before they can fill the pool. */
#define IDLE_PAUSE (10 * GW_MILLISECOND)
#define WATCHING_PAUSE (50 * GW_MILLISECOND)
#define BUSY_PAUSE (2 * GW_MILLISECOND)
#define BUSY_BYTES_PER_MILLISECOND (200 << 10)
#define LONG_INIT (5 * GW_SECOND)
#define PARTS_PATIENCE (50 * GW_MILLISECOND)

static struct {
    gw_bell bell;
    pthread_mutex_t identity_lock;
    gw_identity next_identity;
    atomic_bool has_next_identity;
    _Atomic int64_t ending_time, ending_kind, ending_code;
    atomic_bool has_ending, parts_failed, closes;

    /* The thread's own. */
    gw_identity identity;
    void (*after_heartbeat)(void);
    int64_t heartbeat_time;
    gw_progress_row progress;
    bool watches_for_hang, has_open_call, has_joined;
} writer;

static void adopt_identity(void)
{
    if (!writer.has_next_identity || !atomic_exchange(&writer.has_next_identity, false))
        return;
    pthread_mutex_lock(&writer.identity_lock);
    const gw_job *now = &writer.identity.job, *next = &writer.next_identity.job;
    if (now->rank != next->rank || now->size != next->size)
        writer.has_joined = false;
    writer.identity = writer.next_identity;
    pthread_mutex_unlock(&writer.identity_lock);
    gw_trace_set_identity(&writer.identity);
}

static void take_packed(gw_packed_rows *packed)
{
    const gw_packed_operation *last = gw_trace_add_packed(packed);
    if (!last || !writer.watches_for_hang)
        return;
    gw_operation_row row;
    gw_unpack_operation(last, &row);
    gw_hang_see(GW_OPERATIONS, &row);
}

/* Between the windows of --watch, a call matters only if it may be a hang. */
static bool is_passing(const gw_open_call_row *call)
{
    return gw_window_is_far() && call->time - call->start < GW_HEARTBEAT_INTERVAL;
}

static void take_row(gw_kind kind, const void *row)
{
    /* The row may come from after MPI has changed the rank, and with it whether rows are kept. */
    adopt_identity();
    if (kind == GW_PACKED_ROWS) {
        take_packed(*(gw_packed_rows *const *)row);
        return;
    }
    if (writer.watches_for_hang)
        gw_hang_see(kind, row);
    writer.has_open_call |= kind == GW_OPEN_CALLS;
    if (kind != GW_OPEN_CALLS || !is_passing(row))
        gw_trace_add(kind, row);
}

/* A process that seems alone may be waiting in MPI_Init to learn better. */
static bool may_yet_change_rank(void)
{
    int64_t age = gw_now() - writer.identity.started;
    return writer.identity.job.alone &&
           age < (writer.has_open_call ? LONG_INIT : GW_HEARTBEAT_INTERVAL);
}

static void join_family(bool is_last_chance)
{
    if (writer.has_joined || !writer.identity.selected || gw_trace_size() == 0 ||
        (!is_last_chance && may_yet_change_rank()))
        return;
    writer.has_joined = true;
    gw_family_join(&writer.identity);
}

static void take_progress(int64_t time)
{
    gw_row_clear(GW_PROGRESS, &writer.progress);
    writer.progress.time = time;
    writer.progress.collectives = gw_window_collectives();
    gw_buffers_count(&writer.progress);
    take_row(GW_PROGRESS, &writer.progress);
}

static void take_heartbeat(void)
{
    gw_buffers_drain(take_row);
    gw_heartbeat_row heartbeat;
    gw_row_clear(GW_HEARTBEATS, &heartbeat);
    heartbeat.time = writer.heartbeat_time = gw_now();
    heartbeat.wall = gw_wall_clock();
    writer.has_open_call = false;
    gw_buffers_open_calls(heartbeat.time, take_row);
    if (gw_recorder_settings()->watch)
        take_progress(heartbeat.time);
    gw_sampler_read(&heartbeat);
    take_row(GW_HEARTBEATS, &heartbeat);
}

/* What comes after a short wait goes out with the next heartbeat. */
static void flush_parts(bool last)
{
    int64_t deadline = gw_now() + PARTS_PATIENCE;
    gw_flush flush = gw_parts_begin_flush(last);
    while (!gw_parts_wait(&flush, gw_now() + BUSY_PAUSE) && gw_now() < deadline)
        gw_buffers_drain(take_row);
    gw_buffers_drain(take_row);
}

static void beat(void)
{
    flush_parts(false);
    take_heartbeat();
    if (writer.watches_for_hang && writer.identity.selected &&
        gw_hang_check(&writer.identity, writer.heartbeat_time))
        flush_parts(true);
    gw_trace_flush(false);
    if (gw_recorder_settings()->watch && writer.identity.selected)
        gw_watching_see(&writer.identity, &writer.progress);
    join_family(false);
    writer.after_heartbeat();
}

static void take_ending(void)
{
    if (atomic_exchange(&writer.parts_failed, false))
        gw_record_note(GW_NOTE_LOSS, GW_NULL,
                       "the last GPU records are missing: CUPTI did not hand them over in time");
    if (writer.ending_kind != GW_NULL && writer.ending_kind != GW_ENDING_REPLACED)
        gw_window_explain_if_unused();
    gw_ending_row ending = {GW_NULL, GW_NULL, writer.ending_time, writer.ending_kind,
                            writer.ending_code};
    take_row(GW_PROCESS_ENDINGS, &ending);
}

/* False after the last request. */
static bool serve_request(void)
{
    bool closes = writer.closes, has_ending = atomic_exchange(&writer.has_ending, false);
    if (gw_now() - writer.heartbeat_time > IDLE_PAUSE)
        take_heartbeat();
    else
        gw_buffers_drain(take_row);
    if (has_ending)
        take_ending();
    if (closes && gw_recorder_settings()->watch)
        gw_watching_end(&writer.identity);
    if (closes)
        gw_trace_close();
    else
        gw_trace_flush(true);
    join_family(true);
    if (has_ending && writer.ending_kind == GW_ENDING_REPLACED)
        gw_family_remember_self();
    if (closes)
        gw_family_leave();
    return !closes;
}

/* The writers of a host wake at the same moments. Where every core has a rank, each writer stops
 * its rank and so all others, and this way those stops coincide. */
static int64_t end_of_pause(int64_t pause)
{
    return (gw_now() / pause + 1) * pause;
}

static void *write_until_closed(void *unused)
{
    (void)unused;
    int64_t next_beat = 0, wake = 0, pause = IDLE_PAUSE;
    for (bool is_open = true; is_open;) {
        uint32_t ticket;
        bool asked = gw_bell_listen(&writer.bell, gw_min(wake, next_beat), &ticket);
        adopt_identity();
        if (asked) {
            is_open = serve_request();
            gw_bell_answer(&writer.bell, ticket);
            /* The process is about to end, and must not do so in the middle of a block. */
            next_beat = gw_now() + GW_HEARTBEAT_INTERVAL;
            wake = gw_now() + GW_HEARTBEAT_INTERVAL / 5;
        } else if (gw_now() >= next_beat) {
            next_beat = gw_now() + GW_HEARTBEAT_INTERVAL;
            beat();
        } else {
            int64_t size = (int64_t)gw_buffers_drain(take_row);
            pause = size >= pause / GW_MILLISECOND * BUSY_BYTES_PER_MILLISECOND ? BUSY_PAUSE
                                                                                : IDLE_PAUSE;
            wake = end_of_pause(gw_window_is_far() ? WATCHING_PAUSE : pause);
            gw_sampler_look(gw_now());
        }
    }
    /* A signal or another thread's exit may still ask, and must not wait in vain. */
    for (uint32_t ticket; gw_bell_listen(&writer.bell, GW_NEVER, &ticket);)
        gw_bell_answer(&writer.bell, ticket);
    return NULL;
}

void gw_writer_set_identity(const gw_identity *identity)
{
    pthread_mutex_lock(&writer.identity_lock);
    writer.next_identity = *identity;
    writer.has_next_identity = true;
    pthread_mutex_unlock(&writer.identity_lock);
}

bool gw_writer_start(const gw_identity *identity, void (*after_heartbeat)(void))
{
    memset(&writer, 0, sizeof writer);
    pthread_mutex_init(&writer.identity_lock, NULL);
    writer.after_heartbeat = after_heartbeat;
    writer.watches_for_hang = gw_recorder_settings()->hang_timeout != GW_NULL;
    gw_writer_set_identity(identity);
    gw_hang_start();
    gw_watching_start();
    return gw_trace_start(take_row) && gw_thread_start("gpuwrap", write_until_closed, NULL);
}

bool gw_writer_sync(const gw_writer_ending *ending, int64_t deadline)
{
    if (ending) {
        writer.ending_time = gw_now();
        writer.ending_kind = ending->kind;
        writer.ending_code = ending->code;
        if (ending->parts_failed)
            writer.parts_failed = true;
        writer.has_ending = true;
        if (ending->closes)
            writer.closes = true;
    }
    return gw_bell_wait(&writer.bell, gw_bell_ring(&writer.bell), deadline);
}
