/* --devices and --trace-devices. */
#ifndef GW_LAUNCHER_DEVICES_H
#define GW_LAUNCHER_DEVICES_H

#include "job/job.h"
#include "launcher/inventory.h"

/* Sets the variables that hide GPUs from the program and from the trace, and fills `visible` with
 * the devices that the program will see. */
gw_status gw_devices_apply(const gw_settings *settings, const gw_job *job,
                           const gw_inventory *inventory, gw_device_choice *visible);

#endif
