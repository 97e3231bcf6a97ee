/* InfiniBand, RoCE and Ethernet ports, by the kernel's sysfs-class-infiniband and sysfs-class-net.
 * Any user may read those. */
#ifndef GW_WRAPPER_NETWORK_SYSFS_H
#define GW_WRAPPER_NETWORK_SYSFS_H

#include "wrapper/network/port.h"

/* `classes` is /sys/class. Returns how many of the `room` ports it has filled. */
size_t gw_sysfs_find_ports(const char *classes, gw_port *ports, size_t room);

#endif
