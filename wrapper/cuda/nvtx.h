/* NVTX's ranges, which arrive through the table that InitializeInjectionNvtx2() fills in. */
#ifndef GW_WRAPPER_CUDA_NVTX_H
#define GW_WRAPPER_CUDA_NVTX_H

/* Gives each open range its row, ending now. For when the process ends. */
void gw_nvtx_close_ranges(void);

#endif
