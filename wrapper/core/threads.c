#include "wrapper/core/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"

static _Atomic int64_t started_count;

bool gw_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
        started_count++;
    }
    return started;
}

int64_t gw_threads_started(void)
{
    return started_count;
}

void gw_threads_forget(void)
{
    started_count = 0;
}

int64_t gw_thread_id(void)
{
    return syscall(SYS_gettid);
}

/* Sleeps while the word holds `value`, or less long. False once the deadline has passed. */
static bool sleep_on(_Atomic uint32_t *word, uint32_t value, int64_t deadline)
{
    int64_t left = gw_min(deadline - gw_now(), 3600 * GW_SECOND);
    if (left <= 0)
        return false;
    struct timespec timeout = {left / GW_SECOND, left % GW_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &timeout);
    return true;
}

static void wake_sleepers(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

uint32_t gw_bell_ring(gw_bell *bell)
{
    uint32_t ticket = ++bell->asked;
    wake_sleepers(&bell->asked);
    return ticket;
}

bool gw_bell_wait(gw_bell *bell, uint32_t ticket, int64_t deadline)
{
    for (uint32_t served; (int32_t)((served = bell->served) - ticket) < 0;)
        if (!sleep_on(&bell->served, served, deadline))
            return false;
    return true;
}

bool gw_bell_listen(gw_bell *bell, int64_t deadline, uint32_t *ticket)
{
    while ((*ticket = bell->asked) == bell->served)
        if (!sleep_on(&bell->asked, *ticket, deadline))
            return false;
    return true;
}

void gw_bell_answer(gw_bell *bell, uint32_t ticket)
{
    bell->served = ticket;
    wake_sleepers(&bell->served);
}
