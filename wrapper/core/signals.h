/* Brings the trace up to date before a signal ends the process. Our handler stands in only where
 * the action is the default, and the program is shown the default in its place. */
#ifndef GW_WRAPPER_CORE_SIGNALS_H
#define GW_WRAPPER_CORE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef void gw_signal_handler(int number, siginfo_t *info, void *context);

/* At the wake. */
void gw_signals_watch(void);

/* Handles one signal for a purpose of our own; false if the program does. `on_use` must keep ours
 * from the calling thread. It is called, perhaps in a signal handler, before the program looks for
 * that signal, and `for_good` before it sets an action or opens a signalfd for it. */
bool gw_signals_borrow(int number, gw_signal_handler *handler, void (*on_use)(bool for_good));

/* Before the program takes or looks for a signal of this set. */
void gw_signals_withdraw(const sigset_t *set, bool for_good);

#endif
