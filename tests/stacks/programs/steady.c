/* usage: steady SECONDS [forbid|handle|block]
 * Computes and calls MPI in turn, after forbidding process_vm_readv as a container would, or while
 * it handles or blocks SIGURG. It fails if it then gets that signal. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static volatile sig_atomic_t signalled;

#ifdef PYTHON
const char *Py_GetVersion(void)
{
    return "3.99.0 (main)";
}
#endif

static void count(int number)
{
    signalled = number;
}

static void forbid(void)
{
    struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                 BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}) != 0)
        abort();
}

__attribute__((noinline)) static void run(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        MPI_Barrier(MPI_COMM_WORLD); /* step */
    }
}

int main(int argc, char **argv)
{
    const char *use = argc > 2 ? argv[2] : "";
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    if (strcmp(use, "forbid") == 0)
        forbid();
    if (strcmp(use, "block") == 0)
        sigprocmask(SIG_BLOCK, &urgent, NULL);
    MPI_Init(NULL, NULL);
    for (int half = 0; half < 2; half++) {
        if (half && strcmp(use, "handle") == 0 && signal(SIGURG, count) != SIG_DFL)
            return 1;
        run(strtod(argv[1], NULL) / 2); /* steps */
    }
    MPI_Finalize();
    sigpending(&urgent);
    return signalled || sigismember(&urgent, SIGURG);
}
