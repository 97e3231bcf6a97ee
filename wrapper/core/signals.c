#include "wrapper/core/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "wrapper/core/life.h"
#include "wrapper/core/next.h"
#include "wrapper/core/window.h"

GW_DEFINE_NEXT(sigaction)
GW_DEFINE_NEXT(signal)
GW_DEFINE_NEXT(__sysv_signal)
GW_DEFINE_NEXT(raise)

/* A trap, such as a failed check in C++'s library, gives SIGILL on x86-64 and SIGTRAP on Arm. */
static const int fatal_signals[] = {SIGTERM, SIGINT,  SIGHUP,  SIGQUIT, SIGUSR1,
                                    SIGUSR2, SIGALRM, SIGXCPU, SIGPIPE, SIGBUS,
                                    SIGSEGV, SIGFPE,  SIGILL,  SIGABRT, SIGTRAP};
static atomic_bool is_watching;
static atomic_int window_signal;

static struct {
    gw_signal_handler *_Atomic handler;
    void (*withdraw)(bool for_good);
    atomic_int number;
    _Atomic uint64_t claimed; /* a bit for each signal that has been given to signalfd() */
} borrowed;

static bool is_fault(int number, const siginfo_t *info)
{
    return (number == SIGSEGV || number == SIGFPE || number == SIGILL) && info && info->si_code > 0;
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    struct sigaction current;
    next_sigaction()(number, NULL, &current);
    /* A handler that got in behind our back may call us as its predecessor. It decides the end. */
    if (current.sa_sigaction == on_fatal_signal || current.sa_handler == SIG_DFL) {
        gw_recorder_end(GW_ENDING_SIGNAL, number);
        next_signal()(number, SIG_DFL);
        /* A fault comes again by itself, so that the core dump shows its true place and cause. */
        if (!is_fault(number, info))
            next_raise()(number);
        /* After sigsuspend() or ppoll(), the mask that returning restores may block it. */
        if (current.sa_sigaction == on_fatal_signal && current.sa_flags & SA_SIGINFO && context)
            sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
    }
    errno = saved;
}

static void on_window_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    int saved = errno;
    gw_window_on_signal();
    errno = saved;
}

static gw_signal_handler *handler_for(int number)
{
    if (number == window_signal)
        return on_window_signal;
    for (size_t i = 0; is_watching && i < GW_COUNT_OF(fatal_signals); i++)
        if (fatal_signals[i] == number)
            return on_fatal_signal;
    return NULL;
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_sigaction == on_fatal_signal || action->sa_sigaction == on_window_signal ||
           (borrowed.handler && action->sa_sigaction == borrowed.handler);
}

/* False if the program has its own action for the signal. */
static bool stand_in(int number)
{
    struct sigaction current, ours = {.sa_sigaction = handler_for(number),
                                      .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (!ours.sa_sigaction || next_sigaction()(number, NULL, &current) != 0)
        return false;
    sigfillset(&ours.sa_mask);
    return is_ours(&current) ||
           (current.sa_handler == SIG_DFL && next_sigaction()(number, &ours, NULL) == 0);
}

void gw_signals_watch(void)
{
    /* The first process of a container ignores the signals for which it has no handler. */
    is_watching = getpid() != 1;
    for (size_t i = 0; i < GW_COUNT_OF(fatal_signals); i++)
        stand_in(fatal_signals[i]);
    if (window_signal && !stand_in(window_signal))
        gw_record_note(GW_NOTE_WARNING, GW_NULL,
                       "the program uses the signal given to --signal itself; choose another");
}

bool gw_signals_borrow(int number, gw_signal_handler *handler, void (*on_use)(bool for_good))
{
    struct sigaction old, ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&ours.sa_mask);
    borrowed.handler = handler;
    borrowed.withdraw = on_use;
    borrowed.number = number;
    if (borrowed.claimed >> (number - 1) & 1 || next_sigaction()(number, NULL, &old) != 0 ||
        old.sa_handler != SIG_DFL || next_sigaction()(number, &ours, &old) != 0)
        return false;
    /* The program may have come in between. */
    if (old.sa_handler != SIG_DFL)
        next_sigaction()(number, &old, NULL);
    return old.sa_handler == SIG_DFL;
}

static void withdraw(int number, bool for_good)
{
    int saved = errno;
    if (number && number == borrowed.number)
        borrowed.withdraw(for_good);
    errno = saved;
}

void gw_signals_withdraw(const sigset_t *set, bool for_good)
{
    for (int number = 1; for_good && number < NSIG; number++)
        borrowed.claimed |= (uint64_t)(sigismember(set, number) == 1) << (number - 1);
    if (borrowed.number && sigismember(set, borrowed.number) == 1)
        withdraw(borrowed.number, for_good);
}

/* From the start: launchers signal whole process groups, and none of those may die of it. */
__attribute__((constructor)) static void watch_window_signal(void)
{
    if (!getenv("GPUWRAP_SIGNAL") || gw_recorder_settings()->signal == GW_NULL)
        return;
    window_signal = (int)gw_recorder_settings()->signal;
    stand_in(window_signal);
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t action)
{
    withdraw(number, true);
    struct sigaction old = {.sa_handler = set(number, action)};
    if (old.sa_handler != SIG_ERR && action == SIG_DFL)
        stand_in(number);
    return is_ours(&old) ? SIG_DFL : old.sa_handler;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
GW_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    bool restores_default = action && action->sa_handler == SIG_DFL;
    if (action)
        withdraw(number, true);
    int result = next_sigaction()(number, action, old);
    if (result == 0 && old && is_ours(old))
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    if (result == 0 && restores_default)
        stand_in(number);
    return result;
}

GW_EXPORT sighandler_t signal(int number, sighandler_t action)
{
    return set_handler(next_signal(), number, action);
}

/* What signal() becomes under -std=c11. */
GW_EXPORT sighandler_t __sysv_signal(int number, sighandler_t action)
{
    return set_handler(next___sysv_signal(), number, action);
}

/* For a handler that the kernel has reset (SA_RESETHAND), and that now passes its signal on. */
GW_EXPORT int raise(int number)
{
    stand_in(number);
    withdraw(number, false); /* or the kernel would drop it, as one is pending */
    return next_raise()(number);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
