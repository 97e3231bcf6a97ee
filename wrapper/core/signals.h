/* Brings the trace up to date before a signal ends the process. Our handler stands in only where
 * the action is the default, and the program is shown the default in its place. */
#ifndef GW_WRAPPER_CORE_SIGNALS_H
#define GW_WRAPPER_CORE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef void gw_signal_handler(int number, siginfo_t *info, void *context);

/* At the wake. */
void gw_signals_watch(void);

/* Handles one signal for a purpose of our own; false if the program does. Before the program sets
 * an action for it, `give_back` is called, perhaps in a signal handler. */
bool gw_signals_borrow(int number, gw_signal_handler *handler, void (*give_back)(void));

#endif
