/* Under --watch, the latest operations that the host has issued, to explain a hang between windows.
 * Call these with the lock held. */
#ifndef GW_WRAPPER_NCCL_ISSUED_H
#define GW_WRAPPER_NCCL_ISSUED_H

#include "wrapper/nccl/communicator.h"

/* Keeps an operation that has been numbered, and counted as executed if it is a collective. */
void gw_issued_add(const gw_communicator *communicator, const gw_operation_row *operation,
                   int64_t round);

/* At each heartbeat. */
void gw_issued_flush(bool last);

#endif
