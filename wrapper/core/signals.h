/* Brings the trace up to date before a signal ends the process. Our handler stands in only where
 * the action is the default, and the program is shown the default in its place. */
#ifndef GW_WRAPPER_CORE_SIGNALS_H
#define GW_WRAPPER_CORE_SIGNALS_H

/* At the wake. */
void gw_signals_watch(void);

#endif
