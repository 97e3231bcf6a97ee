/* Sums up /ports. */
#ifndef GW_ANALYSIS_LOAD_PORTS_H
#define GW_ANALYSIS_LOAD_PORTS_H

#include "analysis/load/input.h"
#include "analysis/model/ports.h"

/* With `judged`, only the readings that reach into it; without, memory does not grow with the run.
 * Free the ports also after a failure. */
gw_status gw_load_ports(const gw_input *input, const gw_stretches *judged, gw_ports *ports);
void gw_ports_free(gw_ports *ports);

#endif
