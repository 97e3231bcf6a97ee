/* The few CUDA calls that must be heard while CUPTI is detached: those that set the pace and
 * explain a hang, and those that make or launch graphs. Only calls into a shared CUDA library can
 * be caught, not those into a static runtime or through a pointer. */
#ifndef GW_WRAPPER_CUDA_DIRECT_CALLS_H
#define GW_WRAPPER_CUDA_DIRECT_CALLS_H

/* At first, and again for the libraries that are loaded later. */
void gw_direct_calls_catch(void);

#endif
