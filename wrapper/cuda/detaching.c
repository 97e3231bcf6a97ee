#include "wrapper/cuda/detaching.h"

#include <pthread.h>
#include <unistd.h>

#include "base/units.h"
#include "wrapper/core/buffers.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/activity.h"
#include "wrapper/cuda/dependencies.h"
#include "wrapper/cuda/driver.h"
#include "wrapper/cuda/session.h"

#define SHORTEST_PAUSE GW_SECOND /* of --sample, for detaching to pay */
#define FIRST_CALM (500 * GW_MILLISECOND)
#define LONGEST_CALM (60 * GW_SECOND)
#define MAYBE_STUCK (10 * GW_SECOND)
#define LONG_REFUSAL (5 * LONGEST_CALM)

enum {
    OLDEST_CUPTI = 130000,      /* some releases of CUDA 12 crash on graphs after cuptiFinalize() */
    GRACE_MICROSECONDS = 10000, /* for callbacks and traced launches that had begun */
    POLLS = 100,                /* of a millisecond */
    /* Heartbeats with progress, which tell whether the pace can be seen without CUPTI. */
    ENOUGH_DIRECT_BEATS = 4,
    ENOUGH_INDIRECT_BEATS = 20,
};

static atomic_bool is_started, is_given_up, is_near, lingers, counts_indirect = true;
static _Atomic int64_t forbidden, calls_in_progress, indirect_calls;
static _Atomic int64_t not_before, moved_at, last_calls;
static _Atomic int64_t calm = FIRST_CALM; /* to wait after work on a graph */
static CUcontext _Atomic context;         /* of a call in this attachment */

/* Held while CUPTI is attached or detached. */
static pthread_mutex_t change_lock = PTHREAD_MUTEX_INITIALIZER;

/* Shared by the launches of graphs, and held alone after `change_lock`. */
static pthread_rwlock_t graph_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

/* Held while our event is used. Recording it would spoil a capture in its context. */
static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t open_captures;

/* The heartbeat's. */
static struct {
    int64_t direct_beats, indirect_beats;
    int64_t wanted_since; /* or 0 */
    int64_t busy_beats;   /* since then */
    CUevent event;        /* behind all work that had been issued; under `context_lock` */
} own;

void gw_detaching_stay(const char *because)
{
    if (is_started && !atomic_exchange(&is_given_up, true))
        gw_record_note(GW_NOTE_WARNING, GW_NULL,
                       "CUPTI stays attached between windows, which slows launches, because %s",
                       because);
}

void gw_detaching_start(void)
{
    const gw_settings *settings = gw_recorder_settings();
    if (!gw_settings_have_rare_windows(settings) || gw_settings_measure_gpus(settings) ||
        settings->every_call)
        return;
    uint32_t version = 0;
    moved_at = gw_now();
    is_started = true;
    if (gw_cupti.GetVersion(&version) != CUPTI_SUCCESS || version < OLDEST_CUPTI) {
        gw_detaching_stay("it is older than CUDA 13's");
        return;
    }
    counts_indirect = false;
}

bool gw_detaching_needs_direct_calls(void)
{
    return !counts_indirect;
}

/* True if it had been detached. */
static bool attach(int64_t until)
{
    pthread_mutex_lock(&change_lock);
    bool was_detached = gw_cuda_is_resting() && !gw_recorder_is_ending();
    if (is_near)
        gw_dependencies_forget();
    if (was_detached) {
        context = NULL;
        pthread_rwlock_wrlock(&graph_lock);
        gw_cuda_resume();
        pthread_rwlock_unlock(&graph_lock);
    }
    is_near = false;
    not_before = gw_max(not_before, gw_now() + until);
    pthread_mutex_unlock(&change_lock);
    return was_detached;
}

static bool has_moved(void)
{
    gw_progress_row progress = {0};
    gw_buffers_count(&progress);
    bool moved = atomic_exchange(&last_calls, progress.calls) != progress.calls;
    moved_at = moved ? gw_now() : moved_at;
    return moved;
}

bool gw_detaching_prepare_window(void)
{
    if (!is_started)
        return true;
    if (gw_cuda_is_resting() && !has_moved() && gw_now() - moved_at > MAYBE_STUCK)
        return false;
    attach(GW_HEARTBEAT_INTERVAL);
    return true;
}

void gw_detaching_give_up(const char *because)
{
    if (!is_started || (is_given_up && !is_near))
        return;
    gw_detaching_stay(because);
    attach(0);
}

/* Each time costs the program, so one that often makes graphs ends up staying attached. */
void gw_detaching_forbid(void)
{
    forbidden++;
    if (attach(0))
        calm = gw_min(2 * calm, LONGEST_CALM);
}

void gw_detaching_allow(void)
{
    not_before = gw_now() + calm;
    forbidden--;
}

static void linger(bool wanted)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    gw_cuda_hold();
    if (gw_cuda_owns_activity())
        gw_activity_linger(wanted);
    lingers = wanted;
    gw_cuda_release();
    pthread_mutex_unlock(&lock);
}

void gw_detaching_enter_graph(void)
{
    pthread_rwlock_rdlock(&graph_lock);
    if (!lingers && !is_given_up && gw_cuda_is_attached())
        linger(true);
}

void gw_detaching_leave_graph(void)
{
    pthread_rwlock_unlock(&graph_lock);
}

bool gw_detaching_enter_call(CUcontext used)
{
    if (!is_started)
        return true;
    calls_in_progress++;
    if (is_near) {
        calls_in_progress--;
        return false;
    }
    CUcontext known = used && used != context ? atomic_exchange(&context, used) : NULL;
    if (known && known != used)
        gw_detaching_stay(GW_STAYS_FOR_SEVERAL_GPUS);
    return true;
}

void gw_detaching_leave_call(void)
{
    if (is_started)
        calls_in_progress--;
}

/* Our event goes with it. */
void gw_detaching_lose_context(void)
{
    pthread_mutex_lock(&context_lock);
    context = NULL;
    own.event = NULL;
    pthread_mutex_unlock(&context_lock);
}

void gw_detaching_see_capture(void)
{
    if (is_near)
        gw_detaching_give_up(GW_STAYS_FOR_UNSEEN_GRAPHS);
}

void gw_detaching_count_captures(int change)
{
    pthread_mutex_lock(&context_lock);
    open_captures = gw_max(0, open_captures + change);
    not_before = gw_now() + calm;
    pthread_mutex_unlock(&context_lock);
}

bool gw_detaching_counts_indirect_call(void)
{
    if (!counts_indirect)
        indirect_calls++;
    return counts_indirect;
}

bool gw_detaching_is_near(void)
{
    return is_near;
}

/* The pace must rest on the same calls throughout, so this is settled once. */
static bool sees_pace_directly(bool has_progress)
{
    bool has_indirect_calls = atomic_exchange(&indirect_calls, 0) > 0;
    if (counts_indirect || own.direct_beats >= ENOUGH_DIRECT_BEATS)
        return !counts_indirect;
    own.direct_beats += has_progress;
    own.indirect_beats += has_indirect_calls && !has_progress;
    if (own.indirect_beats >= ENOUGH_INDIRECT_BEATS) {
        counts_indirect = true;
        gw_detaching_stay("nothing else sees the program's calls, as with a static CUDA runtime");
    }
    return false;
}

static bool may_detach(void)
{
    return !is_given_up && forbidden == 0 && open_captures == 0 && context &&
           gw_now() >= not_before && !gw_recorder_is_on() && !gw_recorder_is_ending() &&
           gw_cuda_is_attached() && !gw_cuda_must_stay_away();
}

static void drop_event(void)
{
    pthread_mutex_lock(&context_lock);
    if (own.event)
        (void)GW_DRIVER(cuEventDestroy_v2, own.event);
    own.event = NULL;
    pthread_mutex_unlock(&context_lock);
}

/* The headers before CUDA 12.5 do not have the function. */
static bool record_event(CUcontext in)
{
    CUresult (*record)(CUcontext, CUevent) =
        (__typeof__(record))gw_loaded_symbol("libcuda.so", "cuCtxRecordEvent");
    (void)GW_DRIVER(cuThreadExchangeStreamCaptureMode,
                    &(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
    return record && in && open_captures == 0 && GW_DRIVER(cuCtxSetCurrent, in) == CUDA_SUCCESS &&
           GW_DRIVER(cuEventCreate, &own.event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS &&
           record(in, own.event) == CUDA_SUCCESS;
}

/* All that had been issued when this was first asked. So no kernel is there to stay. */
static bool has_work_finished(void)
{
    pthread_mutex_lock(&context_lock);
    bool is_recorded = own.event || record_event(context);
    bool has_finished = is_recorded && GW_DRIVER(cuEventQuery, own.event) == CUDA_SUCCESS;
    pthread_mutex_unlock(&context_lock);
    if (!is_recorded || has_finished)
        drop_event();
    return has_finished;
}

static bool have_calls_returned(void)
{
    return calls_in_progress == 0;
}

static bool comes_true(bool (*holds)(void))
{
    for (int i = 0; i < POLLS && may_detach(); i++, usleep(1000))
        if (holds())
            return true;
    return false;
}

static void detach(void)
{
    pthread_rwlock_wrlock(&graph_lock);
    if (lingers) {
        linger(false);
        usleep(GRACE_MICROSECONDS);
        while (!has_work_finished() && own.event && !gw_recorder_is_ending())
            usleep(200);
    }
    gw_cuda_rest();
    pthread_rwlock_unlock(&graph_lock);
}

/* Each stage may take more than one heartbeat. */
static void go_on_detaching(void)
{
    if (!is_near) {
        if (!comes_true(has_work_finished))
            return;
        pthread_mutex_lock(&change_lock);
        is_near = may_detach();
        pthread_mutex_unlock(&change_lock);
        usleep(GRACE_MICROSECONDS);
    }
    if (!comes_true(have_calls_returned))
        return;
    pthread_mutex_lock(&change_lock);
    if (is_near && may_detach())
        detach();
    pthread_mutex_unlock(&change_lock);
}

void gw_detaching_consider(void)
{
    if (is_given_up && lingers)
        linger(false);
    if (!is_started || counts_indirect)
        return;
    bool has_progress = has_moved();
    bool is_wanted = sees_pace_directly(has_progress) && !gw_recorder_is_on();
    if (is_given_up)
        attach(0);
    if (!is_wanted || is_given_up || !gw_cuda_is_attached()) {
        own.wanted_since = own.busy_beats = 0;
        drop_event();
        return;
    }
    own.wanted_since = own.wanted_since ? own.wanted_since : gw_now();
    int64_t waited = gw_now() - own.wanted_since;
    if (may_detach() && (gw_recorder_settings()->watch || lingers || waited >= SHORTEST_PAUSE))
        go_on_detaching();
    else
        drop_event();
    own.busy_beats += has_progress;
    if (own.busy_beats > LONG_REFUSAL / GW_HEARTBEAT_INTERVAL && gw_cuda_is_attached())
        gw_detaching_stay("a kernel runs without end, or the program keeps making graphs");
}
