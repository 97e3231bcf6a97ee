/* What the ranks of one host tell each other about replays. No call blocks. */
#ifndef GW_WRAPPER_METRICS_HOST_LOCKS_H
#define GW_WRAPPER_METRICS_HOST_LOCKS_H

#include <stdbool.h>

#include "base/error.h"

typedef enum {
    GW_FLAG_COMMUNICATING, /* a communication kernel may be queued or running */
    GW_FLAG_MEASURING,     /* a replay is under way, or about to be */
} gw_host_flag;

gw_status gw_host_locks_open(void);

void gw_host_flag_set(gw_host_flag flag, bool raised);

/* Whether another process of the job has raised it. */
bool gw_host_flag_is_raised(gw_host_flag flag);

/* A GPU's counters serve one process at a time, of whichever job. */
bool gw_host_take_turn(const char *bus_id);
void gw_host_end_turn(void);

#endif
