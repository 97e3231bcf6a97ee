/* The GPUs that this rank may choose from: the list that it inherited in CUDA_VISIBLE_DEVICES, or
 * else all of the host's. Users' numbers index it. */
#ifndef GW_LAUNCHER_INVENTORY_H
#define GW_LAUNCHER_INVENTORY_H

#include "base/vector.h"
#include "gpu/nvml.h"

typedef struct {
    char *entry;       /* what stands for it in CUDA_VISIBLE_DEVICES */
    const gw_gpu *gpu; /* NULL if that does not tell which it is */
} gw_device;

typedef struct {
    GW_VEC(gw_device) devices;
    gw_gpu_list host;
    char *inherited; /* the variable's value, or NULL */
    char *no_driver; /* why the host's GPUs are not known, or NULL */
} gw_inventory;

/* Indexes of devices, without repeats. */
typedef GW_VEC(size_t) gw_device_choice;

void gw_inventory_take(gw_inventory *inventory);
void gw_inventory_free(gw_inventory *inventory);

/* Adds to `choice` the devices in the first `length` bytes of a list such as "0,2-3,GPU-8f6e". The
 * message of a failure lists the devices that there are. */
gw_status gw_inventory_pick(const gw_inventory *inventory, const char *list, size_t length,
                            gw_device_choice *choice);

/* Equal for ranks that have the same devices in the same order, however each numbers them. */
uint64_t gw_inventory_fingerprint(const gw_inventory *inventory);

/* One line about a device. Free it. */
char *gw_inventory_describe(const gw_inventory *inventory, size_t index);

/* A sentence that lists the devices, or says why there are none. Free it. */
char *gw_inventory_summary(const gw_inventory *inventory);

#endif
