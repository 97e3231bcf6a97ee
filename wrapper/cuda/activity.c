/* CUPTI keeps a buffer while a record in it, or in an older one, is unfinished. But each flush
 * completes the records of every buffer in place, up to its first unfinished one, and the buffers
 * are ours. So those records are read from the buffers that are still lent, which leaves a stuck
 * kernel's own record alone. */
#include "wrapper/cuda/activity.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "wrapper/core/recorder.h"
#include "wrapper/cuda/gpu_rows.h"
#include "wrapper/cuda/graph_records.h"
#include "wrapper/cuda/graph_sampling.h"
#include "wrapper/metrics/migrations.h"

enum {
    /* 75 kernels or 186 memsets. Each unfinished record hides the rest of its buffer. */
    BUFFER_BYTES = 16 * 1024,
    /* Left to itself, CUPTI wakes its worker for each full buffer, which slows the launches. The
     * worker must still run, to empty the buffers while no heartbeat comes. */
    WORKER_PERIOD_MS = 100,
    /* See is_held_back_for_good(). */
    MOST_LENT = 20 * 1024 * 1024 / BUFFER_BYTES,
    DEEPEST_QUEUE = 8192,
    WANTED_CALLS = 1 << 18, /* the latest are known; a record comes long before so many more */
};

/* The headers of CUDA 12.0 to 12.2 have no name for it. */
#define PER_THREAD_BUFFERS ((CUpti_ActivityAttribute)9)

typedef struct buffer {
    TAILQ_ENTRY(buffer) link;
    int64_t launches_before;
    CUpti_Activity *taken; /* the last record that has been written */
    _Alignas(8) uint8_t records[BUFFER_BYTES];
} buffer;

/* Launching threads take only this lock, so they never wait for rows to be written. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, buffer) lent = TAILQ_HEAD_INITIALIZER(lent);
static size_t lent_count;

/* Guards `taken`, the life of each buffer, and the tally. Never held while CUPTI flushes. */
static pthread_mutex_t read_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    int64_t zero, wrong;      /* since the last note */
    int64_t launched_kernels; /* accounted for: received, or reported lost */
} tally;

static _Atomic uint64_t period; /* odd while tracing is on */
static _Atomic int64_t expected_kernels, graph_launches, launches_heard;

static pthread_mutex_t switch_lock = PTHREAD_MUTEX_INITIALIZER;
static bool are_kinds_on, is_lingering;
static atomic_bool has_lingered; /* since CUPTI was attached */
static _Atomic uint32_t wanted[WANTED_CALLS];

void gw_activity_want(uint32_t correlation)
{
    atomic_fetch_add_explicit(&launches_heard, 1, memory_order_relaxed);
    if (gw_settings_have_rare_windows(gw_recorder_settings()))
        atomic_store_explicit(&wanted[correlation % WANTED_CALLS],
                              (uint32_t)gw_cupti_correlation(correlation), memory_order_relaxed);
}

static bool is_wanted(const CUpti_Activity *record)
{
    gw_gpu_event event;
    return !has_lingered || !gw_gpu_record_event(record, &event) ||
           wanted[event.correlation % WANTED_CALLS] ==
               (uint32_t)gw_cupti_correlation(event.correlation);
}

static void lend(uint8_t **records, size_t *size, size_t *most_records)
{
    buffer *fresh = calloc(1, sizeof *fresh);
    *records = fresh ? fresh->records : NULL; /* without one, CUPTI drops and counts */
    *size = fresh ? BUFFER_BYTES : 0;
    *most_records = 0;
    if (!fresh)
        return;
    fresh->launches_before = expected_kernels + graph_launches;
    pthread_mutex_lock(&list_lock);
    TAILQ_INSERT_TAIL(&lent, fresh, link);
    lent_count++;
    pthread_mutex_unlock(&list_lock);
}

static bool is_spent(const CUpti_Activity *record)
{
    gw_gpu_event event;
    return gw_gpu_record_event(record, &event) && event.graph_node &&
           gw_graph_records_take_spent(&event);
}

static void write_record(const CUpti_Activity *record)
{
    gw_gpu_event event;
    gw_gpu_row row;
    if (record->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        gw_migration_write(record);
    if (!gw_gpu_record_event(record, &event))
        return;
    if (record->kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE) {
        gw_graph_records_write_whole(&event);
    } else if (gw_gpu_row_describe(record, &event, &row)) {
        gw_gpu_row_write(&row);
        if (event.graph_node)
            gw_graph_records_see_node(event.graph, &row);
    }
}

/* In a buffer that is not `returned`, a record without sound stamps may yet get them. */
static void take_records(buffer *from, size_t size, bool returned)
{
    int64_t now = gw_now();
    CUpti_Activity *record = from->taken;
    while (gw_cupti.ActivityGetNextRecord(from->records, size, &record) == CUPTI_SUCCESS) {
        gw_stamps stamps = gw_gpu_record_stamps(record, now);
        /* CUPTI's worker may be completing this buffer, and Arm could read the rest of the record
         * before its stamps. */
        atomic_thread_fence(memory_order_acquire);
        if (stamps != GW_STAMPS_SOUND && !returned)
            return;
        from->taken = record;
        if (!is_wanted(record) || (stamps != GW_STAMPS_ZERO && is_spent(record)))
            continue;
        if (stamps == GW_STAMPS_SOUND)
            write_record(record);
        tally.zero += stamps == GW_STAMPS_ZERO;
        tally.wrong += stamps == GW_STAMPS_WRONG;
        tally.launched_kernels += gw_gpu_record_is_launched_kernel(record);
    }
}

static void take_back(CUcontext context, uint32_t stream, uint8_t *records, size_t size,
                      size_t filled)
{
    (void)context, (void)stream, (void)size;
    if (!records)
        return;
    buffer *returned = (buffer *)(records - offsetof(buffer, records));
    pthread_mutex_lock(&read_lock);
    take_records(returned, filled, true);
    pthread_mutex_lock(&list_lock);
    TAILQ_REMOVE(&lent, returned, link);
    lent_count--;
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_unlock(&read_lock);
    free(returned);
}

static buffer *lent_after(buffer *previous)
{
    pthread_mutex_lock(&list_lock);
    buffer *next = previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&lent);
    pthread_mutex_unlock(&list_lock);
    return next;
}

static void note_loss(int64_t *count, const char *text)
{
    if (*count > 0)
        gw_record_note(GW_NOTE_LOSS, *count, "%s", text);
    *count = 0;
}

static int64_t count_dropped(void)
{
    size_t dropped = 0;
    if (gw_cupti.ActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS)
        return (int64_t)dropped;
    GW_RECORD_NOTE_ONCE(GW_NOTE_LOSS, "CUPTI cannot say whether it dropped GPU records");
    return 0;
}

/* Returns how many of the kernels launched before the call are not accounted for. */
static int64_t flush_once(bool forced)
{
    int64_t expected = expected_kernels;
    gw_cupti.ActivityFlushAll(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    int64_t dropped = count_dropped();

    pthread_mutex_lock(&read_lock);
    for (buffer *held = lent_after(NULL); held; held = lent_after(held))
        take_records(held, BUFFER_BYTES, false);
    gw_graph_records_tidy();
    tally.launched_kernels += dropped;
    int64_t missing = gw_max(expected - tally.launched_kernels, 0);
    if (forced)
        tally.launched_kernels += missing;
    note_loss(&dropped, "CUPTI dropped GPU records for lack of memory");
    note_loss(&tally.wrong, "GPU records were left out because CUPTI gave them impossible times");
    note_loss(&tally.zero, forced ? "kernels or copies have no record because they had not "
                                    "finished when the trace had to be brought up to date"
                                  : "GPU records were left out because CUPTI gave them no times");
    pthread_mutex_unlock(&read_lock);
    return missing;
}

/* Whether buffers pile up behind a kernel that others run beside, such as a persistent one. Work
 * that merely queues behind a stuck kernel soon blocks the launches. */
static bool is_held_back_for_good(int64_t launches)
{
    pthread_mutex_lock(&list_lock);
    bool piling =
        lent_count > MOST_LENT && launches - TAILQ_FIRST(&lent)->launches_before > DEEPEST_QUEUE;
    pthread_mutex_unlock(&list_lock);
    return piling;
}

void gw_activity_flush(bool give_up)
{
    int64_t launches = expected_kernels + graph_launches;
    flush_once(false);
    if (!give_up && !is_held_back_for_good(launches))
        return;
    int64_t missing = flush_once(true);
    note_loss(&missing, "kernels were launched of which CUPTI gave no record; another profiler in "
                        "the program may have taken them");
}

static CUptiResult switch_kinds(bool on)
{
    /* Not CUPTI_ACTIVITY_KIND_KERNEL, which runs kernels one at a time and can deadlock NCCL. */
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    size_t count = gw_recorder_traces(GW_TRACE_CUDA) ? GW_COUNT_OF(kinds) : 1;
    CUptiResult result = CUPTI_SUCCESS;
    if (!on)
        gw_graph_sampling_pause();
    for (size_t i = 0; i < count && result == CUPTI_SUCCESS && on != are_kinds_on; i++)
        result = on ? gw_cupti.ActivityEnable(kinds[i]) : gw_cupti.ActivityDisable(kinds[i]);
    are_kinds_on = on;
    return result;
}

static CUptiResult switch_tracing(bool on)
{
    pthread_mutex_lock(&switch_lock);
    bool changes = on != (period % 2 == 1);
    period += changes && !on;
    CUptiResult result = switch_kinds(on || is_lingering);
    period += changes && on;
    pthread_mutex_unlock(&switch_lock);
    return result;
}

void gw_activity_switch(bool on)
{
    CUptiResult result = switch_tracing(on);
    if (result != CUPTI_SUCCESS && on)
        gw_record_note(GW_NOTE_LOSS, GW_NULL, "CUPTI did not resume tracing: %s",
                       gw_cupti_result_name(result));
}

void gw_activity_linger(bool lingers)
{
    pthread_mutex_lock(&switch_lock);
    is_lingering = lingers;
    has_lingered = has_lingered || lingers;
    (void)switch_kinds(lingers || period % 2 == 1);
    pthread_mutex_unlock(&switch_lock);
}

CUptiResult gw_activity_prepare(void)
{
    has_lingered = false;
    /* With buffers for each thread, an unfinished record hides all of that thread's later ones. A
     * CUPTI that refuses this is too old to have them. */
    gw_cupti.ActivitySetAttribute(PER_THREAD_BUFFERS, &(size_t){1}, &(uint8_t){false});
    gw_cupti.ActivityFlushPeriod(WORKER_PERIOD_MS);
    return gw_cupti.ActivityRegisterCallbacks(lend, take_back);
}

gw_status gw_activity_start(void)
{
    CUptiResult result = gw_activity_prepare();
    if (result == CUPTI_SUCCESS)
        result = switch_tracing(true);
    if (result != CUPTI_SUCCESS)
        return gw_fail("CUPTI does not trace here (%s); run `gpuwrap --check`",
                       gw_cupti_result_name(result));
    return GW_OK;
}

void gw_activity_stop(void)
{
    gw_activity_linger(false);
    gw_activity_switch(false);
    gw_activity_flush(true);
    gw_cupti.ActivityFlushPeriod(0);
}

int64_t gw_activity_launches(void)
{
    return launches_heard;
}

uint64_t gw_activity_period(void)
{
    return period;
}

void gw_activity_expect_kernel(uint64_t entered_in)
{
    if (entered_in % 2 == 1 && entered_in == period)
        atomic_fetch_add_explicit(&expected_kernels, 1, memory_order_relaxed);
}

void gw_activity_expect_graph(void)
{
    atomic_fetch_add_explicit(&graph_launches, 1, memory_order_relaxed);
}
