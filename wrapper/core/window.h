/* Decides whether recording is on, behind gw_recorder_is_on() and gw_window_on_*(). It is on while
 * the trigger that the user chose, if any, is on, after --delay and within --duration. */
#ifndef GW_WRAPPER_CORE_WINDOW_H
#define GW_WRAPPER_CORE_WINDOW_H

#include "base/units.h"
#include "wrapper/core/identity.h"
#include "wrapper/core/recorder.h"

/* At the wake, and again whenever the identity changes. */
void gw_window_set_identity(const gw_identity *identity);

/* For --signal. Safe in a signal handler, also before the wake. */
void gw_window_on_signal(void);

void gw_window_close_for_good(void);

/* Warns if recording never came on. */
void gw_window_explain_if_unused(void);

/* A window of --watch opens as that job-wide collective begins, or else after `patience`. */
typedef struct {
    int64_t collective, patience, length;
} gw_planned_window;

#define GW_SHORTEST_WINDOW (2 * GW_SECOND)

typedef enum {
    GW_BY_SCHEDULE,
    GW_BY_REQUEST,
    GW_PLANNERS
} gw_planner;

/* Replaces that planner's last one, if it has not opened. */
void gw_window_plan(gw_planner planner, gw_planned_window planned);

/* Whether recording is off under --watch, and no window has been asked for. */
bool gw_window_is_far(void);

/* The most collectives that a job-wide communicator has begun, under --watch. */
int64_t gw_window_collectives(void);

/* How often recording has been switched. */
int64_t gw_window_switches(void);

/* In the child of a fork. */
void gw_window_forget(void);

#endif
