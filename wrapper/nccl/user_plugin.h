/* Finds the profiler plugin that NCCL would have loaded without gpuwrap. */
#ifndef GW_WRAPPER_NCCL_USER_PLUGIN_H
#define GW_WRAPPER_NCCL_USER_PLUGIN_H

#include "wrapper/nccl/abi.h"

/* Its newest table of at most `*version`, which is set to that table's. NULL if there is none,
 * with a warning if the user asked for one. */
const gw_nccl_plugin *gw_user_plugin_open(int *version);

#endif
