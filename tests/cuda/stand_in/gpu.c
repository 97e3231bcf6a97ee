/* The stand-in GPU: a thread that runs each stream's work in order. Times are worked out, not
 * measured, so they do not depend on when that thread gets a core. */
#include "tests/cuda/stand_in/gpu.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"

gpu_tool gpu_attached_tool;
_Atomic unsigned gpu_last_correlation;
_Atomic bool gpu_holds_calls;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUstream_st streams[64];
static unsigned stream_count;
static CUstream legacy_streams[4];

void *keep(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

int64_t gpu_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int64_t end_of(work *running, bool first_poll)
{
    if (running->host_function) {
        pthread_mutex_unlock(&lock);
        running->host_function(running->argument);
        pthread_mutex_lock(&lock);
        return running->start;
    }
    if (!running->kernel)
        return running->start +
               (running->kind == CUPTI_ACTIVITY_KIND_INVALID || running->entry ? 0 : 1000);
    if (running->kernel->end_of)
        return running->kernel->end_of(running->argument, running->start, first_poll);
    return running->start + (intptr_t)running->argument;
}

static void advance(CUstream stream)
{
    for (work *head; (head = stream->first); stream->first = head->next) {
        bool first_poll = head->start == 0;
        if (head->after && !head->after->end)
            return;
        if (first_poll)
            head->start = gw_max(gw_max(head->queued, stream->free_since),
                                 head->after ? head->after->end : 0);
        int64_t end = end_of(head, first_poll);
        if (end == 0 || end > gpu_now())
            return;
        head->end = stream->free_since = end;
    }
}

static void *run(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;; usleep(500)) {
        pthread_mutex_lock(&lock);
        /* A stream may be waiting for one that comes later. */
        for (unsigned i = 0; i < 3 * stream_count; i++)
            advance(&streams[i % stream_count]);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

CUstream gpu_new_stream(int device)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    if (stream_count == GW_COUNT_OF(streams) ||
        (stream_count == 0 && pthread_create(&thread, NULL, run, NULL) != 0))
        abort();
    CUstream stream = &streams[stream_count++];
    *stream = (struct CUstream_st){.id = 12 + stream_count, .device = (unsigned)device};
    pthread_mutex_unlock(&lock);
    return stream;
}

CUstream gpu_stream(CUstream handle, int device)
{
    if (!handle && !legacy_streams[device])
        legacy_streams[device] = gpu_new_stream(device);
    return handle ? handle : legacy_streams[device];
}

static work *prepare(CUstream stream, work content)
{
    work *queued = keep(sizeof *queued);
    *queued = content;
    queued->device = stream->device;
    queued->stream = stream->id;
    queued->queued = gpu_now();
    return queued;
}

static void append(CUstream stream, work *queued)
{
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
}

work *gpu_queue(CUstream stream, work content)
{
    work *queued = prepare(stream, content);
    if (gpu_attached_tool.on_work && queued->kind != CUPTI_ACTIVITY_KIND_INVALID)
        gpu_attached_tool.on_work(queued);
    pthread_mutex_lock(&lock);
    CUstream legacy = legacy_streams[stream->device];
    for (CUstream other = streams; other < streams + stream_count; other++)
        if (other->first && other->device == stream->device &&
            ((stream == legacy && other->is_blocking) || (other == legacy && stream->is_blocking)))
            append(stream, prepare(stream, (work){.after = other->last}));
    append(stream, queued);
    pthread_mutex_unlock(&lock);
    return queued;
}

void gpu_end_capture(CUgraph graph)
{
    graph->origin = NULL;
    for (CUstream stream = streams; stream < streams + stream_count; stream++)
        if (stream->capturing == graph) {
            stream->capturing = NULL;
            stream->tips.count = 0;
        }
}

const work *gpu_mark_all(int device)
{
    static CUstream own[4];
    CUstream marking = own[device] ? own[device] : (own[device] = gpu_new_stream(device));
    pthread_mutex_lock(&lock);
    for (CUstream other = streams; other < streams + stream_count; other++)
        if (other->first && other != marking && (int)other->device == device)
            append(marking, prepare(marking, (work){.after = other->last}));
    const work *mark = marking->first ? marking->last : NULL;
    pthread_mutex_unlock(&lock);
    return mark;
}

bool gpu_is_busy(int device)
{
    bool busy = false;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < stream_count; i++)
        busy |= streams[i].first && (device == ALL_GPUS || (int)streams[i].device == device);
    pthread_mutex_unlock(&lock);
    return busy;
}

void gpu_drain(int device)
{
    while (gpu_is_busy(device))
        usleep(500);
}
