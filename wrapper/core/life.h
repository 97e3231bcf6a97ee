/* The ends of a process's life, for the functions and handlers that see them come. All are safe in
 * a signal handler and in the child of a vfork, where they do nothing. */
#ifndef GW_WRAPPER_CORE_LIFE_H
#define GW_WRAPPER_CORE_LIFE_H

#include "wrapper/core/identity.h"
#include "wrapper/core/recorder.h"

/* For wake.c: the library has woken; it records as this process; it is in the child of a fork. */
void gw_life_begin(void);
void gw_life_set_identity(const gw_identity *identity);
void gw_life_forget(void);

/* Whether this very process records. */
bool gw_life_is_recording(void);

/* Takes back gw_recorder_end() when the process lives on after all. */
void gw_life_resume(void);

/* Closes the trace, prints nvprof's tables if they are wanted, and runs the automatic merge, if it
 * is this process's to run. */
void gw_life_exit(int64_t status);

/* The same, for a process that is about to send itself this signal. */
void gw_life_stop(int signal);

/* Whether the program is over, and gw_life_exit() is at work. */
bool gw_life_is_exiting(void);

/* A process whose main thread called pthread_exit() exits when its last thread ends, which ours
 * never do. So the writer calls this with each heartbeat. */
void gw_life_exit_if_threads_ended(void);

#endif
