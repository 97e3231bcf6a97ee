/* Reads what an operation is from NCCL's events, laid out for version 7. */
#ifndef GW_WRAPPER_NCCL_DESCRIBE_H
#define GW_WRAPPER_NCCL_DESCRIBE_H

#include "wrapper/nccl/communicator.h"

/* Starts a row from the first event that tells of the operation: its call, or else its task. */
void gw_nccl_describe(gw_operation_row *row, const gw_communicator *communicator,
                      const gw_nccl_event *event);

/* Adds what only the task tells: a message's peer, a collective's algorithm and protocol. */
void gw_nccl_describe_task(gw_operation_row *row, const gw_nccl_event *task);

#endif
