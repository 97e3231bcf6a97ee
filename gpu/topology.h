/* Where cores and PCI devices sit, from sysfs. */
#ifndef GW_GPU_TOPOLOGY_H
#define GW_GPU_TOPOLOGY_H

#include <sched.h>
#include <stdint.h>

/* A device's NUMA node, or GW_NULL. Sets the cores near it, or none. */
int64_t gw_topology_device(const char *bus_id, cpu_set_t *cores);

/* How many GPUs the host's NVIDIA driver has, also those that a cgroup or a container hides; 0 if
 * that is not known. Sets `place` to that GPU's among them by bus id, or to GW_NULL. */
int64_t gw_topology_gpus(const char *bus_id, int64_t *place);

/* The firmware's distance from a NUMA node to the nearest one that has any of the cores: 10 within
 * a node, and more beyond. GW_NULL if it is not known. */
int64_t gw_topology_distance(int64_t node, const cpu_set_t *cores);

/* The cores as in "0-3,8". Release it with free(). NULL when memory runs out. */
char *gw_topology_show_cores(const cpu_set_t *cores);

#endif
