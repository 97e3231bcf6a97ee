/* The program's streams by their handles: the numbers that the records of their work bear, and
 * whether they are being captured. The caller lets one thread in at a time. */
#ifndef GW_WRAPPER_CUDA_STREAMS_H
#define GW_WRAPPER_CUDA_STREAMS_H

#include "wrapper/cuda/libcupti.h"

typedef struct {
    int64_t device, number;
    uint64_t capture; /* the one that it last took part in, or 0 */
} gw_cuda_stream;

/* Takes note of a stream that the call has just made. */
void gw_stream_add(CUstream handle, bool is_blocking, const CUpti_CallbackData *call);

/* For a handle with which the call has succeeded; NULL if CUPTI does not know it. */
gw_cuda_stream *gw_stream_find(CUstream handle, const CUpti_CallbackData *call);

void gw_streams_forget(void);

void gw_capture_begin(gw_cuda_stream *origin);
void gw_capture_end(const gw_cuda_stream *origin);
bool gw_capture_is_open(uint64_t capture);

#endif
