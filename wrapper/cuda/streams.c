/* A destroyed stream keeps its entry until its handle is used again: another thread may still be
 * waiting for it. */
#include "wrapper/cuda/streams.h"

#include <stdlib.h>

#include "base/map.h"
#include "wrapper/core/recorder.h"
#include "wrapper/cuda/devices.h"

static gw_map streams, open_captures;

static int64_t number_of(CUstream handle, CUcontext context)
{
    uint32_t number = 0;
    bool per_thread = handle == CU_STREAM_PER_THREAD;
    bool known = gw_cupti.GetStreamIdEx(context, per_thread ? NULL : handle, per_thread, &number) ==
                 CUPTI_SUCCESS;
    return known ? (int64_t)number : GW_NULL;
}

static void write_blocking(const gw_cuda_stream *stream, CUcontext context)
{
    int64_t legacy = number_of(NULL, context);
    gw_blocking_stream_row *row =
        gw_device_is_traced((uint32_t)stream->device) ? gw_record_begin(GW_STREAMS) : NULL;
    if (!row)
        return;
    row->device = stream->device;
    row->stream = stream->number;
    row->legacy_stream = legacy;
    gw_record_commit();
}

static gw_cuda_stream *describe(uint64_t key, CUstream handle, bool is_blocking, CUcontext context)
{
    gw_cuda_stream *stream = gw_map_get_pointer(&streams, key);
    if (!stream &&
        (!(stream = malloc(sizeof *stream)) || !gw_map_put_pointer(&streams, key, stream))) {
        free(stream);
        return NULL;
    }
    *stream = (gw_cuda_stream){gw_device_of(context), number_of(handle, context), 0};
    if (is_blocking && stream->number != GW_NULL)
        write_blocking(stream, context);
    return stream;
}

void gw_stream_add(CUstream handle, bool is_blocking, const CUpti_CallbackData *call)
{
    describe((uintptr_t)handle, handle, is_blocking, call->context);
}

/* Thread ids come again, and these do not. */
static uint64_t thread_serial(void)
{
    static uint64_t last;
    static _Thread_local uint64_t own;
    return own ? own : (own = ++last);
}

void gw_streams_forget(void)
{
    gw_map_free_pointers(&streams);
}

gw_cuda_stream *gw_stream_find(CUstream handle, const CUpti_CallbackData *call)
{
    bool per_thread = handle == CU_STREAM_PER_THREAD;
    handle = handle == CU_STREAM_LEGACY ? NULL : handle;
    uint64_t key = handle && !per_thread
                       ? (uintptr_t)handle
                       : gw_hash_mix(call->contextUid, per_thread ? thread_serial() : 0);
    gw_cuda_stream *stream = gw_map_get_pointer(&streams, key);
    if (!stream)
        stream = describe(key, handle, per_thread, call->context);
    return stream && stream->number != GW_NULL ? stream : NULL;
}

void gw_capture_begin(gw_cuda_stream *origin)
{
    static uint64_t last;
    origin->capture = ++last;
    (void)gw_map_put(&open_captures, origin->capture, 1);
}

void gw_capture_end(const gw_cuda_stream *origin)
{
    gw_map_remove(&open_captures, origin->capture);
}

bool gw_capture_is_open(uint64_t capture)
{
    return capture && gw_map_get(&open_captures, capture) != GW_NULL;
}
