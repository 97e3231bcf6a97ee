/* What the kernel tells of one of the process's threads, in /proc. */
#ifndef GW_WRAPPER_STACKS_TASK_H
#define GW_WRAPPER_STACKS_TASK_H

#include "wrapper/core/descriptor.h"

/* Start one as {.id = ID}. */
typedef struct {
    int64_t id;
    gw_descriptor stat, schedstat, syscall;
} gw_task_files;

typedef struct {
    char name[16];
    char state;       /* R, S, D and so on */
    uint32_t blocked; /* bit N - 1 for signal N */
} gw_task_status;

typedef struct {
    int64_t number; /* negative in a page fault */
    uintptr_t first_argument, sp, pc;
} gw_task_call;

/* GW_NULL, or false, if the thread has ended. */
int64_t gw_task_cpu_time(const gw_task_files *task);
bool gw_task_read_status(gw_task_files *task, gw_task_status *status);

/* How long it has waited for a core so far; GW_NULL if the kernel does not say. */
int64_t gw_task_run_queue_time(gw_task_files *task);

/* The call in which it sleeps. False if it does not, or the kernel does not say. */
bool gw_task_read_call(gw_task_files *task, gw_task_call *call);
bool gw_task_calls_are_shown(void);

/* Whether a thread that sleeps in this call, which may be NULL, waits for a file. */
bool gw_task_is_in_io(const gw_task_status *status, const gw_task_call *call);

void gw_task_close(gw_task_files *task);

/* Calls back with the id of each thread of the process. */
void gw_task_each(void (*see)(int64_t id));

#endif
