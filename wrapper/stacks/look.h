/* One look at a thread: what it is doing and where, and what its timer has caught since the last.
 */
#ifndef GW_WRAPPER_STACKS_LOOK_H
#define GW_WRAPPER_STACKS_LOOK_H

#include "wrapper/stacks/task.h"
#include "wrapper/stacks/timeline.h"

typedef struct {
    gw_task_files task;
    size_t timer;
    uintptr_t python_thread; /* its PyThreadState, or 0 */
    gw_task_status status;
    gw_thread_sample last;

    /* For look.c. */
    bool is_settled; /* `last` holds for as long as its CPU time stays the same */
    int64_t first_look, looked, cpu, run_queue;
    int64_t owed_ready; /* time without a core that no sample stands for yet */
} gw_thread_view;

/* Called with each new `last`. */
typedef void gw_sample_sink(gw_thread_view *thread);

/* False if the thread has ended, or is one of ours. */
bool gw_look_at(gw_thread_view *thread, gw_sample_sink *sink);

/* Before a time without looks. */
void gw_look_away(gw_thread_view *thread);

/* How long it should be, on average, until the next looks. */
int64_t gw_look_period(void);

#endif
