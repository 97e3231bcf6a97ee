/* actor STEP[=NUMBER]...: a program under the tests' libgpuwrap.so that does as it is told. The
 * table at the end lists the steps. Its calls are numbered from 0, in their `correlation`. */
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/recorder/probe.h"

#define MILLISECOND INT64_C(1000000)

static const probe_table *gw;
static char **later_steps;
static _Atomic int64_t calls, call_name, held_kernels, stalled_until, beats;
static atomic_bool starved;
static int64_t collectives;

/* By the block header of docs/trace-format.md. */
static bool holds_heartbeats(const uint8_t *block, size_t size)
{
    return size > 48 && memcmp(block, "\xb7GWB", 4) == 0 && block[4] == GW_HEARTBEATS && !block[5];
}

/* The library's writes come here first, which lets a step stall the disk or wait for the writer. */
GW_EXPORT ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    while (gw_now() < stalled_until)
        usleep(1000);
    while (starved) /* like a thread without a core, it is held up and never sleeps */
        continue;
    ssize_t written = syscall(SYS_pwrite64, fd, buf, n, offset);
    beats += holds_heartbeats(buf, n);
    return written;
}

/* Steps wait for events, not for lengths of time, so that a loaded machine changes no outcome. */
#define AWAIT(condition)                                                             \
    for (int64_t limit = gw_now() + 30000 * MILLISECOND; !(condition); usleep(1000)) \
        if (gw_now() > limit)                                                        \
    _exit(98)

/* The first may have been taken before the step began; the second vouches for all before it. */
static void await_beats(int64_t count)
{
    int64_t wanted = beats + count;
    AWAIT(beats >= wanted);
}

static void outlive_root(int64_t unused)
{
    (void)unused;
    const char *root = getenv(GW_PID_VARIABLE);
    AWAIT(root && kill((pid_t)strtol(root, NULL, 10), 0) != 0);
}

static void stall_disk(int64_t milliseconds)
{
    stalled_until = gw_now() + milliseconds * MILLISECOND;
}

static void starve_writer(int64_t on)
{
    starved = on;
}

static void nap(int64_t milliseconds)
{
    for (int64_t end = gw_now() + milliseconds * MILLISECOND; gw_now() < end;)
        usleep(1000);
}

static void spin(int64_t milliseconds)
{
    for (int64_t end = gw_now() + milliseconds * MILLISECOND; gw_now() < end;)
        continue;
}

static void wake(int64_t unused)
{
    (void)unused;
    call_name = gw->record_text("cudaLaunchKernel");
    gw->recorder_wake();
}

static void call(int64_t count)
{
    wake(0);
    for (int64_t i = 0; i < count; i++) {
        int64_t number = calls++, now = gw_now(), thread = gw->record_thread();
        gw_cuda_call_row *row = gw->recorder_is_on() ? gw->record_begin(GW_CUDA_CALLS) : NULL;
        if (!row)
            continue;
        *row = (gw_cuda_call_row){0,      0,      now, now + 1, call_name, GW_CALL_LAUNCH,
                                  thread, number, 0,   GW_NULL};
        gw->record_commit();
    }
}

static void work(int64_t milliseconds)
{
    for (int64_t end = gw_now() + milliseconds * MILLISECOND; gw_now() < end; usleep(1000))
        call(1);
}

static void *call_ten(void *unused)
{
    call(10);
    return unused;
}

static void *call_and_meet(void *barrier)
{
    call(1);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* Each makes one call, and none ends before all have. */
static void use_threads_at_once(int64_t count)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (pthread_t thread; count-- > 0; pthread_detach(thread))
        if (pthread_create(&thread, NULL, call_and_meet, &barrier) != 0)
            _exit(97);
    pthread_barrier_wait(&barrier);
}

static void use_threads(int64_t count)
{
    for (pthread_t thread; count-- > 0 && pthread_create(&thread, NULL, call_ten, NULL) == 0;)
        pthread_join(thread, NULL);
}

static void make_up_names(int64_t count)
{
    char name[1024];
    while (count-- > 0) {
        snprintf(name, sizeof name, "step %01000" PRId64, count);
        gw->record_text(name);
    }
    gw->record_note(GW_NOTE_INFO, GW_NULL, "names made up");
}

static void collective(int64_t count)
{
    for (wake(0); count-- > 0; call(1))
        gw->window_on_collective(INT32_MAX, collectives++);
}

static void enter_allreduce(void)
{
    gw_operation_row awaited = {.kind = GW_OP_ALLREDUCE, .communicator = 1, .ordinal = 7};
    gw->call_enter(gw->record_text("MPI_Allreduce"), gw_now(), &awaited, 1);
}

/* Both last for two heartbeats at least. */
static void block(int64_t milliseconds)
{
    int64_t wanted = beats + 2;
    enter_allreduce();
    nap(milliseconds);
    AWAIT(beats >= wanted);
    gw->call_leave();
}

static void poll_in_vain(int64_t milliseconds)
{
    int64_t wanted = beats + 2, end = gw_now() + milliseconds * MILLISECOND;
    enter_allreduce();
    AWAIT((gw->call_linger(gw_now()), gw_now() >= end && beats >= wanted));
}

/* As CUPTI does behind a stuck kernel. */
static void flush_only_when_forced(bool last)
{
    for (gw_kernel_row *row; last && held_kernels > 0 && (row = gw->record_begin(GW_KERNELS));) {
        row->start = row->end = 1;
        held_kernels--;
        gw->record_commit();
    }
}

static void hold_kernels(int64_t count)
{
    held_kernels = count;
    gw->recorder_add_part(&(gw_recorder_part){.flush = flush_only_when_forced});
}

static void flush_for_ever(bool last)
{
    (void)last;
    pause();
}

static void add_stuck_part(int64_t unused)
{
    (void)unused;
    gw->recorder_add_part(&(gw_recorder_part){.flush = flush_for_ever});
}

static void say_handled(int number)
{
    (void)number;
    write(STDOUT_FILENO, "handled\n", 8);
}

static void pass_on(int number)
{
    say_handled(number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    kill(getpid(), number);
}

/* As Python and Open MPI do, it looks first. */
static void handle_if_default(int number, void (*handler)(int))
{
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

/* As a program built with -std=c11 calls signal(). */
static void ignore_in_iso_c(int64_t number)
{
    puts(__sysv_signal((int)number, SIG_IGN) == SIG_DFL ? "was default" : "was handled");
}

static void leave_pending(int64_t number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, (int)number);
    sigprocmask(SIG_BLOCK, &one, NULL);
    kill(getpid(), (int)number);
}

static void suspend(int64_t unused)
{
    (void)unused;
    sigset_t none;
    sigemptyset(&none);
    sigsuspend(&none);
}

static void *call_after_main(void *count)
{
    await_beats(3);
    call((int64_t)count);
    printf("the last thread ends\n");
    return NULL;
}

/* The process lasts until its last thread ends, and then exits with 0. */
static void end_main_thread(int64_t later_calls)
{
    pthread_t thread;
    pthread_create(&thread, NULL, call_after_main, (void *)later_calls);
    pthread_exit(NULL);
}

static void crash(int64_t address)
{
    *(volatile int *)address = 0;
}

static void trap(int64_t unused)
{
    (void)unused;
    __builtin_trap();
}

/* Each child makes one call. */
static void fork_children(int64_t count)
{
    for (; count > 0; count--) {
        call(1000);
        if (fork() == 0) {
            call(1);
            exit(0);
        }
        wait(NULL);
    }
}

static void become_daemon(int64_t unused)
{
    (void)unused;
    if (fork() != 0)
        exit(0);
    setsid();
}

static void exec_rest(int64_t unused)
{
    (void)unused;
    execv("/proc/self/exe", later_steps - 1);
}

/* Points every descriptor but the standard ones at the file "mine", which must stay empty. */
static void take_descriptors(int64_t most)
{
    int mine = open("mine", O_WRONLY | O_CREAT, 0600);
    for (int number = 3; number < most; number++)
        dup2(mine, number);
}

/* A parent is in the state of disk sleep until the child of its vfork ends. */
static void sleep_as_on_disk(int64_t milliseconds)
{
    struct timespec length = {milliseconds / 1000, milliseconds % 1000 * MILLISECOND};
    if (vfork() == 0) {                        /* NOLINT(clang-analyzer-security.*) */
        syscall(SYS_nanosleep, &length, NULL); /* NOLINT(clang-analyzer-unix.Vfork) */
        syscall(SYS_exit, 0);
    }
}

static void write_nowhere(int64_t kilobytes)
{
    static const char kilobyte[1000];
    int nowhere = open("/dev/null", O_WRONLY);
    while (kilobytes-- > 0)
        write(nowhere, kilobyte, sizeof kilobyte);
}

static void say_peak_memory(int64_t unused)
{
    (void)unused;
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10) / 1024);
    if (status)
        fclose(status);
}

/* clang-format off */
#define ONE_LINERS(X) \
    X(say_time, printf("%" PRId64 "\n", gw_now()); fflush(stdout)) \
    X(await_window, AWAIT(gw->recorder_is_on() == n)) \
    X(await_go, AWAIT(access("go", F_OK) == 0)) \
    X(say_ready, close(creat("ready", 0600))) \
    X(set_rank, gw->recorder_set_rank((int)n, 4)) \
    X(profiler, gw->window_on_profiler_call(n)) \
    X(range, gw->window_on_range("wanted", n)) \
    X(other_range, gw->window_on_range("other", n)) \
    X(handle, handle_if_default((int)n, say_handled)) \
    X(handle_and_pass_on, handle_if_default((int)n, pass_on)) \
    X(send_signal, kill(getpid(), (int)n)) \
    X(do_exit, exit((int)n)) \
    X(do__exit, _exit((int)n)) \
    X(do_quick_exit, quick_exit((int)n)) \
    X(do_abort, abort()) \
    X(mpi_abort, gw->recorder_end(GW_ENDING_MPI_ABORT, (int)n); exit(1)) \
    X(fail_to_exec, execlp("no-such-program", "no-such-program", NULL)) \
    X(close_descriptors, while (n > 3) close((int)--n))
#define DEFINE_ONE_LINER(name, body) static void name(int64_t n) { (void)n; body; }
ONE_LINERS(DEFINE_ONE_LINER)

static const struct {
    const char *name;
    void (*run)(int64_t number);
} steps[] = {
    {"wake", wake}, {"calls", call}, {"work", work}, {"threads", use_threads},
    {"names", make_up_names}, {"collectives", collective}, {"rank", set_rank},
    {"block", block}, {"poll", poll_in_vain}, {"hold-kernels", hold_kernels},
    {"stuck-part", add_stuck_part}, {"stall-disk", stall_disk}, {"starve-writer", starve_writer},
    {"threads-at-once", use_threads_at_once},
    {"profiler", profiler}, {"range", range}, {"other-range", other_range},
    {"sleep", nap}, {"spin", spin}, {"disk-sleep", sleep_as_on_disk}, {"write", write_nowhere},
    {"beats", await_beats}, {"window", await_window}, {"await-go", await_go},
    {"ready", say_ready}, {"outlive-root", outlive_root},
    {"time", say_time}, {"memory", say_peak_memory},
    {"handle", handle}, {"handle-and-pass-on", handle_and_pass_on}, {"signal", send_signal},
    {"exit", do_exit}, {"_exit", do__exit}, {"quick_exit", do_quick_exit}, {"abort", do_abort},
    {"ignore-in-iso-c", ignore_in_iso_c}, {"pending", leave_pending}, {"sigsuspend", suspend},
    {"pthread_exit", end_main_thread}, {"crash", crash}, {"trap", trap}, {"mpi-abort", mpi_abort},
    {"fork", fork_children}, {"daemon", become_daemon}, {"exec", exec_rest},
    {"fail-to-exec", fail_to_exec},
    {"close-descriptors", close_descriptors}, {"take-descriptors", take_descriptors},
};
/* clang-format on */

static bool run_step(const char *step)
{
    size_t length = strcspn(step, "=");
    for (size_t i = 0; i < GW_COUNT_OF(steps); i++) {
        if (strlen(steps[i].name) == length && strncmp(steps[i].name, step, length) == 0) {
            steps[i].run(step[length] ? strtoll(step + length + 1, NULL, 10) : 0);
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv)
{
    (void)argc;
    gw = dlsym(RTLD_DEFAULT, "gw_probe");
    for (later_steps = argv + 1; gw && *later_steps;)
        if (!run_step(*later_steps++))
            gw = NULL;
    if (!gw)
        fputs("actor: an unknown step, or not under the tests' libgpuwrap.so\n", stderr);
    return gw ? 0 : 99;
}
