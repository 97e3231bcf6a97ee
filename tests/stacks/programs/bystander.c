/* usage: bystander load LIBRARY | sigwait | sigtimedwait | sigpending | signalfd | handler | own
 * Fails if it finds something of the recorder's: a library in place of its own, or a SIGURG. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signalled;

static void count(int number)
{
    signalled = number;
}

static void compute(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        for (volatile int i = 0; i < 100000; i++) /* computing */
            continue;
}

/* It asks the kernel itself. The recorder may stop its timer first, so it takes several tries. */
static void block_until_pending(const sigset_t *both)
{
    uint64_t pending = 0;
    for (int i = 0; i < 1000 && !pending; i++) {
        if (i % 15 == 0)
            sigprocmask(i % 30 ? SIG_UNBLOCK : SIG_BLOCK, both, NULL);
        compute(0.001);
        syscall(SYS_rt_sigpending, &pending, sizeof pending);
    }
    sigprocmask(SIG_BLOCK, both, NULL);
}

/* The lower number, SIGURG, would be taken before SIGWINCH. */
static int finds_sigurg(const char *way, const sigset_t *both)
{
    int number = 0;
    sigset_t pending;
    struct signalfd_siginfo info;
    if (strcmp(way, "sigwait") == 0)
        return raise(SIGWINCH) || sigwait(both, &number) || number != SIGWINCH;
    if (strcmp(way, "own") == 0) /* its own must get through, once */
        return kill(getpid(), SIGURG) || sigwaitinfo(both, NULL) != SIGURG ||
               finds_sigurg("sigtimedwait", both);
    if (strcmp(way, "sigtimedwait") == 0)
        return sigtimedwait(both, NULL, &(struct timespec){0}) == SIGURG;
    if (strcmp(way, "sigpending") == 0)
        return sigpending(&pending) || sigismember(&pending, SIGURG);
    if (strcmp(way, "signalfd") == 0)
        return read(signalfd(-1, both, SFD_NONBLOCK), &info, sizeof info) > 0;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count}, NULL);
    sigprocmask(SIG_UNBLOCK, both, NULL);
    return signalled;
}

int main(int argc, char **argv)
{
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGURG);
    sigaddset(&both, SIGWINCH);
    sigprocmask(SIG_BLOCK, &both, NULL); /* for MPI's threads */
    MPI_Init(NULL, NULL);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    compute(0.7);
    if (argc > 2 && !dlopen(argv[2], RTLD_NOW))
        return fprintf(stderr, "%s\n", dlerror());
    block_until_pending(&both);
    int failed = argc == 2 && finds_sigurg(argv[1], &both);
    MPI_Finalize();
    return failed;
}
