/* A signal of ours stays pending in a thread that begins to block it. These are the calls by which
 * the program would find it there. */
#include <signal.h>
#include <sys/signalfd.h>

#include "wrapper/core/life.h"
#include "wrapper/core/next.h"
#include "wrapper/core/signals.h"

GW_DEFINE_NEXT(sigwait)
GW_DEFINE_NEXT(sigwaitinfo)
GW_DEFINE_NEXT(sigtimedwait)
GW_DEFINE_NEXT(sigpending)
GW_DEFINE_NEXT(signalfd)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
GW_EXPORT int sigwait(const sigset_t *set, int *number)
{
    gw_signals_withdraw(set, false);
    return next_sigwait()(set, number);
}

GW_EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    gw_signals_withdraw(set, false);
    return next_sigwaitinfo()(set, info);
}

GW_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *patience)
{
    gw_signals_withdraw(set, false);
    return next_sigtimedwait()(set, info, patience);
}

GW_EXPORT int sigpending(sigset_t *set)
{
    if (next_sigpending()(set) != 0)
        return -1;
    gw_signals_withdraw(set, false);
    return next_sigpending()(set);
}

/* Any thread may read it, at any time. */
GW_EXPORT int signalfd(int descriptor, const sigset_t *set, int flags)
{
    gw_signals_withdraw(set, true);
    return next_signalfd()(descriptor, set, flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
