/* The library's own threads, and waiting for them with a deadline. Deadlines are gw_now() times. */
#ifndef GW_WRAPPER_CORE_THREADS_H
#define GW_WRAPPER_CORE_THREADS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/units.h"

#define GW_NEVER INT64_MAX

/* Starts a detached thread with all signals blocked. It may end only once the process is exiting.
 */
bool gw_thread_start(const char *name, void *(*run)(void *), void *argument);

/* How many were started in this process. */
int64_t gw_threads_started(void);

/* In the child of a fork. */
void gw_threads_forget(void);

int64_t gw_thread_id(void);

/* Asks one serving thread for a round of work. Requests that arrive together share a round. Start
 * one as {0}. All its functions are safe in a signal handler. */
typedef struct {
    _Atomic uint32_t asked, served;
} gw_bell;

/* Returns a ticket for gw_bell_wait(). */
uint32_t gw_bell_ring(gw_bell *bell);

/* Whether a round that began after the ticket was drawn has ended by the deadline. */
bool gw_bell_wait(gw_bell *bell, uint32_t ticket, int64_t deadline);

/* For the serving thread: false at the deadline, or else sets the ticket to answer. */
bool gw_bell_listen(gw_bell *bell, int64_t deadline, uint32_t *ticket);
void gw_bell_answer(gw_bell *bell, uint32_t ticket);

#endif
