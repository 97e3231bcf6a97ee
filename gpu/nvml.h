/* The host's GPUs, from NVML, which is opened at run time, and from sysfs. It does not start CUDA.
 */
#ifndef GW_GPU_NVML_H
#define GW_GPU_NVML_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* The launcher sets this where it hides GPUs: how many the job may use on this host. */
#define GW_HOST_GPUS_VARIABLE "GPUWRAP_HOST_GPUS"

typedef struct {
    int64_t index;      /* as nvidia-smi counts outside any job, which need not be as CUDA does */
    char name[96];      /* model */
    char uuid[96];      /* "GPU-..." or "MIG-..." */
    char bus_id[32];    /* as sysfs writes it: "0000:3b:00.0" */
    int64_t numa_node;  /* or GW_NULL */
    cpu_set_t cores;    /* those near it; none if that is not known */
    bool is_instance;   /* of MIG; its index and place are those of its GPU */
    bool has_instances; /* which follow it in the list */
} gw_gpu;

typedef struct {
    gw_gpu *gpus; /* those that this process may open, by bus id; release with free() */
    size_t count;
    int64_t installed;    /* GPUs of the host, with those that this process may not open */
    char driver[80];      /* its version */
    int64_t cuda_version; /* the newest that the driver runs, as in 12040; or GW_NULL */
} gw_gpu_list;

/* Fails, with an empty list, where there is no working driver. */
gw_status gw_nvml_list(gw_gpu_list *list);

/* NVML's handle for the GPU at that PCI address, or NULL. NVML then stays open for good. */
void *gw_nvml_open_gpu(const char *bus_id);

/* One of NVML's functions; NULL if it, or NVML, is missing. */
void *gw_nvml_function(const char *name);

#endif
