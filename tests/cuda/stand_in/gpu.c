/* The stand-in GPU: a thread that runs each stream's work in order. Times are worked out, not
 * measured, so they do not depend on when that thread gets a core. */
#include "tests/cuda/stand_in/gpu.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"

gpu_tool gpu_attached_tool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUstream_st streams[64];
static unsigned stream_count;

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
        return running->start + 1000;
    if (running->kernel->end_of)
        return running->kernel->end_of(running->argument, running->start, first_poll);
    return running->start + (intptr_t)running->argument;
}

static void advance(CUstream stream)
{
    for (work *head; (head = stream->first); stream->first = head->next) {
        bool first_poll = head->start == 0;
        if (first_poll)
            head->start = gw_max(head->queued, stream->free_since);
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
        for (unsigned i = 0; i < stream_count; i++)
            advance(&streams[i]);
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

void gpu_queue(CUstream stream, work content)
{
    work *queued = keep(sizeof *queued);
    *queued = content;
    queued->device = stream->device;
    queued->stream = stream->id;
    queued->queued = gpu_now();
    if (gpu_attached_tool.on_work && !queued->host_function)
        gpu_attached_tool.on_work(queued);
    pthread_mutex_lock(&lock);
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    pthread_mutex_unlock(&lock);
}

bool gpu_is_busy(CUstream stream)
{
    bool busy = false;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < stream_count; i++)
        busy |= streams[i].first && (!stream || stream == &streams[i]);
    pthread_mutex_unlock(&lock);
    return busy;
}

void gpu_drain(CUstream stream)
{
    while (gpu_is_busy(stream))
        usleep(500);
}
