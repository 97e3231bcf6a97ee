/* A thread that asks again and again whether an event or a stream is done is waiting for it. Such a
 * loop gets one row, as a call that synchronises. A library's watchdog asks too, but holds up no
 * work, so only threads that launch some are followed. */
#ifndef GW_WRAPPER_CUDA_POLLING_H
#define GW_WRAPPER_CUDA_POLLING_H

#include "format/enums.h"
#include "wrapper/cuda/libcupti.h"

/* The thread makes another call that has a row, so it is in no such loop. */
void gw_polling_interrupt(gw_call_kind kind);

/* Takes a query that has returned. If that ends a loop, gives when the loop began; else GW_NULL. */
int64_t gw_polling_see(int64_t name, int64_t start, const CUpti_CallbackData *call);

#endif
