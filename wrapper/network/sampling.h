/* Records the counters of the host's ports, on a thread of the library's. Of the job's processes on
 * a host, one reads the network's ports, and one of those that use a GPU reads its NVLinks. */
#ifndef GW_WRAPPER_NETWORK_SAMPLING_H
#define GW_WRAPPER_NETWORK_SAMPLING_H

/* The process is recorded, and has begun to use MPI or NCCL. It may be called again. */
void gw_network_start(void);

/* The process uses the GPU with this PCI address. For one thread at a time. */
void gw_network_add_gpu(const char *bus_id);

#endif
