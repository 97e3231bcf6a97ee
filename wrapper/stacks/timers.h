/* Snapshots of threads that compute. Nobody but a running thread can see its registers, so a timer
 * on its CPU time sends it a signal, and the handler copies them and the stack.
 *
 * Such a signal interrupts no call where the kernel raises it on the way back to the program
 * (POSIX_CPU_TIMERS_TASK_WORK), which is tried out first. It is SIGURG, which does nothing by
 * default, and only while the program neither handles nor blocks that. */
#ifndef GW_WRAPPER_STACKS_TIMERS_H
#define GW_WRAPPER_STACKS_TIMERS_H

#include <signal.h>
#include <time.h>

#include "base/units.h"
#include "wrapper/stacks/native.h"
#include "wrapper/stacks/python.h"

#define GW_SAMPLE_PERIOD (10 * GW_MILLISECOND)

enum {
    GW_TIMER_SIGNAL = SIGURG,
    GW_MAX_TIMERS = 80,
    GW_SNAPSHOT_WORDS = 16 << 10,
};

typedef struct {
    int64_t time;
    int64_t periods; /* more than one after a long system call */
    bool is_collecting;
    gw_thread_context context;
    gw_python_stack python;
    uintptr_t stack[GW_SNAPSHOT_WORDS];
} gw_snapshot;

/* If timers would not be safe here, it notes why, and none can be started. */
void gw_timers_prepare(void);

/* Gives the timers up for good if the program has taken the signal behind our back. */
void gw_timers_check(void);

/* Timers are numbered by their user. Starting one that runs only sets the thread's PyThreadState.
 * False if it does not run. */
bool gw_timer_start(size_t index, int64_t thread, uintptr_t python_thread);
void gw_timer_stop(size_t index);

/* The oldest snapshot, or NULL. It stays until it is dropped. */
const gw_snapshot *gw_timer_snapshot(size_t index);
void gw_timer_drop_snapshot(size_t index);

/* The clock of a thread's CPU time, as pthread_getcpuclockid() would give it. */
static inline clockid_t gw_cpu_clock_of(int64_t thread)
{
    return (clockid_t)(~(uint32_t)thread << 3 | 6);
}

#endif
