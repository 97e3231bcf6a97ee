/* One lock guards everything in wrapper/nccl. It is never held across a call to CUDA, CUPTI or
 * another plugin, nor while a window changes. */
#ifndef GW_WRAPPER_NCCL_LOCK_H
#define GW_WRAPPER_NCCL_LOCK_H

void gw_nccl_lock(void);
void gw_nccl_unlock(void);

#endif
