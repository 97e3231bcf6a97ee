/* What the CUDA, NCCL and MPI parts of the wrapper use to record. Nothing here exits, aborts or
 * changes errno. Functions marked "hot" take no lock, allocate nothing and make no system call,
 * except on a thread's first use, and to offer their core to a writer that is far behind. */
#ifndef GW_WRAPPER_CORE_RECORDER_H
#define GW_WRAPPER_CORE_RECORDER_H

#include <stdatomic.h>
#include <time.h>

#include "format/schema.h"
#include "wrapper/core/lane.h" /* gw_record_begin(), gw_call_enter() and their kin */
#include "wrapper/core/settings.h"

/* Marks a symbol that the library exports. */
#define GW_EXPORT __attribute__((visibility("default")))

/* The clock of every stamp in a trace. Hot. */
static inline int64_t gw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Wakes the library at the first use of CUDA, NCCL or MPI; later calls are hot. False if this
 * process is not to be recorded, and the caller then only passes calls through. A forked child is
 * asleep again: it keeps the numbers of texts, but no parts. */
bool gw_recorder_wake(void);

/* Whether a window of recording is open. Ordinals are counted either way. Hot. */
bool gw_recorder_is_on(void);

/* Whether it would be noticed if work went on: in a window, or anywhere under --watch. */
static inline bool gw_recorder_sees_work(void)
{
    return gw_recorder_is_on() || gw_recorder_settings()->watch;
}

/* MPI's word on the rank, which replaces the environment's. */
void gw_recorder_set_rank(int rank, int size);

/* Starts the clock of --timeout, also in a process that is not recorded. */
void gw_timeout_start(void);

/* The number of a text for a text column; GW_NULL for NULL. Takes a lock, so keep the result. */
int64_t gw_record_text(const char *text);

/* The calling thread's id, for `thread` columns. Heartbeats count the CPU time of the threads that
 * have asked for it. Hot. */
int64_t gw_record_thread(void);

/* For a thread of our own that makes rows faster than they can be written. It gives up on a writer
 * that is stalled. */
void gw_record_await_room(void);

void gw_record_setting(const char *name, const char *value);

/* Marks the trace, and prints a warning or loss the first time that its text comes up. Wherever
 * records that were asked for may be missing, the kind is a loss. */
void gw_record_note(gw_note_kind kind, int64_t count, const char *format, ...) GW_PRINTF(3, 4);

/* A note without a count, made only the first time that this place in the code is reached. */
#define GW_RECORD_NOTE_ONCE(kind, ...)                  \
    do {                                                \
        static atomic_bool noted;                       \
        if (!noted && !atomic_exchange(&noted, true))   \
            gw_record_note(kind, GW_NULL, __VA_ARGS__); \
    } while (0)

/* Things that open and close windows. Call before recording the event itself. Hot while no window
 * changes. */
void gw_window_on_collective(int64_t members, int64_t ordinal);
void gw_window_on_profiler_call(bool start);
void gw_window_on_range(const char *name, bool begin);

/* The GPU's work is missing from now on, so that the report must not judge that time. */
void gw_window_lose_gpu(void);

/* Whether a part's flush is to write rows of /issued: under --watch, once for each standstill and
 * with `last`. The part keeps `told`, which starts as 0. */
bool gw_recorder_wants_issued(int64_t *told, bool last);

/* A part that holds records of its own. Any member may be NULL. */
typedef struct {
    /* Hands finished records over: at each heartbeat, and with `last` when the process ends or is
     * stuck, when unfinished work must not hold them back. It runs on a thread of its own, may
     * block, and is not called again after gw_recorder_end(GW_ENDING_EXIT). */
    void (*flush)(bool last);
    /* Runs on the thread that switches the window. */
    void (*window_changed)(bool on);
    /* Likewise, before a window opens. It may block, or put the window off by returning false. */
    bool (*prepare_window)(void);
} gw_recorder_part;

/* After the library has woken. */
void gw_recorder_add_part(const gw_recorder_part *part);

/* Whether the process is ending, so that a flush is truly its last. */
bool gw_recorder_is_ending(void);

/* Brings the trace up to date, within two seconds, before a call that will not return. Safe in a
 * signal handler. */
void gw_recorder_end(gw_ending_kind how, int code);

#endif
