/* Decides whether recording is on, behind gw_recorder_is_on() and gw_window_on_*(). It is on while
 * the trigger that the user chose, if any, is on, after --delay and within --duration. */
#ifndef GW_WRAPPER_CORE_WINDOW_H
#define GW_WRAPPER_CORE_WINDOW_H

#include "wrapper/core/identity.h"

/* At the wake, and again whenever the identity changes. */
void gw_window_set_identity(const gw_identity *identity);

/* For --signal. Safe in a signal handler, also before the wake. */
void gw_window_on_signal(void);

void gw_window_close_for_good(void);

/* Warns if recording never came on. */
void gw_window_explain_if_unused(void);

/* In the child of a fork. */
void gw_window_forget(void);

#endif
