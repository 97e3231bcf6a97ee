/* A GPU's NVLinks, taken together as one port, from NVML. */
#ifndef GW_WRAPPER_NETWORK_NVLINK_H
#define GW_WRAPPER_NETWORK_NVLINK_H

#include "wrapper/network/port.h"

/* False, without a word, if NVML is missing or the GPU has no NVLink. */
bool gw_nvlink_find_port(const char *bus_id, gw_port *port);

#endif
