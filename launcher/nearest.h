/* --devices nearest. */
#ifndef GW_LAUNCHER_NEAREST_H
#define GW_LAUNCHER_NEAREST_H

#include "job/job.h"
#include "launcher/inventory.h"

/* The device nearest this process's cores, among those that have not had their even share of the
 * host's ranks. The inventory must not be empty. */
size_t gw_nearest_device(const gw_inventory *inventory, const gw_job *job);

#endif
