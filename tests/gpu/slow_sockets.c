/* A preload that slows the sockets of the one process that has it, as NCCL uses them.
 *
 *   SLOW_SEND, SLOW_RECV   MB/s for all its sends, or receives, together. A call that is ahead of
 *                          that rate finds the socket not ready, so the thread stays free.
 *   SLOW_THREAD            MB/s at which the thread that makes the calls gets through either */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#include "base/number.h"

enum {
    BURST = 32 << 10,
    SHORTEST_DATA = 1024, /* shorter calls carry sizes and set-up */
};

typedef struct {
    long rate;
    _Atomic int64_t free_from;
} limit;

static limit sending, receiving;
static long thread_rate;
static __typeof__(send) *next_send;
static __typeof__(recv) *next_recv;

static long rate_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void set_up(void)
{
    sending.rate = rate_in("SLOW_SEND");
    receiving.rate = rate_in("SLOW_RECV");
    thread_rate = rate_in("SLOW_THREAD");
    next_send = (__typeof__(next_send))dlsym(RTLD_NEXT, "send");
    next_recv = (__typeof__(next_recv))dlsym(RTLD_NEXT, "recv");
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static ssize_t move(limit *by, int socket, void *data, size_t size, int flags)
{
    bool is_data = (flags & MSG_DONTWAIT) && size >= SHORTEST_DATA, limited = is_data && by->rate;
    int64_t start = now();
    if (limited && start < by->free_from) {
        errno = EAGAIN;
        return -1;
    }
    size = limited && size > BURST ? BURST : size;
    ssize_t moved = by == &sending ? next_send(socket, data, size, flags)
                                   : next_recv(socket, data, size, flags);
    /* A thread that comes back a little late catches up. */
    if (limited && moved > 0)
        by->free_from =
            gw_max(by->free_from, start - BURST * 1000L / by->rate) + moved * 1000 / by->rate;
    while (is_data && thread_rate && moved > 0 && now() < start + moved * 1000 / thread_rate)
        continue;
    return moved;
}

__attribute__((visibility("default"))) ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    return move(&sending, fd, (void *)buf, n, flags);
}

__attribute__((visibility("default"))) ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    return move(&receiving, fd, buf, n, flags);
}
