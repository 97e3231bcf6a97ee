/* Rows for what streams and the host wait for, from the driver's callbacks alone. CUPTI's own
 * records of events and waits cost more, and a stuck kernel would hold them back. */
#ifndef GW_WRAPPER_CUDA_DEPENDENCIES_H
#define GW_WRAPPER_CUDA_DEPENDENCIES_H

#include "wrapper/cuda/libcupti.h"

/* Enables the callbacks, if the settings ask for the GPU's work and its launches. */
void gw_dependencies_start(void);

/* Takes every callback of the driver's functions. */
void gw_dependencies_see(CUpti_CallbackId id, const CUpti_CallbackData *call);

/* Switches the callbacks of the frequent functions, for the time between windows. */
void gw_dependencies_pause(bool paused);

/* After a time in which streams and events came and went unheard. */
void gw_dependencies_forget(void);

#endif
