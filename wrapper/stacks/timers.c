#include "wrapper/stacks/timers.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "wrapper/core/recorder.h"
#include "wrapper/core/signals.h"
#include "wrapper/core/threads.h"
#include "wrapper/stacks/budget.h"

#define LONGEST_TRIAL (100 * GW_MILLISECOND)

enum {
    RING = 8,
    TRIAL = GW_MAX_TIMERS, /* the timer with which the kernel is tried */
    TRIAL_SIGNALS = 3,
    TRIAL_DESCRIPTORS = 200,
    DEEPEST_STACK = 1 << 30,
    FOREIGN_STACK = 16 << 10, /* what is copied of a coroutine's, whose end is not known */
};

typedef struct {
    gw_snapshot snapshots[RING];
    gw_peek_cache cache;
} ring;

typedef struct {
    _Atomic int64_t thread; /* 0 while it is stopped */
    _Atomic uintptr_t python_thread;
    _Atomic int id; /* the kernel's */
    _Atomic uint32_t taken, dropped;
    ring *ring;
} timer;

extern void *__libc_stack_end; /* NOLINT(*-reserved-identifier,cert-dcl*): glibc's */

static timer timers[GW_MAX_TIMERS + 1];
static atomic_bool is_allowed, is_given_up;
static _Atomic int64_t process;

static gw_thread_context registers_of(const ucontext_t *context)
{
    const mcontext_t *machine = &context->uc_mcontext;
#ifdef __x86_64__
    return (gw_thread_context){.pc = (uintptr_t)machine->gregs[REG_RIP],
                               .sp = (uintptr_t)machine->gregs[REG_RSP],
                               .fp = (uintptr_t)machine->gregs[REG_RBP]};
#elif defined __aarch64__
    return (gw_thread_context){
        .pc = machine->pc, .sp = machine->sp, .fp = machine->regs[29], .link = machine->regs[30]};
#else
    (void)machine;
    return (gw_thread_context){0};
#endif
}

/* glibc puts a thread's descriptor just above its stack. */
static size_t stack_in_use(int64_t thread, uintptr_t sp)
{
    uintptr_t top = thread == process ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self();
    return top - sp < DEEPEST_STACK ? top - sp : FOREIGN_STACK;
}

static void take_snapshot(timer *own, const siginfo_t *info, const ucontext_t *context)
{
    gw_snapshot *snapshot = &own->ring->snapshots[own->taken % RING];
    snapshot->time = gw_now();
    snapshot->periods = 1 + (int64_t)info->si_overrun;
    snapshot->context = registers_of(context);
    uintptr_t sp = snapshot->context.sp, python_thread = own->python_thread;
    struct iovec stack = {(void *)sp, stack_in_use(own->thread, sp)};
    snapshot->context.copy = snapshot->stack;
    snapshot->context.copied_words =
        gw_peek_pieces(&stack, 1, snapshot->stack, sizeof snapshot->stack) / sizeof(uintptr_t);
    snapshot->context.unloads = gw_unloads;
    gw_python_read_stack(python_thread, &own->ring->cache, &snapshot->python);
    snapshot->is_collecting = gw_python_is_collecting(python_thread);
}

/* NULL for a signal of the program's. */
static timer *sender_of(const siginfo_t *info)
{
    bool is_ours = info->si_code == SI_TIMER &&
                   (uintptr_t)info->si_value.sival_ptr - (uintptr_t)timers < sizeof timers;
    return is_ours ? info->si_value.sival_ptr : NULL;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    timer *own = sender_of(info);
    if (!own)
        return;
    int saved = errno;
    if (own->thread == gw_thread_id() && own->taken - own->dropped < RING) {
        if (own != &timers[TRIAL])
            take_snapshot(own, info, context);
        own->taken++;
    }
    errno = saved;
}

/* Straight from the kernel: glibc's wrappers were in librt until 2.34. */
static bool set_period(int id, int64_t period)
{
    struct itimerspec times = {{0, period}, {0, period}};
    return syscall(SYS_timer_settime, id, 0, &times, NULL) == 0;
}

static bool create(size_t index, int64_t thread, int64_t period)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = GW_TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &timers[index],
                             ._sigev_un._tid = (pid_t)thread};
    int id;
    if (syscall(SYS_timer_create, gw_cpu_clock_of(thread), &event, &id) != 0)
        return false;
    timers[index].id = id;
    timers[index].dropped = timers[index].taken;
    timers[index].thread = thread;
    return set_period(id, period);
}

void gw_timer_stop(size_t index)
{
    if (atomic_exchange(&timers[index].thread, 0))
        syscall(SYS_timer_delete, timers[index].id);
}

static void give_up(void)
{
    is_given_up = true;
    is_allowed = false;
    for (size_t i = 0; i <= TRIAL; i++)
        gw_timer_stop(i);
}

/* The thread's own come before those of the process. One of the program's is put back. */
static void drop_pending_signal(int64_t thread)
{
    siginfo_t info;
    uint64_t set = (uint64_t)1 << (GW_TIMER_SIGNAL - 1);
    if (syscall(SYS_rt_sigtimedwait, &set, &info, &(struct timespec){0}, sizeof set) < 0 ||
        sender_of(&info))
        return;
    if (info.si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, GW_TIMER_SIGNAL, &info);
    else
        syscall(SYS_rt_sigqueueinfo, thread, GW_TIMER_SIGNAL, &info);
}

/* Safe in a signal handler. A child has none of the timers, and after vfork() shares our memory. */
static void withdraw(bool for_good)
{
    if (process != getpid())
        return;
    int64_t thread = gw_thread_id();
    if (for_good)
        give_up();
    for (size_t i = 0; i < GW_MAX_TIMERS; i++)
        if (timers[i].thread == thread)
            gw_timer_stop(i);
    drop_pending_signal(thread);
}

/* Our own thread spends a few of the kernel's ticks in a call that any pending signal ends. */
static bool interrupts_no_call(void)
{
    struct pollfd nothing[TRIAL_DESCRIPTORS];
    for (size_t i = 0; i < TRIAL_DESCRIPTORS; i++)
        nothing[i] = (struct pollfd){.fd = -1};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, GW_TIMER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    bool is_safe = create(TRIAL, gw_thread_id(), GW_MILLISECOND);
    for (int64_t end = gw_budget_clock() + LONGEST_TRIAL;
         is_safe && timers[TRIAL].taken < TRIAL_SIGNALS;) {
        for (int i = 0; is_safe && i < 100; i++)
            is_safe = poll(nothing, TRIAL_DESCRIPTORS, 0) == 0;
        is_safe = is_safe && gw_budget_clock() < end;
    }
    gw_timer_stop(TRIAL);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return is_safe;
}

void gw_timers_prepare(void)
{
    process = getpid();
    is_allowed = true;
    if (!gw_signals_borrow(GW_TIMER_SIGNAL, on_signal, withdraw)) {
        give_up();
    } else if (!interrupts_no_call() && is_allowed) {
        is_allowed = false;
        gw_record_note(GW_NOTE_INFO, GW_NULL,
                       "threads that compute have no native stacks, as this kernel's timers would "
                       "interrupt the program's calls; that needs POSIX_CPU_TIMERS_TASK_WORK");
    }
}

void gw_timers_check(void)
{
    /* Our handler is shown as the default. */
    struct sigaction current;
    if (process && sigaction(GW_TIMER_SIGNAL, NULL, &current) == 0 && current.sa_handler != SIG_DFL)
        give_up();
    if (is_given_up)
        GW_RECORD_NOTE_ONCE(GW_NOTE_INFO, "threads that compute have no native stacks, as the "
                                          "program uses SIGURG itself");
}

bool gw_timer_start(size_t index, int64_t thread, uintptr_t python_thread)
{
    timer *own = &timers[index];
    own->python_thread = python_thread;
    if (is_allowed && !own->ring) {
        void *room =
            mmap(NULL, sizeof(ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        own->ring = room == MAP_FAILED ? NULL : room;
    }
    if (is_allowed && own->ring && !own->thread && !create(index, thread, GW_SAMPLE_PERIOD))
        gw_timer_stop(index);
    if (!is_allowed)
        gw_timer_stop(index);
    return own->thread != 0;
}

const gw_snapshot *gw_timer_snapshot(size_t index)
{
    const timer *own = &timers[index];
    return own->dropped != own->taken ? &own->ring->snapshots[own->dropped % RING] : NULL;
}

void gw_timer_drop_snapshot(size_t index)
{
    timers[index].dropped++;
}
