/* The variable by which NCCL finds the plugin. */
#ifndef GW_WRAPPER_NCCL_HOOK_H
#define GW_WRAPPER_NCCL_HOOK_H

/* NCCL 2.27.3, which PyTorch 2.8 ships, takes no path for a plugin. This puts the library's bare
 * name in place of its path: the loader knows it by that, now that it is loaded. Call it when CUDA
 * starts, which is before NCCL reads the variable. */
void gw_nccl_hook_drop_path(void);

#endif
